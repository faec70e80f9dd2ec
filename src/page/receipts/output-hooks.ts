/** Reports what a page's scripts do that leaves no trace in the DOM. Runs in the page's own world. */
import { TRACKER_EVENTS, type TrackerQuestion } from '../../protocol/tracker.js';
import type { Causes } from '../settle/causes.js';
import { listen, wrapMethod } from '../settle/patch.js';
import { finishWith } from '../settle/promises.js';

const { apply } = Reflect;
const { then } = Promise.prototype;
const NativeCustomEvent = CustomEvent;
const NativeFocusEvent = FocusEvent;
const NativeCanvas = HTMLCanvasElement;
const dispatch = performance.dispatchEvent.bind(performance);
const microtask = queueMicrotask.bind(globalThis);

const RULES_KEPT = 100;
const WEBGL_DRAWS = 'clear drawArrays drawElements drawArraysInstanced drawElementsInstanced drawRangeElements';
const DRAWS: Record<string, string> = {
  CanvasRenderingContext2D:
    'fill stroke fillRect strokeRect clearRect fillText strokeText drawImage putImageData reset',
  WebGLRenderingContext: WEBGL_DRAWS,
  WebGL2RenderingContext: WEBGL_DRAWS,
  ImageBitmapRenderingContext: 'transferFromImageBitmap',
  GPUCanvasContext: 'getCurrentTexture',
};

function report(type: string, relatedTarget: EventTarget, detail = 0): void {
  dispatch(new NativeFocusEvent(type, { relatedTarget, detail }));
}

export function hookOutput(causes: Causes): void {
  hookCanvases();
  hookScrolling();
  hookStyleSheets();
  hookClipboard(causes);
}

function hookCanvases(): void {
  /** A picture is thousands of calls, so each context is reported once for a run of them. */
  let reported: object | undefined;
  const forget = (): void => {
    reported = undefined;
  };
  const draw = (call: () => unknown, _: unknown[], context: { canvas: unknown }): unknown => {
    const result = call();
    if (context === reported) return result;
    if (!reported) microtask(forget);
    reported = context;
    if (context.canvas instanceof NativeCanvas) report(TRACKER_EVENTS.drew, context.canvas);
    return result;
  };
  wrapMethod<EventTarget>(NativeCanvas.prototype, 'transferControlToOffscreen', (call, _, canvas) => {
    report(TRACKER_EVENTS.drew, canvas, 1);
    return call();
  });
  // Most pages have no canvas, and are spared the cost of setting these interfaces up.
  const hooked = new WeakSet<object>();
  wrapMethod(NativeCanvas.prototype, 'getContext', (call) => {
    const context = call() as { [Symbol.toStringTag]: string } | null;
    const prototype = context && Reflect.getPrototypeOf(context);
    if (!prototype || hooked.has(prototype)) return context;
    hooked.add(prototype);
    for (const name of DRAWS[context[Symbol.toStringTag]]?.split(' ') ?? []) wrapMethod(prototype, name, draw);
    return context;
  });
}

function hookScrolling(): void {
  const scroll = (call: () => unknown, args: unknown[], target: unknown): unknown => {
    const result = call();
    const element = target && target !== window ? (target as Element) : document.documentElement;
    const isSmooth = (args[0] as ScrollOptions | undefined)?.behavior === 'smooth';
    report(TRACKER_EVENTS.scrolled, element, isSmooth ? 1 : 0);
    return result;
  };
  for (const name of ['scroll', 'scrollTo', 'scrollBy', 'scrollIntoView'])
    for (const owner of [Element.prototype, window]) wrapMethod(owner, name, scroll);
  for (const name of ['scrollTop', 'scrollLeft']) wrapMethod(Element.prototype, name, scroll, 'set');
}

function hookStyleSheets(): void {
  const tell = (rule?: Partial<CSSStyleRule>): boolean =>
    dispatch(new NativeCustomEvent(TRACKER_EVENTS.restyled, { detail: rule?.selectorText ?? '' }));
  const restyle = (call: () => unknown): unknown => {
    tell();
    return call();
  };
  for (const { prototype } of [CSSStyleSheet, CSSGroupingRule]) {
    wrapMethod<CSSStyleSheet>(prototype, 'insertRule', (call, _, { cssRules }) => {
      const index = call() as number;
      tell(cssRules[index]);
      return index;
    });
    for (const name of ['deleteRule', 'replace', 'replaceSync', 'addRule', 'removeRule'])
      wrapMethod(prototype, name, restyle);
  }
  for (const { prototype } of [StyleSheet, HTMLStyleElement]) wrapMethod(prototype, 'disabled', restyle, 'set');
  wrapMethod(CSSStyleRule.prototype, 'selectorText', restyle, 'set');

  // Setting a rule's property calls nothing that can be wrapped, so the rules that a script has opened are compared.
  const opened = new Map<CSSStyleRule, { text: string; isRestless?: boolean }>();
  const open = (call: () => unknown, _: unknown[], rule: CSSStyleRule): unknown => {
    if (!opened.has(rule)) opened.set(rule, { text: rule.cssText });
    if (opened.size > RULES_KEPT) opened.delete(opened.keys().next().value as CSSStyleRule);
    return call();
  };
  for (const name of ['style', 'styleMap']) wrapMethod(CSSStyleRule.prototype, name, open, 'get');
  listen(performance, TRACKER_EVENTS.ask, (event) => {
    const question = (event as CustomEvent<TrackerQuestion>).detail;
    if (question !== 'arm' && question !== 'rest') return;
    opened.forEach((known, rule) => {
      const hasChanged = known.text !== rule.cssText;
      known.text = rule.cssText;
      if (question === 'arm') known.isRestless = hasChanged;
      else if (hasChanged && !known.isRestless) tell(rule);
    });
  });
}

function hookClipboard(causes: Causes): void {
  const copied = (detail: string): boolean => dispatch(new NativeCustomEvent(TRACKER_EVENTS.copied, { detail }));
  wrapMethod(DataTransfer.prototype, 'setData', (call, args) => {
    const isCopying = window.event?.type === 'copy' || window.event?.type === 'cut';
    if (isCopying && (args[0] === 'text/plain' || args[0] === 'text' || args[0] === 'Text')) copied(String(args[1]));
    return call();
  });
  if (!isSecureContext) return;
  // A write that the browser refuses has copied nothing.
  wrapMethod(Clipboard.prototype, 'writeText', (call, args) =>
    apply(then, call(), [() => void copied(String(args[0]))]),
  );
  wrapMethod(Clipboard.prototype, 'write', (call, args) => {
    const tell = (): void => {
      const item = (args[0] as ClipboardItem[])[0];
      if (!item) return;
      const work = causes.start({ exact: item, rough: 'clipboard', patience: 1000 });
      // Words that cannot be read back leave the copy untold, and the page must not hear of that.
      apply(then, finishWith(causes, wordsOf(item), work, copied), [undefined, () => undefined]);
    };
    return apply(then, call(), [tell]);
  });
}

async function wordsOf(item: ClipboardItem): Promise<string> {
  return item.types.includes('text/plain') ? (await item.getType('text/plain')).text() : `(${item.types.join(', ')})`;
}
