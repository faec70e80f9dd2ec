import type { Look } from './look.js';

export const UNREVEALED = ' [blank; may appear once scrolled to]';
/** A page that keeps more than this hidden has made its point. */
export const MOST_UNREVEALED = 5;

/** Whether hidden words hold a place below the fold, as sections do that fade in when a person scrolls to them. */
export function isUnrevealed(element: Element, look: Look): boolean {
  const { rect } = look;
  if ((look.isVisible && !look.isTransparent) || look.isOutOfFlow) return false;
  if (rect.bottom <= innerHeight || rect.width < 200 || rect.height < 16 || element.ariaHidden === 'true') return false;
  return /\S/.test(element.textContent) && !element.closest('tr, li, button, input, select');
}
