import type { Causes, Work } from './causes.js';
import { listen, wrapMethod } from './patch.js';

const PATIENCE_MS = 1000;
const NativeImage = HTMLImageElement;
const microtask = queueMicrotask.bind(globalThis);

/** Follows the loading of images whose end the page listens for. Returns what to call with such a listener's target. */
export function followImages(causes: Causes, labelOf: (address: string) => string): (target: unknown) => void {
  const heard = new WeakSet<object>();
  const loads = new WeakMap<object, Work>();
  const end = ({ currentTarget: image }: Event): void => {
    const work = image && loads.get(image);
    if (!work) return;
    loads.delete(image);
    causes.finish(work);
  };
  // The address and the listener are set in either order, so look once the script has done both.
  const check = (image: HTMLImageElement): void =>
    microtask(() => {
      const earlier = loads.get(image);
      if (earlier) causes.cancel(earlier);
      const { src } = image;
      if (!src || image.loading === 'lazy') return;
      const label = image.complete ? '' : labelOf(src);
      // A cached image is complete at once, but its event may be yet to come.
      const patience = image.complete ? 0 : PATIENCE_MS;
      loads.set(image, causes.start({ exact: src, rough: label || 'image', label, patience }));
      if (causes.mayBeCaused) causes.activity++;
    });
  const setSource = (call: () => unknown, _: unknown[], image: HTMLImageElement): unknown => {
    if (heard.has(image)) check(image);
    return call();
  };
  wrapMethod(NativeImage.prototype, 'src', setSource, 'set');
  return (target) => {
    if (!(target instanceof NativeImage) || heard.has(target)) return;
    heard.add(target);
    listen(target, 'load error', end);
    check(target);
  };
}
