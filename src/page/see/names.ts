/** Accessible names, without the text that nobody can see and without any field's value. */
import { quote, tidy } from '../../protocol/text.js';
import type { Dom, Pseudo } from '../dom.js';
import type { Item } from './item.js';
import { isTurnedAway } from './paint/transforms.js';
import { isFaded, skipsContent } from './paint/visibility.js';
import { DRAWINGS, FIELDS } from './roles.js';
import { GeneratedContent } from './text/generated.js';
import { SCRIPT_END, scriptOf, withScriptsMarked } from './text/scripts.js';

const NO_TEXT = new Set(['script', 'style', 'select', 'textarea', 'input', 'noscript', 'template']);
const CAPTIONS = new Map([
  ['fieldset', 'legend'],
  ['table', 'caption'],
  ['svg', 'title'],
]);

/** Holds caches that are right only while the page stands still, so each walk makes its own. */
export class Names {
  /** Elements that the walk has found to be legible words within a line, whose style need not be read again. */
  readonly wording = new Set<Element>();
  readonly #labels = new Map<Node, Map<string, HTMLLabelElement[]>>();

  /** Elements that the walk has found to have no `::before` or `::after` text. */
  readonly bare = new Set<Element>();
  /** Fields whose label has a drawn `*`, which is told as a state and kept out of the name. */
  readonly starred = new Set<Element>();
  #field: Element | undefined;
  readonly generated: GeneratedContent;

  constructor(private readonly dom: Dom) {
    this.generated = new GeneratedContent(dom);
  }

