import { type Clip, isInside, isOpenEnded } from './clip.js';
import { Look } from './look.js';
import { type SingledOut, singledOut } from './singled-out.js';

/** Fewer elements than this do not repay the search of the style sheets. */
const READ_EXACTLY = 500;
const SHOWN = { opacityProperty: true, visibilityProperty: true };

/**
 * Reads looks for one walk. Far into a long walk, a plain element that the browser says is shown takes the look of an
 * earlier one of its kind: with the same tags, classes and inline styles all the way up, as the rows of a table or the
 * tokens of a listing have, and singled out by no rule.
 */
export class StyleCache {
  #count = 0;
  #singledOut: SingledOut | undefined;

  /** @param parent the look around it, or undefined to share nothing */
  of(element: Element, tag: string, parent: Look | undefined, clip: Clip): Look {
    if (!parent || !isOpenEnded(clip)) return new Look(element);
    if (++this.#count === READ_EXACTLY) this.#singledOut = singledOut();
    const singled = this.#singledOut;
    const kind = singled && kindOf(element, tag, singled.ids);
    if (!kind || !element.checkVisibility(SHOWN)) return new Look(element);
    parent.kinds ??= new Map();
    const isAlike = !singled.elements.has(element);
    const shared = isAlike && parent.kinds.get(kind);
    if (shared) return shared;

    const look = new Look(element, true);
    const { rect, style } = look;
    if (rect.width < 2 || rect.height < 2 || !isInside(rect, clip) || look.isTransparent) return look;
    if (isAlike && look.position === 'static' && !(look.clips || look.hasEffect || look.skipsContent)) {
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
}

/** Undefined for an element that is empty, is under a shadow root's sheets, or has an attribute that may set it apart. */
function kindOf(element: Element, tag: string, styledIds: Set<string>): string | undefined {
  if (!element.hasChildNodes() || element.getRootNode() !== document) return undefined;
  if (!element.hasAttributes()) return tag;
  let kind = tag;
  for (const name of element.getAttributeNames()) {
    if (name === 'class' || name === 'style') kind += `\0${name}=${element.getAttribute(name)}`;
    else if (name === 'href') kind += '\0href';
    else if (name !== 'title' && (name !== 'id' || styledIds.has(element.id))) return undefined;
  }
  return kind;
}
