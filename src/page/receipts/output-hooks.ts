/** Reports what a page's scripts do that leaves no trace in the DOM. Runs in the page's own world. */
import { TRACKER_EVENTS } from '../../protocol/tracker.js';
import type { Causes } from '../settle/causes.js';
import { wrapMethod } from '../settle/patch.js';
import { finishWith } from '../settle/promises.js';

const { apply } = Reflect;
const { then } = Promise.prototype;
const NativeCustomEvent = CustomEvent;
const NativeFocusEvent = FocusEvent;
const NativeCanvas = HTMLCanvasElement;
const dispatch = performance.dispatchEvent.bind(performance);
const microtask = queueMicrotask.bind(globalThis);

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
  const restyle = (call: () => unknown): unknown => {
    report(TRACKER_EVENTS.restyled, document);
    return call();
  };
  for (const name of ['insertRule', 'deleteRule', 'replace', 'replaceSync'])
    wrapMethod(CSSStyleSheet.prototype, name, restyle);
  wrapMethod(StyleSheet.prototype, 'disabled', restyle, 'set');
  wrapMethod(HTMLStyleElement.prototype, 'disabled', restyle, 'set');
  wrapMethod(Document.prototype, 'adoptedStyleSheets', restyle, 'set');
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
