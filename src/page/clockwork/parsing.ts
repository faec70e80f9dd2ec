/**
 * The HTML parser pauses by the real clock, and a `MutationObserver` is called at each pause with whatever has been
 * parsed so far. This holds its records until a point that is the same in every run: a script, or the document's end.
 */
import { listen, wrapMethod } from '../settle/patch.js';

const NativeObserver = MutationObserver;
const { observe, takeRecords, disconnect } = NativeObserver.prototype;
const { apply, construct } = Reflect;
const report = reportError.bind(globalThis);

export function holdRecordsWhileParsing(): void {
  const held = new Map<MutationObserver, { callback: MutationCallback; records: MutationRecord[] }>();
  let isAtScript = false;
  const mayDeliver = (): boolean => document.readyState !== 'loading' || isAtScript || document.currentScript !== null;
  const takeHeld = (observer: MutationObserver): MutationRecord[] => {
    const { records = [] } = held.get(observer) ?? {};
    held.delete(observer);
    return records;
  };
  const deliverHeld = (): void => {
    for (const [observer, { callback }] of [...held]) {
      const records = [...takeHeld(observer), ...apply(takeRecords, observer, [])];
      try {
        if (records.length) apply(callback, observer, [records, observer]);
      } catch (error) {
        report(error);
      }
    }
  };

  // Observers are called in the order in which they were made, so this one is ahead of the page's.
  const parser = new NativeObserver((records) => {
    const added = records.at(-1)?.addedNodes;
    const last = added?.[added.length - 1];
    isAtScript = last instanceof HTMLScriptElement || last?.parentNode instanceof HTMLScriptElement;
    if (mayDeliver()) deliverHeld();
  });
  listen(window, 'readystatechange', () => {
    if (document.readyState === 'loading') return;
    apply(disconnect, parser, []);
    deliverHeld();
  });

  const { prototype } = NativeObserver;
  wrapMethod(prototype, 'observe', (call) => {
    if (document.readyState === 'loading') apply(observe, parser, [document, { childList: true, subtree: true }]);
    return call();
  });
  wrapMethod<MutationObserver>(prototype, 'takeRecords', (call, _, self) => [
    ...takeHeld(self),
    ...(call() as MutationRecord[]),
  ]);
  wrapMethod<MutationObserver>(prototype, 'disconnect', (call, _, self) => {
    held.delete(self);
    return call();
  });
  const HeldObserver = new Proxy(NativeObserver, {
    construct(target, [callback], newTarget) {
      const hold: MutationCallback = (fresh, observer) => {
        const records = [...takeHeld(observer), ...fresh];
        if (mayDeliver()) apply(callback, observer, [records, observer]);
        else held.set(observer, { callback, records });
      };
      return construct(target, [typeof callback === 'function' ? hold : callback], newTarget);
    },
  });
  prototype.constructor = HeldObserver;
  globalThis.MutationObserver = HeldObserver;
}
