/** The entry of the script that runs in each page's own world. It only observes, and leaves no global behind. */
import { FRAME_TYPES, TRACKER_EVENTS, type TrackerQuestion } from '../protocol/tracker.js';
import { followFilePicker } from './fields/file-picker.js';
import { followPrompts } from './prompts/calls.js';
import { hookOutput } from './receipts/output-hooks.js';
import { Causes } from './settle/causes.js';
import { followImages } from './settle/images.js';
import { followMessages } from './settle/messages.js';
import { listen, wrapMethod } from './settle/patch.js';
import { followPromises } from './settle/promises.js';
import { addressOf, followRequests } from './settle/requests.js';
import { followTimers } from './settle/timers.js';

const POINTER_TYPES =
  'click dblclick contextmenu mousedown mouseenter mouseover pointerdown pointerenter pointerover dragover drop';
const KEY_TYPES = 'keydown keypress keyup beforeinput input';
const ACTION_TYPES =
  'pointerdown pointerup pointerover pointermove click wheel keydown keyup beforeinput input change ' +
  'dragstart dragover drop dragend DOMContentLoaded load hashchange popstate close';
const HANDLER_TYPES = new Set(`${POINTER_TYPES} ${KEY_TYPES} ${FRAME_TYPES} load error`.split(' '));
const anyOf = (types: string): RegExp => new RegExp(`^(${types.replaceAll(' ', '|')})$`);
const [POINTER_EVENTS, KEY_EVENTS, FRAME_EVENTS] = [anyOf(POINTER_TYPES), anyOf(KEY_TYPES), anyOf(FRAME_TYPES)];
const [NativeCustomEvent, NativeFocusEvent, NativeElement] = [CustomEvent, FocusEvent, Element];
const dispatch = performance.dispatchEvent.bind(performance);
const { stringify } = JSON;

function install(): void {
  const causes = new Causes(() => dispatch(new NativeCustomEvent(TRACKER_EVENTS.ended)));
  followTimers(causes);
  const writes = followRequests(causes);
  followPromises(causes);
  followMessages(causes);
  followPrompts();
  followFilePicker();
  const noteLoadListener = followImages(causes, (address) => addressOf('GET', address).label);
  hookOutput(causes);

  // An event that a script dispatches belongs to whatever that script belongs to.
  listen(window, ACTION_TYPES, ({ isTrusted }) => isTrusted && causes.enterAction());
  listen(window, 'message scroll', ({ isTrusted }) => isTrusted && causes.enterUnknown());

  const tell = (type: string, detail: string): boolean => dispatch(new NativeCustomEvent(type, { detail }));
  listen(performance, TRACKER_EVENTS.ask, (event) => {
    const question = (event as CustomEvent<TrackerQuestion>).detail;
    if (question === 'origin') return tell(TRACKER_EVENTS.origin, causes.origin);
    if (question === 'arm') causes.arm();
    if (question === 'give-up') causes.giveUp();
    // Some libraries give arrays and objects a `toJSON` of their own, so neither is passed to `stringify` as it is.
    if (question === 'rest') {
      causes.rest();
      for (const write of writes) tell(TRACKER_EVENTS.write, stringify({ __proto__: null, ...write }));
    }
    const { pending, ...status } = causes.status();
    return tell(TRACKER_EVENTS.status, stringify({ __proto__: null, ...status, pending: pending.join('\n') }));
  });

  const hand = (relatedTarget: EventTarget): boolean =>
    dispatch(new NativeFocusEvent(TRACKER_EVENTS.node, { relatedTarget }));
  const hearingKeys = new WeakSet<object>();
  performance.addEventListener(TRACKER_EVENTS.keys, (event) => {
    if (!hearingKeys.has((event as FocusEvent).relatedTarget ?? window)) event.preventDefault();
  });
  const noteListener = (target: unknown, type: unknown): void => {
    if (typeof type !== 'string') return;
    if (type === 'load' || type === 'error') noteLoadListener(target);
    if (target instanceof NativeElement && POINTER_EVENTS.test(type)) hand(target);
    causes.hearsFrames ||= FRAME_EVENTS.test(type.toLowerCase());
    if (!KEY_EVENTS.test(type)) return;
    causes.hearsKeys = true;
    hearingKeys.add(target ?? window);
  };
  wrapMethod(EventTarget.prototype, 'addEventListener', (call, args, target) => {
    noteListener(target, args[0]);
    return call();
  });
  for (const type of HANDLER_TYPES) {
    const setHandler = (call: () => unknown, args: unknown[], target: unknown): unknown => {
      if (args[0]) noteListener(target, type);
      return call();
    };
    for (const owner of [HTMLElement.prototype, SVGElement.prototype, Document.prototype, window])
      wrapMethod(owner, `on${type}`, setHandler, 'set');
  }
  const noteFrameUse = (call: () => unknown): unknown => {
    causes.hearsFrames = true;
    return call();
  };
  for (const { prototype } of [ResizeObserver, IntersectionObserver]) wrapMethod(prototype, 'observe', noteFrameUse);
  for (const { prototype } of [Document, Element]) wrapMethod(prototype, 'startViewTransition', noteFrameUse);
  wrapMethod(Animation.prototype, 'play', noteFrameUse);
  wrapMethod(Element.prototype, 'animate', (call) => {
    const animation = noteFrameUse(call) as Animation;
    hand(animation);
    return animation;
  });
  wrapMethod(Element.prototype, 'attachShadow', (call) => {
    const root = call() as ShadowRoot;
    hand(root);
    return root;
  });
}

// A frame's first blank document hands its window on to the next, so this script can run twice in one.
let installed = false;
const answer = (): void => {
  installed = true;
};
performance.addEventListener(TRACKER_EVENTS.status, answer, { once: true });
dispatch(new NativeCustomEvent(TRACKER_EVENTS.ask, { detail: 'status' }));
if (!installed) install();
