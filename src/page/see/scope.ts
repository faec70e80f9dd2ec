import type { Look } from './looks.js';
import { type Clip, clipWithin, isClippedAway, isOutside, isShut, windowClip } from './visibility.js';

/** What an element inherits from those around it. */
export interface Scope {
  clip: Clip;
  /** The clip for absolutely positioned content, which escapes unpositioned parents. */
  absoluteClip: Clip;
  /** Inside something that is already listed as taking the click. */
  claimed: boolean;
  /** Inside a label or caption, whose text is already a name. */
  named: boolean;
  floating: boolean;
  /** Inside a row, whose line would say something else if the viewport's edge cut it. */
  isWhole: boolean;
  /** The nearest row that takes clicks itself. */
  row: Element | undefined;
}

export function outermostScope(clip: Clip): Scope {
  return { clip, absoluteClip: clip, claimed: false, named: false, floating: false, isWhole: false, row: undefined };
}

/** The scope inside a positioned or clipping element, or undefined if nothing of it can be seen. */
export function scopeWithin(outer: Scope, look: Look): Scope | undefined {
  const { position, rect, style } = look;
  const floating = position === 'fixed';
  let clip = floating ? windowClip() : position === 'absolute' ? outer.absoluteClip : outer.clip;
  if (rect.height > 0 && isOutside(rect, clip)) return undefined;
  if (position !== 'static' && isClippedAway(style)) return undefined;
  if (look.clips) {
    clip = clipWithin(clip, rect, style);
  }
  const absoluteClip = position === 'static' ? outer.absoluteClip : clip;
  return {
    ...outer,
    clip,
    absoluteClip,
    named: outer.named && !isShut(outer.clip),
    floating: outer.floating || (floating && rect.height < innerHeight),
  };
}
