import { TRACKER_EVENTS } from '../../protocol/tracker.js';
import type { Dom } from '../dom.js';
import { askOrigin } from '../settle/ask.js';
import { nextFrame } from '../settle/waits.js';

/** A canvas that was drawn twice within this time is drawn by a loop. */
const LOOP_MS = 250;
const COMPARED = 3;
const SAMPLE_SIDE = 128;

/** Knows which canvases an action drew on. */
export class Canvases {
  readonly drawn = new Set<HTMLCanvasElement>();
  /** The times of each canvas's last two drawings. */
  readonly #recent = new Map<HTMLCanvasElement, [earlier: number, last: number]>();
  /** What each canvas that a loop or a worker draws showed as the action began. */
  #looped = new Map<HTMLCanvasElement, string>();

  /** Those whose drawing the page has handed to an `OffscreenCanvas`. */
  #offscreen: WeakSet<Element> | undefined;

  constructor(private readonly dom: Dom) {
    performance.addEventListener(TRACKER_EVENTS.drew, (event) => {
      const { relatedTarget: canvas, detail } = event as FocusEvent;
      if (!(canvas instanceof HTMLCanvasElement)) return;
      if (detail) this.#offscreen = (this.#offscreen ?? new WeakSet()).add(canvas);
      else if (canvas.isConnected) this.#note(canvas);
    });
  }

  async arm(): Promise<void> {
    const since = performance.now() - LOOP_MS;
    const looped = [...this.#recent].flatMap(([canvas, [earlier]]) => (earlier > since ? canvas : []));
    const offscreen = this.#offscreen ? this.dom.all('canvas').filter((each) => this.#offscreen?.has(each)) : [];
    // WebGL's picture can be read only in the frame that drew it.
    if (looped.length) await nextFrame();
    const all = [...(offscreen as HTMLCanvasElement[]), ...looped];
    this.#looped = new Map(all.map((canvas, index) => [canvas, index < COMPARED ? sampleOf(canvas) : '']));
    this.drawn.clear();
  }

  /** A loop draws whether anything happened or not, so its picture counts only if it changed and then stood still. */
  async compareLooped(): Promise<void> {
    const samples = [...this.#looped].flatMap(([canvas, before]) => {
      const after = before && sampleOf(canvas);
      return after === before ? [] : { canvas, after };
    });
    for (let frame = 0; frame < 4 && samples.length; frame++) await nextFrame();
    for (const { canvas, after } of samples) if (sampleOf(canvas) === after) this.drawn.add(canvas);
  }

  #note(canvas: HTMLCanvasElement): void {
    const at = performance.now();
    for (const [each, [, last]] of this.#recent) if (at - last > LOOP_MS) this.#recent.delete(each);
    this.#recent.set(canvas, [this.#recent.get(canvas)?.[1] ?? -Infinity, at]);
    if (this.drawn.has(canvas) || this.drawn.size >= 20) return;
    const origin = askOrigin();
    if (origin === 'action' || (origin !== 'background' && !this.#looped.has(canvas))) this.drawn.add(canvas);
  }
}

function sampleOf(canvas: HTMLCanvasElement): string {
  const context = new OffscreenCanvas(SAMPLE_SIDE, SAMPLE_SIDE).getContext('2d', { willReadFrequently: true });
  if (!context) return '';
  try {
    context.imageSmoothingQuality = 'medium';
    context.drawImage(canvas, 0, 0, SAMPLE_SIDE, SAMPLE_SIDE);
    const pixels = new Int32Array(context.getImageData(0, 0, SAMPLE_SIDE, SAMPLE_SIDE).data.buffer);
    return String(pixels.reduce((hash, pixel) => Math.imul(hash ^ pixel ^ (hash >>> 15), 16777619), 1));
  } catch {
    // A canvas that has no size, or holds a picture from another origin, cannot be read.
    return '';
  }
}
