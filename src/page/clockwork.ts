/** The entry of the script that holds a document's time, randomness and sockets. It runs ahead of the tracker. */
import { CLOCKWORK_BINDING, CLOCKWORK_KEY, type Clockwork, type Notice } from '../protocol/capsule/clockwork.js';
import { Animations } from './clockwork/animations.js';
import { Clock } from './clockwork/clock.js';
import { watchLimits } from './clockwork/limits.js';
import { holdRecordsWhileParsing } from './clockwork/parsing.js';
import { Quiet } from './clockwork/quiet.js';
import { Randomness } from './clockwork/random.js';
import { Sockets } from './clockwork/sockets.js';
import { Streams } from './clockwork/streams.js';
import { listen } from './settle/patch.js';

const FRAME_MS = 16;
const { stringify } = JSON;
const realNow = Date.now;
const realTimeout = setTimeout.bind(globalThis);

function install(binding: (json: string) => void): Clockwork {
  let isHeld = true;
  let ownSeed = '';
  // Some libraries give objects a `toJSON` of their own.
  const tell = (notice: Notice): void => void (isHeld && binding(stringify({ __proto__: null, ...notice })));
  const animations = new Animations();
  const streams = new Streams(tell);
  const quiet = new Quiet(animations, streams);
  const clock = new Clock();
  const randomness = new Randomness();
  const sockets = new Sockets(tell);
  watchLimits(tell);
  holdRecordsWhileParsing();

  // A dialog can stop a call half-way, and the next must not overtake it.
  let last: Promise<unknown> = Promise.resolve();
  const inTurn = <Value>(work: () => Promise<Value>): Promise<Value> => {
    const result = last.then(work, work);
    last = result;
    return result;
  };

  const advance = (at: number): Promise<boolean> =>
    inTurn(async () => {
      await quiet.reach();
      let ran = false;
      for (let next = clock.next(at); ; next = clock.next(at)) {
        const moved = animations.advance(clock.moveTo(next?.at ?? at));
        if (next) next.run();
        if (moved || next) await quiet.reach();
        ran ||= moved || next !== undefined;
        if (!next && !clock.next(at)) return ran;
      }
    });

  // A page that times its own double clicks takes two presses at one moment for one.
  const spaceClick = (event: Event): void => {
    if (isHeld && event.isTrusted && (event as MouseEvent).detail > 1) clock.moveTo(clock.now + 1);
  };

  const release: Clockwork['release'] = (date) => {
    if (!isHeld) return;
    isHeld = false;
    randomness.release();
    sockets.release();
    streams.release();
    const lag = realNow() - clock.now;
    if (date === 'real') clock.setDateAhead(lag);
    const run = (): void => void advance(realNow() - lag).then(() => realTimeout(run, FRAME_MS));
    run();
  };

  return {
    start({ at, seed, visit, online, spacesClicks, freeSince }) {
      clock.start(freeSince ? at + realNow() - freeSince : at);
      // No two documents may draw the same numbers, or an app would make the same id twice.
      ownSeed = `${seed} ${location.pathname} ${window === top ? visit : `${at} ${placeAmongFrames()}`}`;
      randomness.seed(ownSeed);
      sockets.online = online;
      streams.online = online;
      if (spacesClicks) listen(window, 'mousedown', spaceClick);
      if (freeSince) release('own');
    },
    advance,
    reseed: (seed) => randomness.seed(`${ownSeed} ${seed}`),
    deliver(socket, event) {
      quiet.stir();
      sockets.deliver(socket, event);
    },
    expectStream: (url, stream) => streams.expect(url, stream),
    deliverChunk(stream, part) {
      quiet.stir();
      streams.deliver(stream, part);
    },
    release,
    quiet: (draw) => inTurn(() => quiet.report(draw)),
  };
}

function placeAmongFrames(): number {
  for (let index = 0; index < parent.length; index++) if (parent[index] === window) return index;
  return -1;
}

const key = Symbol.for(CLOCKWORK_KEY);
const binding: unknown = Reflect.get(globalThis, CLOCKWORK_BINDING);
Reflect.deleteProperty(globalThis, CLOCKWORK_BINDING);
// A frame's first blank document hands its window on to the next. A frame without scripts runs no callback of ours.
if (!(key in globalThis) && typeof binding === 'function' && !matchMedia('(scripting: none)').matches)
  Reflect.defineProperty(globalThis, key, { value: install(binding as (json: string) => void) });
