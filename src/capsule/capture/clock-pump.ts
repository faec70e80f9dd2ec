/** Moves a capture's clock in step with real time, and hands the page what has come for it meanwhile. */

import { pause } from '../../async/waiting.js';
import type { Frame } from '../../browser/frames.js';
import { TabwrightError } from '../../errors.js';
import type { SocketEvent } from '../../protocol/capsule/clockwork.js';
import type { Entry } from '../file/format.js';
import type { ControlledTab } from '../tab/controlled-tab.js';
import { STEP_BUDGET_MS } from '../tab/observe.js';
import type { DraftWriter } from './draft-writer.js';
import type { TrafficRecorder } from './traffic-recorder.js';

interface Heard {
  frame: Frame;
  world: Frame['world'];
  socket: number;
  event: SocketEvent;
}

/** After this long, each socket gets no more than one event in a tick. */
const SOCKET_SHARE_MS = 200;
const TICK_MS = 16;
/** After a stall the page is not hurried through all that it missed. */
const LONGEST_TICK_MS = 100;
/** A page that is slower than its own timers gets shorter ticks, so that each takes about this long at most. */
const TICK_BUDGET_MS = 500;
const MAX_ENTRIES = 200_000;
const MAX_BYTES = 400_000_000;

export class ClockPump {
  /** The socket events that the page has yet to get. */
  heard: Heard[] = [];
  #tickedAt = performance.now();
  #longestTick = LONGEST_TICK_MS;

  constructor(
    private readonly controlled: ControlledTab,
    private readonly writer: DraftWriter,
    private readonly traffic: TrafficRecorder,
  ) {}

  async run(): Promise<void> {
    for (const { signal } = this.writer.ending; ; await pause(TICK_MS, signal)) {
      await this.writer.lock.run(() => this.writer.onTab(() => this.#tick()));
      if (this.writer.draft.log.length > MAX_ENTRIES || this.traffic.bytes > MAX_BYTES)
        throw new TabwrightError(
          'LIMIT',
          `A capture holds ${MAX_ENTRIES} events and ${MAX_BYTES} bytes of traffic at most.`,
        );
    }
  }

  async #tick(): Promise<void> {
    const { controlled } = this;
    const { log } = this.writer.draft;
    if (controlled.isLoading || this.traffic.waiting) await controlled.quiet();
    const elapsed = Math.min(Math.round(performance.now() - this.#tickedAt), this.#longestTick);
    this.#tickedAt = performance.now();
    if (controlled.tabs.dialog) return;
    // It is logged first, since a dialog or outside input can be logged while it runs.
    const tick: Entry = { kind: 'tick', at: controlled.at + elapsed };
    log.push(tick);
    if (!(await controlled.advance(tick.at))) log.splice(log.lastIndexOf(tick), 1);
    const affordable = ((elapsed || 1) * TICK_BUDGET_MS) / (performance.now() - this.#tickedAt);
    this.#longestTick = Math.min(Math.ceil(affordable), LONGEST_TICK_MS);
    const mayGoOn = (): boolean => !controlled.tabs.dialog && performance.now() - this.#tickedAt < STEP_BUDGET_MS;
    for (let left = this.traffic.waiting; left > 0 && mayGoOn(); left--) {
      await this.traffic.deliverNext((request) => log.push({ kind: 'response', at: controlled.at, request }));
      await controlled.quiet();
    }
    await this.traffic.streams.deliverDue((request, part) =>
      log.push({ kind: 'chunk', at: controlled.at, request, ...part }),
    );
    await this.#deliverHeard();
  }

  /** A feed that is faster than the page must not starve the clock, the actions or the other sockets. */
  async #deliverHeard(): Promise<void> {
    const { controlled } = this;
    const deadline = performance.now() + SOCKET_SHARE_MS;
    const served = new Set<string>();
    const later: Heard[] = [];
    for (const heard of this.heard.splice(0)) {
      const { frame, world, socket, event } = heard;
      // What a replaced document heard is not for its successor.
      if (world !== frame.world) continue;
      const name = `${frame.id} ${socket}`;
      const mustWait = controlled.tabs.dialog || (served.has(name) && performance.now() > deadline);
      served.add(name);
      if (mustWait || later.some((each) => each.frame === frame && each.socket === socket)) {
        later.push(heard);
        continue;
      }
      const place = controlled.tabs.locate(frame);
      this.writer.draft.log.push({ kind: 'socket', at: controlled.at, ...place, socket, event });
      await controlled.deliver(place, socket, event);
      await controlled.quiet();
    }
    this.heard = [...later, ...this.heard];
  }
}
