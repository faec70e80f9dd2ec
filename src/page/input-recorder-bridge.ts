/** The entry of the script that tells the input recorder, from the page's own world, the page's time and its use of history. */
import { RECORDER_EVENTS } from '../protocol/capsule/input-recorder.js';
import { wrapMethod } from './settle/patch.js';

const tell = (type: string, detail?: number): boolean => performance.dispatchEvent(new CustomEvent(type, { detail }));

performance.addEventListener(RECORDER_EVENTS.askTime, () => tell(RECORDER_EVENTS.time, Date.now()));

for (const [owner, names] of [
  [History.prototype, ['back', 'forward', 'go']],
  [Navigation.prototype, ['back', 'forward', 'traverseTo']],
] as const) {
  for (const name of names) {
    wrapMethod(owner, name, (call) => {
      tell(RECORDER_EVENTS.traversal);
      return call();
    });
  }
}
