import type { Causes, Work } from './causes.js';
import { wrapMethod } from './patch.js';

const { apply } = Reflect;
const sourceOf = Function.prototype.toString;
const now = performance.now.bind(performance);
const FRAME_MS = 16;

export function followTimers(causes: Causes): void {
  const timers = new Map<unknown, Work>();
  const frames = new Map<unknown, Work>();
  const idles = new Map<unknown, Work>();

  const follow = (name: string, open: Map<unknown, Work>, delayOf: (args: unknown[]) => number): void =>
    wrapMethod(globalThis, name, (call, args) => {
      const callback = args[0];
      if (typeof callback !== 'function') return call();
      const delay = delayOf(args);
      const repeats = name === 'setInterval';
      const rough = causes.mayBeCaused ? `${delay} ${apply(sourceOf, callback, [])}` : '';
      const work = causes.start({ exact: callback, rough, delay, repeats });
      causes.awaitsFrame ||= open === frames;
      args[0] = function (this: unknown, ...given: unknown[]): unknown {
        if (open === frames) causes.awaitsFrame = false;
        if (repeats && work.dueAt) {
          // Only the first round of a slow interval is the action's.
          causes.finish(work);
          work.cause = undefined;
        } else if (repeats) causes.enter(now() < work.until ? work.cause : undefined);
        else {
          open.delete(id);
          causes.finish(work);
        }
        if (delay > 0 && delay <= 50) causes.noteFrame();
        return apply(callback, this, given);
      };
      const id = call();
      if (work.cause) open.set(id, work);
      return id;
    });

  const unfollow = (name: string, open: Map<unknown, Work>): void =>
    wrapMethod(globalThis, name, (call, args) => {
      const work = open.get(args[0]);
      if (work) causes.cancel(work);
      open.delete(args[0]);
      return call();
    });

  const givenDelay = (args: unknown[]): number => (typeof args[1] === 'object' ? 0 : Number(args[1]) || 0);
  follow('setTimeout', timers, givenDelay);
  follow('setInterval', timers, givenDelay);
  follow('requestAnimationFrame', frames, () => FRAME_MS);
  follow('requestIdleCallback', idles, () => 0);
  unfollow('clearTimeout', timers);
  unfollow('clearInterval', timers);
  unfollow('cancelAnimationFrame', frames);
  unfollow('cancelIdleCallback', idles);
}
