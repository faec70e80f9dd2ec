/** The steps that may lead to an element, none of which rests on what a check reads of it. */
import type { Checked, LocatorStep } from '../../protocol/locator.js';
import { tidy } from '../../protocol/text.js';
import type { Dom } from '../dom.js';
import { Records } from '../see/refs/records.js';
import { CELLS, CONTROLS } from '../see/roles.js';
import { AriaNames, roleAndName } from '../selectors/aria-names.js';
import { classSteps, css, idSteps, tagOf } from './css-steps.js';
import { steadyPattern } from './stability.js';

const LONGEST_TEXT = 100;
const ROW_LEAVES = 30;
const ROW_SCOPES = 6;
const REGION_SCOPES = 4;
const FIELD = 'input, textarea, select, [contenteditable]';

const COMBOBOX = '[role=combobox]';

type Worded = 'label' | 'placeholder' | 'text';

export const upwards = (levels: number): LocatorStep => ({ by: 'xpath', value: Array(levels).fill('..').join('/') });

/** Whether its last word is a count in an element of its own, as the 3 of a tab "History 3" is. */
function endsInBadge(element: Element): boolean {
  const last = [...element.querySelectorAll('*')].findLast((part) => /^\d+$/.test(part.textContent.trim()));
  if (!last || !element.textContent.trim().endsWith(last.textContent.trim())) return false;
  return element.role === 'tab' || /badge|\bcount/i.test(last.getAttribute('class') ?? '');
}

export class Describer {
  readonly #checked: string;

  constructor(
    private readonly dom: Dom,
    private readonly element: Element,
    private readonly checks: Checked | undefined,
    private readonly isInput: boolean,
  ) {
    const value = checks?.startsWith('@') ? element.getAttribute(checks.slice(1)) : null;
    const text = checks === 'text' && !element.matches('input, textarea, select') ? element.textContent : '';
    this.#checked = tidy(value ?? text);
  }

  /** By the words that it goes by, or by its test id. Words with changing parts come as patterns. */
  named(of = this.element, withText = true): LocatorStep[] {
    const { role = '', name = '' } = roleAndName(this.dom, of) ?? {};
    // A cell's buttons are part of its name, and come and go with the pointer.
    const isSteady = !(CELLS.has(role) || role === 'row') || !of.querySelector('button, input, [role=button]');
    const label = of.getAttribute('aria-label') ?? new AriaNames(this.dom).labelsOf(of)[0]?.textContent;
    const testId = this.checks === '@data-testid' && of === this.element ? null : of.getAttribute('data-testid');
    const byRole = role && isSteady ? this.#forms(name, of) : [];
    return [
      ...byRole.map(({ value, ...form }): LocatorStep => ({ by: 'role', role, name: value, ...form })),
      ...this.#worded('label', label, of),
      ...(testId ? [{ by: 'testid', value: testId } as const] : []),
      ...this.#worded('placeholder', of.getAttribute('placeholder'), of),
      // The text of a whole page changes with all that is in it, and a dropdown's with its choice.
      ...(withText && !of.matches(`${FIELD}, body, main`) && !of.querySelector(COMBOBOX)
        ? this.#worded('text', of.textContent, of)
        : []),
    ];
  }

  /** For the box that is drawn around a dropdown's field: by that field's name. */
  throughField(): LocatorStep[][] {
    const [field, ...others] = this.element.querySelectorAll(COMBOBOX);
    if (!field || others.length) return [];
    return this.named(field, false).map((step) => [step, upwards(this.dom.lineage(field).indexOf(this.element))]);
  }

  /** By its role alone, as for a status line. Where a control has a name, that must be what finds it. */
  unnamed(of = this.element): LocatorStep[] {
    const { role = '', name = '' } = roleAndName(this.dom, of) ?? {};
    const isTelling = role && !['generic', 'paragraph'].includes(role) && (!name || !CONTROLS.has(role) || this.checks);
    return isTelling ? [{ by: 'role', role }] : [];
  }

