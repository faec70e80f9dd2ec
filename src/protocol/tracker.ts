/**
 * The tracker runs in the page's own world and the agent in an isolated one. They share no objects, so they talk by
 * synchronous events on `performance`, which unlike `window` keeps its listeners through `document.open()`.
 */
export const TRACKER_EVENTS = {
  /** To the tracker. The detail is a {@link TrackerQuestion}. */
  ask: 'tabwright:ask',
  /** From the tracker. The detail is a {@link TrackerStatus} as JSON. */
  status: 'tabwright:status',
  /** From the tracker: a piece of caused work ended. */
  ended: 'tabwright:ended',
  /** From the tracker: `relatedTarget` listens for the pointer, or is a closed shadow root. */
  node: 'tabwright:node',
  /** To the tracker, which cancels it if nothing has listened for keys or input on `relatedTarget`. */
  keys: 'tabwright:keys',
} as const;

/** The events that a drawn frame can bring, as it catches up with a change of layout, style, scroll or focus. */
export const FRAME_TYPES =
  'scroll scrollend scrollsnapchange scrollsnapchanging resize select close fullscreenchange ' +
  'animationstart animationend animationcancel transitionrun transitionstart transitionend transitioncancel ' +
  'webkitanimationstart webkitanimationend webkittransitionend ' +
  'mouseover mouseout mouseenter mouseleave pointerover pointerout pointerenter pointerleave ' +
  'blur focusout contentvisibilityautostatechange';

export type TrackerQuestion = 'arm' | 'status' | 'give-up';

export interface TrackerStatus {
  /** Milliseconds for which caused work is still worth waiting; 0 when there is none. */
  waitMs: number;
  /** Caused work that has not ended, waited for or not. */
  pending: string[];
  /** Grows whenever caused code runs or posts a message. */
  activity: number;
  /** Whether script drew a frame or ran a fast timer just now, and so may be moving things. */
  animating: boolean;
  /** Whether the page has ever listened for keys or input. */
  hearsKeys: boolean;
  /** Whether it has ever observed layout, played an animation, or listened for an event that comes with a frame. */
  hearsFrames: boolean;
}
