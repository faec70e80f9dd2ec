import type { AuditCheck, Audited, DebugApi, Explanation } from '../../protocol/debug.js';
import { quote, shorten, tidy } from '../../protocol/text.js';
import type { Finder } from '../aim/finder.js';
import type { Dom } from '../dom.js';
import { refFor } from '../fields/ref-for.js';
import { Refusal } from '../refusal.js';
import type { Snapshotter } from '../see/snapshotter.js';
import { auditAccessibility, loadedAxe } from './accessibility.js';
import { auditLayout } from './layout.js';
import { obstaclesOf } from './obstacles.js';
import { auditPerformance } from './performance.js';

/** A document's side of `browser_inspect` and `browser_audit`. */
export class DebugAgent implements DebugApi {
  #blamed: WeakRef<Element>[] = [];

  constructor(
    private readonly dom: Dom,
    private readonly sight: Snapshotter,
    private readonly finder: Finder,
    private readonly target: () => Element,
  ) {}

  explain(names: string[]): Explanation {
    const element = this.target();
    this.#blamed = [];
    const obstacles = obstaclesOf(this.dom, element, this.#name).map(({ text, style }) => {
      if (!style) return { text };
      return { text, style: { property: style[1], element: this.#blamed.push(new WeakRef(style[0])) - 1 } };
    });
    const { x, y, width, height } = element.getBoundingClientRect();
    const computed = getComputedStyle(element);
    const size = `${Math.round(width)}×${Math.round(height)} at ${Math.round(x)},${Math.round(y)}`;
    const layout = ['display', 'position', 'margin', 'padding'].map(
      (name) => `${name}: ${computed.getPropertyValue(name)}`,
    );
    const styles = names.map((name) => styleOf(computed, name));
    const box = [size, ...layout].join('; ');
    return this.sight.values.secrets.hide({ element: this.#name(element), box, obstacles, styles });
  }

  explained(index: number): Element | undefined {
    return this.#blamed[index]?.deref();
  }

  hasAxe(): boolean {
    return loadedAxe() !== undefined;
  }

  async audit(check: AuditCheck): Promise<Audited> {
    return this.sight.values.secrets.hide(await this.#run(check));
  }

  async #run(check: AuditCheck): Promise<Audited> {
    if (check === 'layout') return auditLayout(this.dom, this.#name);
    if (check === 'performance') return auditPerformance(this.#name);
    const axe = loadedAxe();
    if (!axe) throw new Refusal('STALE_REF', 'The page changed during the audit.', 'Run it again.');
    return auditAccessibility(axe, this.#name);
  }

  /** As its source has it, since that is where it will be mended: `button#save.primary "Save" [ref=e4]`. */
  readonly #name = (element: Element): string => {
    const classes = [...element.classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`);
    const id = element.getAttribute('id');
    const css = shorten([element.localName, id ? `#${CSS.escape(id)}` : '', ...classes].join(''), 80);
    if (element.matches('html, body')) return css;
    const first = this.sight.linesOf(element, 50)[0]?.item;
    const words = tidy(first?.name ?? '');
    return `${css}${words ? ` ${quote(words, 40)}` : ''} [ref=${refFor(this.dom, this.sight.refs, this.finder, element)}]`;
  };
}

function styleOf(computed: CSSStyleDeclaration, given: string): Explanation['styles'][number] {
  const name = given.startsWith('--') ? given : given.replace(/(?<=[a-z])[A-Z]/g, '-$&').toLowerCase();
  const { style } = document.createElementNS('http://www.w3.org/1999/xhtml', 'div');
  style.setProperty(name, 'initial');
  const longhands = [...style];
  return { name, value: longhands.length ? shorten(computed.getPropertyValue(name), 300) : undefined, longhands };
}
