import { tidy } from '../../protocol/text.js';
import { type Item, newItem } from './item.js';

/** Collects a block's content. Inline text joins into one line, with the links in it listed underneath. */
export class Flow {
  readonly items: Item[] = [];
  #text = '';
  #first: Node | undefined;
  #links: Item[] = [];

  constructor(
    private readonly block: Element,
    private readonly top: number,
    private readonly onLine: (item: Item) => void,
  ) {}

  /** Whether a line has begun. */
  get hasWords(): boolean {
    return this.#first !== undefined;
  }

  addText(node: Node, text: string): void {
    this.#text += text;
    if (!this.#first && /[^\s|·•/,]/.test(text)) this.#first = node;
  }

  /** Adds a gap or a mark, which alone makes no line. */
  addSpace(mark = ' '): void {
    this.#text += mark;
  }

  addLink(link: Item, text: string): void {
    this.#text += text;
    this.#links.push(link);
  }

  add(items: Item[]): void {
    this.end();
    for (const item of items) this.items.push(item);
  }

  end(): Item[] {
    if (this.#first) {
      const line = newItem(this.#first, this.block, 'text', this.top);
      line.value = tidy(this.#text);
      line.children = this.#links;
      this.items.push(line);
      this.onLine(line);
    } else for (const link of this.#links) this.items.push(link);
    this.#text = '';
    this.#first = undefined;
    if (this.#links.length || this.items.at(-1)?.children === this.#links) this.#links = [];
    return this.items;
  }
}
