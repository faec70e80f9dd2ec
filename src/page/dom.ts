import type { KnownRecord } from './refs/known-record.js';
import { Subjects } from './refs/subjects.js';

export type Pseudo = '::before' | '::after';

/** Stands for a pseudo-element's text, so that a line that starts with it is known again in the next view. */
export class PseudoText extends Text {
  constructor(
    readonly host: Element,
    readonly pseudo: Pseudo,
  ) {
    super();
  }

  override get isConnected(): boolean {
    return this.host.isConnected;
  }
}

/** The flat tree, as it is drawn: through slots and through open and closed shadow roots. */
export class Dom {
  readonly #closedRoots = new WeakMap<Element, ShadowRoot>();
  readonly #roots = new Set<WeakRef<ShadowRoot>>();
  readonly #knownRoots = new WeakSet<ShadowRoot>();
  readonly #pseudoTexts = new WeakMap<Element, [PseudoText, PseudoText]>();
  /** Fields that have failed a form's validation. */
  readonly refused = new WeakSet<EventTarget>();
  /** Elements on which the page listens for the pointer. */
  readonly listening = new WeakSet<Element>();
  readonly subjects = new Subjects();
  readonly knownRecords = new WeakMap<Element, KnownRecord>();
  readonly frameIds = new WeakMap<Element, string>();
  readonly frames = new Map<string, WeakRef<Element>>();

  adoptRoot(root: ShadowRoot): void {
    if (root.mode === 'closed') this.#closedRoots.set(root.host, root);
    if (this.#knownRoots.has(root)) return;
    this.#knownRoots.add(root);
    this.#roots.add(new WeakRef(root));
  }

  /** The document and the shadow roots met so far. Animations, mutations and some events do not leave their own. */
  roots(): (Document | ShadowRoot)[] {
    const roots: (Document | ShadowRoot)[] = [document];
    for (const known of this.#roots) {
      const root = known.deref();
      if (!root) this.#roots.delete(known);
      else if (root.isConnected) roots.push(root);
    }
    return roots;
  }

  /** The matches in every root. The browser has quick ways to find one selector's matches, and none for a list. */
  all(...selectors: string[]): Element[] {
    return this.roots().flatMap((root) => selectors.flatMap((selector) => [...root.querySelectorAll(selector)]));
  }

  adoptFrame(element: Element, frameId: string): void {
    for (const [id, known] of this.frames) if (!known.deref()?.isConnected) this.frames.delete(id);
    this.frameIds.set(element, frameId);
    this.frames.set(frameId, new WeakRef(element));
  }

  shadowOf(element: Element): ShadowRoot | undefined {
    const open = element.shadowRoot;
    if (open) this.adoptRoot(open);
    return open ?? this.#closedRoots.get(element);
  }

  childrenOf(element: Element): Node[] {
    const tag = element.localName;
    if (tag === 'slot' && element instanceof HTMLSlotElement) {
      const assigned = element.assignedNodes();
      if (assigned.length) return assigned;
    }
    const first =
      tag === 'form'
        ? Reflect.get(Node.prototype, 'firstChild', element)
        : (this.shadowOf(element) ?? element).firstChild;
    // Most elements have one child, and an array that has grown is several times the size of one made for it.
    const children: Node[] = first ? [first] : [];
    for (let node = first?.nextSibling; node; node = node.nextSibling) children.push(node);
    return children;
  }

  /** Puts an element's children between the nodes that stand for its `::before` and `::after`. */
  withPseudoTexts(element: Element, children: Iterable<Node>): Node[] {
    const ends = this.#pseudoTexts.get(element) ?? [
      new PseudoText(element, '::before'),
      new PseudoText(element, '::after'),
    ];
    this.#pseudoTexts.set(element, ends);
    return [ends[0], ...children, ends[1]];
  }

  holdsOnlyText(element: Element): boolean {
    return element.firstElementChild === null && element.localName !== 'slot' && !this.shadowOf(element);
  }

