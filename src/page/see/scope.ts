import type { Clip } from './paint/clip.js';

/** What an element inherits from those around it. */
export interface Scope {
  /** Where content that is in the flow can show. */
  clip: Clip;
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
  return { clip, claimed: false, named: false, floating: false, isWhole: false, row: undefined };
}
