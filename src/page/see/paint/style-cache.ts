import type { Dom } from '../../dom.js';
import { type Clip, isInside, isOpenEnded } from './clip.js';
import { Look } from './look.js';
import { type SingledOut, singledOut } from './singled-out.js';

/** Fewer elements than this do not repay the search of the style sheets. */
const LONG_PAGE = 500;
const READ_EXACTLY = 100;
const SHOWN = { opacityProperty: true, visibilityProperty: true };

/**
 * Reads looks for one walk. Far into a long walk, a plain element that the browser says is shown takes the look of an
 * earlier one of its kind: with the same tags, classes and inline styles all the way up, as the rows of a table or the
 * tokens of a listing have, and singled out by no rule.
 */
export class StyleCache {
  #count = 0;
  #singledOut: SingledOut | undefined;

  constructor(private readonly dom: Dom) {}

  /** @param parent the look around it, or undefined to share nothing */
  of(element: Element, tag: string, parent: Look | undefined, clip: Clip): Look {
    if (parent && ++this.#count === READ_EXACTLY && document.getElementsByTagName('*')[LONG_PAGE])
      this.#singledOut = singledOut();
    const singled = this.#singledOut;
    if (!parent || !singled || element.getRootNode() !== document) return new Look(element);
    const kind = kindOf(element, tag, singled.ids);
    if (!kind || !element.checkVisibility(SHOWN)) return this.#read(element, singled, false);
    parent.kinds ??= new Map();
    const isAlike = !singled.elements.has(element);
    const shared = isAlike && parent.kinds.get(kind);
    const isOpen = isOpenEnded(clip);
    // A block's words can overflow it, and so be cut off where it is not.
    if (shared && (isOpen || (shared.display === 'inline' && isInside(element.getBoundingClientRect(), clip))))
      return shared;

    const look = this.#read(element, singled, true);
    const { rect, style } = look;
    if (rect.width < 2 || rect.height < 2 || !isInside(rect, clip) || look.isTransparent) return look;
    if (
      isAlike &&
      (isOpen || look.display === 'inline') &&
      look.position === 'static' &&
      !(look.clips || look.hasEffect || look.skipsContent)
    ) {
      look.isShared = true;
      parent.kinds.set(kind, look);
    } else if (element.firstElementChild) {
      // Its children can still share with those of another that hands the same down to them.
      const handedDown = [style.webkitTextFillColor, style.fontSize, style.backgroundColor, style.textIndent];
      const heritage = [kind, look.display, look.cursor, look.keepsLines, ...handedDown].join('\0');
      look.kinds = parent.kinds.get(heritage)?.kinds;
      parent.kinds.set(heritage, look);
    }
    return look;
  }

  /** The style of a pseudo-element is slow to read, so it is not asked for where no rule could make one. */
  #read(element: Element, { hosts }: SingledOut, isShown: boolean): Look {
    return new Look(element, isShown, !element.matches(hosts) && !this.dom.shadowOf(element));
  }
}

/** Undefined for an element that is empty, or has an attribute that may set it apart. */
function kindOf(element: Element, tag: string, styledIds: Set<string>): string | undefined {
  if (!element.hasChildNodes()) return undefined;
  if (!element.hasAttributes()) return tag;
  let kind = tag;
  for (const name of element.getAttributeNames()) {
    if (name === 'class' || name === 'style') kind += `\0${name}=${element.getAttribute(name)}`;
    else if (name === 'href') kind += '\0href';
    else if (name !== 'title' && (name !== 'id' || styledIds.has(element.id))) return undefined;
  }
  return kind;
}