  parentOf(node: Node): Element | undefined {
    if (node instanceof PseudoText) return node.host;
    const parent = Reflect.get(Node.prototype, 'parentNode', node);
    if (parent instanceof ShadowRoot) return parent.host;
    if (!(parent instanceof Element)) return undefined;
    const slots = this.shadowOf(parent)?.querySelectorAll('slot') ?? [];
    for (const slot of slots) if (slot.assignedNodes().includes(node)) return slot;
    return parent;
  }

  /** The node if it is an element, then each element around it. */
  lineage(node: Node): Element[] {
    const elements: Element[] = [];
    for (let at = node instanceof Element ? node : this.parentOf(node); at; at = this.parentOf(at)) elements.push(at);
    return elements;
  }

  contains(outer: Element, inner: Node): boolean {
    return outer.contains(inner) || this.lineage(inner).includes(outer);
  }

  /** Every element under `root` in document order, those in shadow roots included. */
  descendants(root: Document | Element | ShadowRoot, found: Element[] = []): Element[] {
    const own = root instanceof Element && this.shadowOf(root);
    if (own) this.descendants(own, found);
    for (const element of root.querySelectorAll('*')) {
      found.push(element);
      const shadow = this.shadowOf(element);
      if (shadow) this.descendants(shadow, found);
    }
    return found;
  }

  elementAt(x: number, y: number): Element | undefined {
    return this.#deepest((root) => root.elementFromPoint(x, y));
  }

  focused(): Element | undefined {
    return this.#deepest((root) => root.activeElement);
  }

  #deepest(within: (root: Document | ShadowRoot) => Element | null): Element | undefined {
    let element = within(document) ?? undefined;
    for (;;) {
      const shadow = element && this.shadowOf(element);
      const inner = shadow && within(shadow);
      if (!inner || inner.getRootNode() !== shadow) return element;
      element = inner;
    }
  }
}

/** For an `area`, the image on which it lies. */
export function imageOf(element: Element): Element | undefined {
  const map = element.localName === 'area' && element.closest('map');
  if (!map) return undefined;
  const images = [...(map.getRootNode() as Document | ShadowRoot).querySelectorAll<HTMLImageElement>('img[usemap]')];
  return images.find((image) => [`#${map.name}`, `#${map.id}`].includes(image.useMap) && image.checkVisibility());
}

/** The boxes of the text that is directly inside an element. */
function textRects(element: Element): DOMRect[] {
  const range = new Range();
  const rects = [...element.childNodes].flatMap((child) => {
    range.selectNodeContents(child);
    return child instanceof Text ? [...range.getClientRects()] : [];
  });
  return rects.filter(({ width, height }) => width > 0 && height > 0);
}

/** Has a box and is not hidden by `display` or `visibility`. It may still be transparent, clipped or covered. */
export function isRendered(element: Element): boolean {
  const image = imageOf(element);
  if (image) return isRendered(image);
  if (element.checkVisibility({ visibilityProperty: true })) {
    const { width, height } = element.getBoundingClientRect();
    if (width > 0 && height > 0) return true;
  } else {
    const { display, visibility } = getComputedStyle(element);
    if (display !== 'contents') return false;
    if (visibility !== 'visible') return [...element.children].some(isRendered);
  }
  return [...element.querySelectorAll(':scope > *')].some(isRendered) || textRects(element).length > 0;
}

/** A form's fields become properties of it by name, and hide the DOM's own. */
export function shadowsDom(form: Element): boolean {
  const fields = Reflect.get(HTMLFormElement.prototype, 'elements', form);
  return [...fields].some((field) => (field.getAttribute('name') ?? field.id) in Element.prototype);
}

export function isDisabled(element: Element): boolean {
  return element.matches(':disabled') || element.closest('[aria-disabled=true]') !== null;
}

export function isToggle(element: Element | null): element is HTMLInputElement & { type: 'checkbox' | 'radio' } {
  return element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio');
}

export function isTextControl(element: Element): element is HTMLInputElement | HTMLTextAreaElement {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

export function isEditor(element: Element): element is HTMLElement & { isContentEditable: true } {
  return (
    element instanceof HTMLElement &&
    ((element.isContentEditable && !element.parentElement?.isContentEditable) ||
      Boolean((element as { editContext?: unknown }).editContext))
  );
}
