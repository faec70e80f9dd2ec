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
  /** From the tracker: the page asks for one of the browser's prompts. Cancelling the event dismisses that. */
  prompt: 'tabwright:prompt',
  /** From the tracker, in answer to `origin`. The detail is an {@link Origin}. */
  origin: 'tabwright:origin',
  /** From the tracker, in answer to `rest`. The detail is a {@link Write} as JSON. */
  write: 'tabwright:write',
  /** From the tracker: a script drew on the canvas `relatedTarget`. The detail is 1 if it made it offscreen. */
  drew: 'tabwright:drew',
  /** From the tracker: a script scrolled `relatedTarget`, or scrolled to it. The detail is 1 if it asked for an animation. */
  scrolled: 'tabwright:scrolled',
  /** From the tracker: a script changed a style sheet. The detail is the rule's selector, if one is known. */
  restyled: 'tabwright:restyled',
  /** From the tracker: a script put the detail on the clipboard. */
  copied: 'tabwright:copied',
} as const;

/** The events that a drawn frame can bring, as it catches up with a change of layout, style, scroll or focus. */
export const FRAME_TYPES =
  'scroll scrollend scrollsnapchange scrollsnapchanging resize select close fullscreenchange ' +
  'animationstart animationend animationcancel transitionrun transitionstart transitionend transitioncancel ' +
  'webkitanimationstart webkitanimationend webkittransitionend ' +
  'mouseover mouseout mouseenter mouseleave pointerover pointerout pointerenter pointerleave ' +
  'blur focusout contentvisibilityautostatechange';

/** `rest` says that settling is over, and `give-up` that it ran out of time. */
export type TrackerQuestion = 'arm' | 'status' | 'origin' | 'give-up' | 'rest';

/**
 * Whose code is running. A `render-loop` is background work that runs with each frame, and so may be drawing what an
 * action changed. It is `unknown` when the browser called it in a way that the tracker does not follow.
 */
export type Origin = 'action' | 'background' | 'render-loop' | 'unknown';

/** A request that a page's script made, other than a GET. */
export interface Write {
  method: string;
  /** Without the query. */
  url: string;
  /** Epoch milliseconds, by the browser's clock. */
  at: number;
  isCaused: boolean;
}

export interface TrackerStatus {
  /** Milliseconds for which caused work is still worth waiting; 0 when there is none. */
  waitMs: number;
  /** Milliseconds until the first caused timer that is too long for `waitMs`; 0 when there is none. */
  timerMs: number;
  /** Whether the action started a loop that outlasted the time for which loops are followed. */
  looping: boolean;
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
