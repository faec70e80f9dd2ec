import type { Dom } from '../dom.js';
import { AriaNames } from './aria-names.js';
import { Texts } from './text.js';
import { type Root, Tree } from './tree.js';

/** What one search of the page remembers. */
export class Search {
  readonly tree: Tree;
  readonly texts: Texts;
  readonly names: AriaNames;

  /** @param asShown whether roles, names and quoted text mean what a snapshot prints, and not what Playwright computes */
  constructor(
    readonly dom: Dom,
    readonly asShown = false,
  ) {
    this.tree = new Tree(dom);
    this.texts = new Texts(dom);
    this.names = new AriaNames(dom);
  }
}

/** A parsed selector, or one part of it. */
export type Query = (root: Root, search: Search) => Element[];