  /** Things around the element that tell it from its twins: its row, a named region or an open panel. */
  scopes(): { steps: LocatorStep[]; root: Element }[] {
    const regions = this.#outers().flatMap((root) => {
      const steps = [...this.named(root, false), ...(this.named(root, false).length ? [] : this.unnamed(root))];
      return steps.map((step) => ({ steps: [step], root }));
    });
    return [...this.#rowScopes().slice(0, ROW_SCOPES), ...regions.slice(0, REGION_SCOPES), ...this.#panelScope()];
  }

  /** The ids and classes around it, nearest first. */
  markupScopes(): LocatorStep[] {
    const outers = this.#outers();
    return [
      ...outers.flatMap((outer) => idSteps(outer)).slice(0, 3),
      ...outers.flatMap((outer) => classSteps(outer)).slice(0, 12),
    ];
  }

  tag(): LocatorStep {
    return css(tagOf(this.element));
  }

  #outers(): Element[] {
    return this.dom
      .lineage(this.element)
      .slice(1)
      .filter((outer) => !outer.matches('html, body'));
  }

  #restsOnChecked(words: string, of: Element): boolean {
    const checked = this.#checked;
    if (!checked) return false;
    const isContent = of === this.element && this.checks === 'text' && checked.includes(words);
    return words.includes(checked) || (isContent && !of.matches('[aria-label], [aria-labelledby]'));
  }

  /** A pattern comes before the words themselves, which still tell "Order 1000001" from "Order 1000002". */
  #forms(given: string | null | undefined, of: Element): { value: string; pattern?: true }[] {
    const value = tidy(given ?? '');
    if (!value || value.length > LONGEST_TEXT || this.#restsOnChecked(value, of)) return [];
    const pattern = steadyPattern(value, this.isInput && (endsInBadge(of) ? 'badge' : 'bracketed'));
    return [...(pattern ? [{ value: pattern, pattern: true as const }] : []), { value }];
  }

  #worded(by: Worded, words: string | null | undefined, of: Element): LocatorStep[] {
    return this.#forms(words, of).map((form) => ({ by, ...form }));
  }

  #rowScopes(): { steps: LocatorStep[]; root: Element }[] {
    const { dom, element } = this;
    const row = new Records(dom).rowOf(element)?.row ?? element.parentElement;
    if (!row || row.matches('html, body, main')) return [];
    const worded = [row, ...row.querySelectorAll('*')].slice(0, ROW_LEAVES).flatMap((leaf) => {
      const text = tidy(
        [...leaf.childNodes].find((node) => node instanceof Text && node.data.trim())?.textContent ?? '',
      );
      const isUsable = text && text.length <= LONGEST_TEXT && !element.contains(leaf) && !leaf.matches('script, style');
      return isUsable && !this.#restsOnChecked(text, leaf)
        ? { leaf, text, changes: steadyPattern(text, false) ? 1 : 0 }
        : [];
    });
    return worded
      .sort((a, b) => a.changes - b.changes)
      .flatMap(({ leaf, text }) => {
        const levels = dom.lineage(leaf).indexOf(row);
        // A `text` step is exported as `getByText`, which takes only an element's whole text.
        const words: LocatorStep =
          tidy(leaf.textContent) === text
            ? { by: 'text', value: text }
            : { by: 'selector', value: `text=${JSON.stringify(text)}` };
        const fromWords = levels > 0 ? [[words, upwards(levels)]] : [];
        return [[{ by: 'row', tag: row.localName, text } as const], ...fromWords].map((steps) => ({
          steps,
          root: row,
        }));
      });
  }

  /** An open panel, found from the button that opened it. */
  #panelScope(): { steps: LocatorStep[]; root: Element }[] {
    for (const root of this.#outers()) {
      const opener = root.querySelector('[aria-expanded=true]:not([aria-haspopup])');
      if (!opener) continue;
      if (opener.contains(this.element) || !root.firstElementChild?.contains(opener)) break;
      const up = upwards(this.dom.lineage(opener).indexOf(root));
      return this.named(opener)
        .slice(0, 1)
        .map((step) => ({ steps: [step, up], root }));
    }
    return [];
  }
}