  /** The name that a page's author gave by attribute or caption. */
  given(element: Element): string {
    const ids = element.getAttribute('aria-labelledby');
    const root = ids && (element.getRootNode() as Document | ShadowRoot);
    const sources = root ? ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []) : [];
    const linked = sources.map((source) => source.getAttribute('aria-label') ?? this.content(source)).join(' ');
    const name = tidy(linked) || tidy(element.getAttribute('aria-label') ?? '');
    const captionTag = !name && CAPTIONS.get(element.localName);
    const caption = captionTag && element.firstElementChild;
    return caption && caption.localName === captionTag ? this.content(caption) : name;
  }

  of(element: Element, role: string): string {
    this.#field = FIELDS.has(role) || element.localName === 'input' ? element : undefined;
    const name = this.#nameOf(element, role);
    this.#field = undefined;
    return name;
  }

  #nameOf(element: Element, role: string): string {
    const hasContent = !FIELDS.has(role) && !DRAWINGS.has(role);
    const hint = (key: string): string => tidy(element.getAttribute(key) ?? '');
    return (
      this.given(element) ||
      this.#native(element) ||
      (hasContent ? tidy(this.#inside(element, false)) : '') ||
      hint('title') ||
      (hasContent ? tidy(this.#inside(element, true)) : '') ||
      hint('placeholder') ||
      hint('aria-placeholder') ||
      hint('data-placeholder')
    );
  }

  /** For a picture that has no role and takes clicks. Words hidden in it may be a face-down card's, and stay so. */
  ofPicture(element: Element, style: CSSStyleDeclaration): string {
    const words = style.fontSize === '0px' ? '' : tidy(this.#inside(element, false));
    const titled = element.hasAttribute('title') ? element : element.querySelector('[title]');
    return this.#native(element) || words || tidy(titled?.getAttribute('title') ?? '');
  }

  /** `element.labels` searches the whole document each time, which makes long forms quadratic. */
  labelsOf(element: Element): HTMLLabelElement[] {
    if (!('labels' in element)) return [];
    const around = element.closest('label');
    const labels = around && !around.htmlFor && around.control === (element as Element) ? [around] : [];
    return element.id ? [...labels, ...(this.#labelsById(element.getRootNode()).get(element.id) ?? [])] : labels;
  }

  content(element: Element): string {
    return tidy(this.#inside(element, false)) || tidy(this.#inside(element, true));
  }

  #native(element: Element): string {
    const wordsOf = (label: Element): string => this.content(label) || (label.getAttribute('aria-label') ?? '');
    const labelled = tidy(this.labelsOf(element).map(wordsOf).join(' '));
    if (labelled) return labelled;
    if (element instanceof HTMLImageElement || element instanceof HTMLAreaElement) return tidy(element.alt);
    if (!(element instanceof HTMLInputElement)) return '';
    if (element.type === 'image') return tidy(element.alt);
    if (element.type === 'button') return tidy(element.value);
    if (element.type === 'submit') return tidy(element.value) || 'Submit';
    if (element.type === 'reset') return tidy(element.value) || 'Reset';
    return element.type === 'file' ? 'Choose File' : '';
  }

  #labelsById(root: Node): Map<string, HTMLLabelElement[]> {
    let byId = this.#labels.get(root);
    if (!byId) {
      byId = new Map();
      for (const label of (root as Document).querySelectorAll<HTMLLabelElement>('label[for]')) {
        byId.set(label.htmlFor, [...(byId.get(label.htmlFor) ?? []), label]);
      }
      this.#labels.set(root, byId);
    }
    return byId;
  }

  /** With `lastResort`, an icon's undrawn caption or glyph counts, since the control has no other name. */
  #inside(element: Element, lastResort: boolean): string {
    const text = this.dom.holdsOnlyText(element) ? element.textContent : this.#children(element, lastResort);
    if (this.bare.has(element) || this.wording.has(element)) return text;
    return this.#generated(element, '::before', lastResort) + text + this.#generated(element, '::after', lastResort);
  }

  #generated(element: Element, pseudo: Pseudo, lastResort: boolean): string {
    const generated = this.generated.of(element, pseudo);
    if (!generated) return '';
    const { text, spoken, style } = generated;
    if (this.#field && text.trim() === '*') {
      this.starred.add(this.#field);
      return '';
    }
    if (lastResort) return spoken || text;
    if (style.opacity === '0' || style.fontSize === '0px') return '';
    return style.display === 'inline' && spoken === text ? spoken : ` ${spoken} `;
  }

  #children(element: Element, lastResort: boolean): string {
    let text = '';
    for (const child of this.dom.childrenOf(element)) {
      if (child instanceof Text) text += child.data;
      else if (child instanceof Element) {
        const script = /\d[.,]?$/.test(text.slice(-2)) && scriptOf(child, getComputedStyle(child));
        text += script ? script + this.#part(child, lastResort) + SCRIPT_END : this.#part(child, lastResort);
      }
    }
    return withScriptsMarked(text);
  }

  #part(element: Element, lastResort: boolean): string {
    if (!lastResort && this.wording.has(element)) return this.#inside(element, false);
    if (NO_TEXT.has(element.localName) || element.matches('[role=group], [role=menu], [role=listbox]')) return ' ';
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none' || skipsContent(style) || isTurnedAway(this.dom, element, style)) return '';
    if (!lastResort && (element.ariaHidden === 'true' || isFaded(style.opacity))) return '';
    if (style.visibility !== 'visible' || (!lastResort && style.fontSize === '0px')) {
      // A child can undo either of these for itself.
      const parts = this.dom
        .childrenOf(element)
        .map((child) => (child instanceof Element ? this.#part(child, lastResort) : ' '));
      return parts.some((part) => part.trim()) ? parts.join('') : '';
    }
    const given = element.getAttribute('aria-label') ?? element.getAttribute('alt');
    if (given) return ` ${given} `;
    if (element.localName === 'svg') return ` ${element.querySelector('title')?.textContent ?? ''} `;
    const words = this.#inside(element, lastResort) || (lastResort ? (element.getAttribute('title') ?? '') : '');
    // An old price beside the new one. A field's label is struck as a whole, which is a state.
    const isStruck = !this.#field && words.trim() && style.textDecorationLine.includes('line-through');
    const text = isStruck ? words.replace(/\S(.*\S)?/s, '~~$&~~') : words;
    return (display === 'inline' || display === 'contents') && element.localName !== 'br' ? text : ` ${text} `;
  }
}

/** For a control with no name: what its author called it or its icon. */
export function hintFor(element: Element): string {
  const isEditable = element.hasAttribute('contenteditable');
  const icon = isEditable ? null : element.querySelector('svg, i, img, use, [class*=icon]');
  const attributes = [element.getAttribute('name'), element.getAttribute('data-testid'), element.id];
  // An editor's later classes come and go with the focus.
  const classes = [icon, element].map(
    (each) => each?.getAttribute('data-testid') ?? each?.classList[isEditable ? 0 : each.classList.length - 1],
  );
  const file = /^(?!data:).*?([^/]+)\.\w+$/.exec((icon ?? element).getAttribute('src') ?? '')?.[1];
  // A wrapper may say which kind it is, as `port-input` does around `port`.
  const refined = [...(element.parentElement?.classList ?? [])].find((each) => each.startsWith(`${classes[1]}-`));
  const hint = [...attributes, classes[0], element instanceof SVGElement ? refined : undefined, classes[1], file].find(
    (each) => each && /^[a-z][a-z_-]{2,30}\d?$/i.test(each),
  );
  return hint ? ` [hint=${hint}]` : '';
}

/** What a field shows besides its name and text: the words selected in it, and a prompt that says more than its name. */
export function fieldStates({ element, name, writing }: Item): string {
  const state = (key: string, words: string): string => ` [${key}=${quote(words.replace(/[[\]]/g, ' '), 60)}]`;
  const prompt = tidy(element.getAttribute('placeholder') ?? '');
  return (
    (!name.toLowerCase().includes(prompt.toLowerCase()) ? state('placeholder', prompt) : '') +
    (writing?.selected ? state('selection', writing.selected) : '')
  );
}
