import { nextFrame } from '../settle/waits.js';

const STILL_FRAMES = 3;
const LONGEST_GLIDE_FRAMES = 40;

/** Waits until a reading has stayed the same for a few frames, or for as long as a glide takes. */
export async function whenAtRest(read: () => string): Promise<void> {
  let still = 0;
  for (let frames = 0; still < STILL_FRAMES && frames < LONGEST_GLIDE_FRAMES; frames++) {
    const last = read();
    await nextFrame();
    still = last === read() ? still + 1 : 0;
  }
}
