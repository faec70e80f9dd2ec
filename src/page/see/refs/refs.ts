import { tidy } from '../../../protocol/text.js';
import { isHiddenField } from '../fields/drawn-editors.js';
import type { Item } from '../item.js';
import { CONTROLS } from '../roles.js';

export interface Ref {
  id: number;
  element: WeakRef<Element>;
  role: string;
  name: string;
  record: string;
  /** For an element that is not a control, and so has no name of its own to check: its label or first words. */
  words: string;
  /** The text that gave those words, which still stands for the element when others come before it. */
  source: WeakRef<Text> | undefined;
  /** For a control, all its text, whether drawn or not. */
  text: string;
  /** Whether the pointer was over it, so that its name may have held a hint. */
  wasHovered: boolean;
  /** For an element with no name, all that tells it from others. */
  kind: string;
}

type Words = Pick<Ref, 'words' | 'source'>;

const MAX_REFS = 100_000;
const NO_WORDS: Words = { words: '', source: undefined };
/** What is drawn on these is their content, and never says which record they are. */
const DRAWING_SURFACE = 'svg, canvas, [role=application]';

/** The one owner of this document's refs. Numbers come from the session, so none is ever used twice. */
export class Refs {
  next = 1;
  readonly #byId = new Map<number, Ref>();
  readonly #byElement = new WeakMap<Element, Ref>();
  #pruneAt = 500;

  get(id: number): Ref | undefined {
    return this.#byId.get(id);
  }

  /** The newest ref of an element. */
  of(element: Element): Ref | undefined {
    return this.#byElement.get(element);
  }

  /** Each element that is still in the page, with its newest ref. */
  *live(): Generator<[Element, Ref]> {
    for (const ref of this.#byId.values()) {
      const element = ref.element.deref();
      if (element?.isConnected && this.#byElement.get(element) === ref) yield [element, ref];
    }
  }

  /** The element's ref, if it still means the same thing. */
  current({ element, role, name }: Item, record: string): Ref | undefined {
    const ref = this.#byElement.get(element);
    if (!ref || ref.record !== record || !this.#byId.has(ref.id)) return undefined;
    const isControl = CONTROLS.has(role) || CONTROLS.has(ref.role);
    const isSame = isControl ? ref.role === role && keepsName(ref, element, name) : keepsWords(ref, element);
    return isSame ? ref : undefined;
  }

  issue(item: Item, record: string): Ref {
    const current = this.current(item, record);
    if (current && !CONTROLS.has(current.role)) {
      Object.assign(current, { role: item.role, name: item.name }, wordsOf(item.element));
    }
    if (current) return current;
    if (this.#byId.size >= this.#pruneAt) this.#prune();
    const { element, role, name } = item;
    const isControl = CONTROLS.has(role);
    const { words, source } = isControl ? NO_WORDS : wordsOf(element);
    const ref: Ref = {
      id: this.next++,
      element: new WeakRef(element),
      role,
      name,
      record,
      words,
      source,
      text: isControl ? element.textContent : '',
      wasHovered: isControl && element.matches(':hover'),
      kind: name ? '' : kindOf(element),
    };
    this.#byId.set(ref.id, ref);
    this.#byElement.set(item.element, ref);
    return ref;
  }

  /** Recent dead refs stay for a while, so that their error can say what they were. */
  #prune(): void {
    for (const [id, ref] of this.#byId) {
      const element = ref.element.deref();
      const dead = !element?.isConnected || this.#byElement.get(element) !== ref;
      if ((dead && id < this.next - 250) || this.#byId.size > MAX_REFS) this.#byId.delete(id);
    }
    this.#pruneAt = this.#byId.size + Math.max(500, this.#byId.size / 2);
  }
}

/** A control is the same with and without a caption or a hint that is drawn only under the pointer. */
export function keepsName(ref: Ref, element: Element, name: string): boolean {
  // An editor's hidden field may be named after the place of its caret.
  const withoutNumbers = (words: string): string => words.replace(/\d+/g, '');
  if (ref.name === name || (isHiddenField(element) && withoutNumbers(ref.name) === withoutNumbers(name))) return true;
  const caption = tidy(ref.text);
  const names = [ref.name, name];
  const isSameText = element.textContent === ref.text;
  if (isSameText && caption && names.includes(caption) && names.includes(tidy(element.getAttribute('title') ?? '')))
    return true;
  const isHovered = element.matches(':hover');
  if (isHovered === ref.wasHovered) return false;
  const [plain, hinted] = isHovered ? [ref.name, name] : [name, ref.name];
  if (!plain) return isSameText;
  // A hint is a piece of its own. Words that grew, as "Invoice 1" does into "Invoice 1 copy", are another name.
  const isPieceOfItsOwn = textsIn(element).some(({ data }) => tidy(data) === plain);
  return hinted.includes(plain) && (isSameText || isPieceOfItsOwn);
}

/** What is not a control is known by its label, or else by its first words. An empty one may be filled. */
export function keepsWords(ref: Ref, element: Element): boolean {
  if (!ref.words || wordsOf(element).words === ref.words) return true;
  const source = ref.source?.deref();
  return source !== undefined && element.contains(source) && tidy(source.data) === ref.words;
}

/** Whether an item could be taken for what a ref stood for. */
export function looksLike(ref: Ref, { element, role, name }: Item): boolean {
  if (role !== ref.role || name !== ref.name) return false;
  if (name) return true;
  return kindOf(element) === ref.kind && (CONTROLS.has(role) || wordsOf(element).words === ref.words);
}

function kindOf(element: Element): string {
  const icon = element.firstElementChild?.getAttribute('class');
  return `${element.localName} ${element.getAttribute('name')} ${element.classList[0]} ${icon}`;
}

function wordsOf(element: Element): Words {
  // A label's id may be made anew each time that the page draws it.
  const label = element.ariaLabelledByElements?.[0];
  const given = element.getAttribute('aria-label') ?? (label && tidy(label.textContent));
  if (given) return { words: given, source: undefined };
  if (element.matches(DRAWING_SURFACE)) return NO_WORDS;
  const source = textsIn(element).next().value;
  if (source) return { words: tidy(source.data), source: new WeakRef(source) };
  const picture = element.matches('img') ? element : element.querySelector('img');
  return { words: picture?.getAttribute('alt') ?? element.getAttribute('title') ?? '', source: undefined };
}

/** Each piece of text in an element that is more than space. */
export function* textsIn(element: Element): Generator<Text, undefined> {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text instanceof Text; text = texts.nextNode()) {
    if (/\S/.test(text.data)) yield text;
  }
}
