/** Keeps the pictures of a session's current tab, and has the browser encode them afterwards. */
import { VIDEO_GLOBAL, type VideoApi } from '../../protocol/video.js';
import { onScratchPage } from '../conditions/scratch-page.js';
import { loadPageScript } from '../page-scripts.js';
import { screencastOf } from '../person/screencast.js';
import type { Session } from '../session.js';
import type { Clip } from './webm.js';

const MAX_BYTES = 200_000_000;
/** An agent's thinking would be most of the video. */
export const LONGEST_STILL_MS = 2000;
const LAST_FRAME_MS = 1000;
const KEY_FRAME_MS = 10_000;
/** The encoder exists only in a secure context. No request is made for this one. */
const SECURE_ORIGIN = 'http://video.localhost';

export class VideoRecording {
  readonly pictures: { jpeg: Buffer; atMs: number }[] = [];
  /** Whether it ended by itself, at its size limit. */
  isFull = false;
  readonly stop: () => void;
  #bytes = 0;
  #shownAt = 0;

  constructor(private readonly session: Session) {
    const screencast = session.state(screencastOf);
    // Only a person's own browser fails to give pictures, and no recording starts there.
    this.stop = screencast.watch({ show: (picture) => picture && this.add(picture.jpeg), fail: () => undefined });
  }

  add(jpeg: Buffer): void {
    const last = this.pictures.at(-1);
    // What a person enters is not for the agent's files.
    if (this.isFull || !this.session.control.isAgents) return;
    const now = performance.now();
    const atMs = last ? last.atMs + Math.min(Math.ceil(now - this.#shownAt) + 1, LONGEST_STILL_MS) : 0;
    this.#shownAt = now;
    this.pictures.push({ jpeg, atMs });
    this.#bytes += jpeg.length;
    this.isFull = this.#bytes > MAX_BYTES;
  }

  encode(signal: AbortSignal, progress: (done: number, total: number) => void): Promise<Clip> {
    const last = this.pictures.at(-1);
    // Players end on a frame's start, so the last is given twice.
    const pictures = last ? [...this.pictures, { ...last, atMs: last.atMs + LAST_FRAME_MS }] : [];
    return onScratchPage(this.session, signal, async (page) => {
      await page.open(SECURE_ORIGIN);
      await page.evaluate(loadPageScript('video'));
      const clip: Clip = { width: 0, height: 0, durationMs: 0, frames: [] };
      let keyAt = -Infinity;
      for (const { jpeg, atMs } of pictures) {
        const call = `${VIDEO_GLOBAL}.encode("${jpeg.toString('base64')}", ${atMs}, ${atMs - keyAt > KEY_FRAME_MS})`;
        const { width, height, ...frame } = await page.evaluate<Awaited<ReturnType<VideoApi['encode']>>>(call);
        if (frame.isKey) keyAt = atMs;
        Object.assign(clip, { width, height, durationMs: atMs });
        progress(clip.frames.push({ ...frame, atMs }), pictures.length);
      }
      return clip;
    });
  }
}
