import { tidy } from '../../../protocol/text.js';
import { type Item, newItem } from '../item.js';
import { withScriptsMarked } from './scripts.js';

/** Preformatted text keeps its lines and their indents. */
function asLines(text: string): string {
  const lines = text.trimEnd().replace(/^\s*\n|^ (?=\S)/, '');
  return lines.includes('\n') ? lines.replace(/(?<![^\S\n])[^\S\n]+\n/g, '\n').replace(/\n{3,}/g, '\n\n') : tidy(lines);
}

/** Collects a block's content. Inline text joins into one line, with the links in it listed underneath. */
export class Flow {
  readonly items: Item[] = [];
  /** Whether the line breaks in the text so far are drawn as such. */
  keepsLines = false;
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

  /** Takes a short line into this one. Letters that are boxed one by one still make a word. */
  addPhrase({ node, value, children }: Item, runsOn: boolean): void {
    this.addText(node, runsOn || /^\p{L}$/u.test(value) ? value : ` ${value} `);
    for (const link of children) this.#links.push(link);
  }

  add(items: Item[]): void {
    this.end();
    for (const item of items) this.items.push(item);
  }

  end(): Item[] {
    if (this.#first) {
      const line = newItem(this.#first, this.block, 'text', this.top);
      const text = withScriptsMarked(this.#text);
      line.value = this.keepsLines ? asLines(text) : tidy(text);
      line.children = this.#links;
      this.items.push(line);
      this.onLine(line);
    } else for (const link of this.#links) this.items.push(link);
    this.#text = '';
    this.keepsLines = false;
    this.#first = undefined;
    if (this.#links.length || this.items.at(-1)?.children === this.#links) this.#links = [];
    return this.items;
  }
}
