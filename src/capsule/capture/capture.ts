/**
 * Records a tab. One lock orders all that reaches the page (ticks of its clock, answers, socket events, the parts of
 * each action, steps), and each is logged as it is done. A replay is that log, run again.
 */

import { randomUUID } from 'node:crypto';
import { upload } from '../../actions/fields/upload.js';
import { browserActions } from '../../actions/index.js';
import { close } from '../../actions/navigating/tabs.js';
import { Runner } from '../../actions/run.js';
import { SerialQueue } from '../../async/queue.js';
import { pause, poll } from '../../async/waiting.js';
import { ignoreGone } from '../../browser/cdp.js';
import { type ActionClock, type ClockDriver, type DrivenCall, REAL_TIME } from '../../browser/clock-driver.js';
import type { Frame } from '../../browser/frames.js';
import type { Tap } from '../../browser/network/request-gate.js';
import type { Session } from '../../browser/session.js';
import type { Tab } from '../../browser/tab.js';
import { messageOf, TabwrightError, toTabwrightError } from '../../errors.js';
import type { Notice, SocketEvent } from '../../protocol/capsule/clockwork.js';
import { observablesAt } from '../file/assemble.js';
import type { Draft } from '../file/draft.js';
import { type ActEntry, type CapsuleArchive, type Entry, LOGGED_ACTIONS, type Observables } from '../file/format.js';
import { readState } from '../state/storage.js';
import { ControlledTab } from '../tab/controlled-tab.js';
import { DownloadLog } from '../tab/downloads.js';
import { readEnvironment } from '../tab/environment.js';
import { durableInput, leftOut } from '../tab/logged-actions.js';
import { observe, STEP_BUDGET_MS } from '../tab/observe.js';
import { BLANK, claimTab, clearTab } from '../tab/prepare-tab.js';
import { MAX_UPLOAD_BYTES, readUploads, withoutFolders } from '../tab/uploads.js';
import { seal } from './seal.js';
import { TrafficRecorder } from './traffic-recorder.js';

export interface CaptureOptions {
  /** Where to begin. By default the open page, loaded again. */
  url?: string | undefined;
  seeds?: { initialTime?: number | undefined; rngSeed?: string | undefined } | undefined;
  /** How long a step waits for open requests. */
  stepBudgetMs?: number | undefined;
  screenshotMasks?: string[] | undefined;
  /** Keeps the real cookies and tokens, for a replay against a live server that checks them. */
  keepCredentials?: boolean | undefined;
}

export interface StepTaken {
  index: number;
  label?: string | undefined;
  observables: Observables;
  warnings: string[];
  captureMs: number;
}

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
const MAX_ENTRIES = 200_000;
const MAX_BYTES = 400_000_000;

export class Capture implements ClockDriver {
  readonly id = randomUUID();
  readonly #session: Session;
  readonly #controlled: ControlledTab;
  readonly #traffic: TrafficRecorder;
  readonly #draft: Draft;
  readonly #budgetMs: number;
  readonly #lock = new SerialQueue();
  readonly #ending = new AbortController();
  readonly #stops: (() => void)[];
  #heard: Heard[] = [];
  #sent: string[] = [];
  /** Those that no step has told yet. */
  #warnings: string[] = [];
  #tickedAt = performance.now();
  /** Requests that once outlived a step's budget. */
  readonly #endless = new Set<string>();
  /** Those whose storage a replay will have as the capture had. */
  readonly #origins: Set<string>;
  #fault: TabwrightError | undefined;
  #uninstalled: Promise<void> | undefined;
  #isFinished = false;
  #actions = 0;
  #uploadRoom = MAX_UPLOAD_BYTES;
  readonly #downloads: DownloadLog | undefined;

  static async start(session: Session, options: CaptureOptions = {}, signal = session.closed): Promise<Capture> {
    const turn = await claimTab(session, signal);
    const address = options.url ?? turn.tab.url;
    const url = session.policy.openable(address);
    const initialState = await readState(turn, url);
    await clearTab(turn);
    const seeds = {
      initialTime: Math.round(options.seeds?.initialTime ?? Date.now()),
      rngSeed: options.seeds?.rngSeed ?? randomUUID(),
    };
    const controlled = new ControlledTab(session, turn.tab, {
      at: seeds.initialTime,
      seed: seeds.rngSeed,
      online: true,
      spacesClicks: true,
    });
    // A browser that someone else drives keeps its popups and downloads to itself.
    const isOwn = !turn.tab.target.borrowed;
    const start: Draft['start'] = {
      features: isOwn ? ['popups', 'downloads'] : [],
      initialState,
      seeds,
      environment: await readEnvironment(turn),
      screenshotMasks: options.screenshotMasks ?? [],
    };
    const capture = new Capture(controlled, start, options.stepBudgetMs ?? STEP_BUDGET_MS);
    capture.#draft.keepCredentials = options.keepCredentials;
    if (options.keepCredentials)
      capture.warn('The capsule keeps real cookies and tokens, which may be enough to sign in.');
    try {
      await Promise.all([controlled.install({ popups: isOwn }), session.gate.tap(capture.#tap)]);
      capture.#pump().catch((error) => capture.#fail(error));
      if (url !== BLANK)
        await new Runner(browserActions).run(session, 'browser_navigate', { url: address }, { signal }, 1);
    } catch (error) {
      await capture.abort();
      throw error;
    }
    return capture;
  }

  private constructor(controlled: ControlledTab, start: Draft['start'], budgetMs: number) {
    const { session, tab } = controlled;
    [this.#session, this.#controlled, this.#budgetMs] = [session, controlled, budgetMs];
    this.#traffic = new TrafficRecorder(controlled, this.warn);
    const secrets = new Map([...session.config.secrets].map(([name, { value }]) => [name, value]));
    this.#draft = {
      id: this.id,
      startedAt: Date.now(),
      start,
      requests: this.#traffic.recorded,
      log: [],
      steps: [],
      warnings: [],
      secrets,
      isCookieRead: false,
    };
    for (const kind of start.initialState.unsupportedState) this.warn(`The starting state lacks ${kind}.`);
    this.#origins = new Set(start.initialState.localStorage.map(({ origin }) => origin));
    controlled.onNotice = (notice, frame) => this.#hear(notice, frame);
    session.clockDriver = this;
    session.locating++;
    this.#downloads = start.features?.includes('downloads') ? new DownloadLog(session, true) : undefined;
    const logAnswers = ({ cdp }: Tab): (() => void) =>
      cdp.on('Page.javascriptDialogClosed', ({ result, userInput }) =>
        this.#note({ kind: 'answer', at: controlled.at, accept: result, text: userInput }),
      );
    controlled.onPopup = (popup) => this.#stops.push(logAnswers(popup));
    this.#stops = [
      logAnswers(tab),
      () => this.#downloads?.stop(),
      session.journal.subscribe((entry) => {
        const isFollowed =
          entry.kind === 'download'
            ? this.#downloads
            : controlled.tabs.some(({ id }) => 'tab' in entry && id === entry.tab);
        const warning = isFollowed ? undefined : leftOut(entry);
        if (warning) this.warn(warning);
      }),
    ];
  }

  get stepCount(): number {
    return this.#draft.steps.length;
  }

  readonly warn = (warning: string): void => {
    if (this.#draft.warnings.includes(warning) || this.#draft.warnings.length >= 100) return;
    this.#draft.warnings.push(warning);
    this.#warnings.push(warning);
  };

  /**
   * Logs an action that someone other than the engine has just done, and returns what takes it out again.
   * @param seenAt the time on the page's clock, which the log may since have passed
   */
  noteOutside(action: ActEntry['action'], input: Record<string, unknown>, seenAt = this.#controlled.at): () => void {
    const { log } = this.#draft;
    const before = log.findLastIndex(({ kind, at }) => at <= seenAt || kind === 'act' || kind === 'step');
    const earliest = log[before]?.at ?? this.#draft.start.seeds.initialTime;
    const at = Math.max(earliest, Math.min(seenAt, this.#controlled.at));
    const act: ActEntry = { kind: 'act', at, action, input, outside: true };
    this.#note(act, before + 1);
    return () => void log.splice(log.lastIndexOf(act), 1, { kind: 'tick', at });
  }

  /** Another tab's requests are no part of the capsule, and a replay would miss them. */
  readonly #tap: Tap = (cdp, paused) => {
    if (this.#controlled.isElsewhere(cdp))
      cdp.send('Fetch.continueRequest', { requestId: paused.requestId }).catch(ignoreGone);
    else this.#traffic.tap(cdp, paused);
  };

  /** Has a typed secret taken out of the capsule. The log holds `{{secret:NAME}}` for it. */
  noteSecret(name: string, value: string): void {
    this.#draft.secrets.set(name, value);
  }

  async act<Value>(call: DrivenCall, work: (clock: ActionClock) => Promise<Value>): Promise<Value> {
    const [controlled, { log }] = [this.#controlled, this.#draft];
    const action = LOGGED_ACTIONS.get(call.action);
    if (call.action === close.name) return this.#closeTab(() => work(REAL_TIME));
    if (!action) {
      const value = await work(REAL_TIME);
      if (call.leftOut) this.warn(call.leftOut);
      return value;
    }
    const place = this.#activePlace();
    if (place < 0) {
      this.warn('Actions in another tab are not replayed.');
      return work(REAL_TIME);
    }
    let unlock: (() => void) | undefined;
    let isOver = false;
    const parts: Entry[] = [];
    // Each part has a millisecond of its own, as it would in a person's hands.
    const enter = async (part: (at: number) => Entry): Promise<void> => {
      unlock = await this.#lock.take();
      if (isOver) return unlock();
      const entry = part(controlled.at + 1);
      parts.push(entry);
      log.push(entry);
      await this.#onTab(() => controlled.advance(entry.at));
    };
    const leave = async (): Promise<void> => {
      const held = unlock;
      unlock = undefined;
      if (held) await this.#onTab(() => controlled.quiet(true)).finally(held);
    };
    const whileClockRuns: ActionClock['whileClockRuns'] = async (wait) => {
      await leave();
      return wait().finally(() => enter((at) => ({ kind: 'resume', at })));
    };
    const act: ActEntry = {
      kind: 'act',
      at: 0,
      tab: place || undefined,
      action: call.action,
      input: {},
      firstMatch: call.record().firstMatch,
    };
    await enter((at) => Object.assign(act, { at }));
    act.seed = ++this.#actions;
    await this.#onTab(() => controlled.reseed(this.#actions));
    try {
      return await work({ ...REAL_TIME, whileClockRuns });
    } catch (error) {
      act.failed = toTabwrightError(error).code;
      throw error;
    } finally {
      isOver = true;
      for (const [name, value] of this.#session.redactor.named) this.noteSecret(name, value);
      const input = durableInput(action, call.record());
      if (input) act.input = input;
      const isWhole = input && (action !== upload || (await this.#keepUploads(act)));
      if (!isWhole) for (const part of parts) log[log.lastIndexOf(part)] = { kind: 'tick', at: part.at };
      if (!input && !act.failed)
        this.warn(`A ${call.action} is not replayed: its ref could not be turned into a selector.`);
      await leave();
    }
  }

  #activePlace(): number {
    return this.#controlled.placeOf(this.#session.active ?? this.#session.tabs.at(-1));
  }

  #closeTab<Value>(work: () => Promise<Value>): Promise<Value> {
    const controlled = this.#controlled;
    return this.#lock.run(async () => {
      const popups = controlled.tabs.slice(1);
      const value = await work();
      for (const popup of popups.filter(({ state }) => state === 'closed'))
        this.#note({ kind: 'close', at: controlled.at, tab: controlled.placeOf(popup) });
      return value;
    });
  }

  /** Says whether a replay can do the upload again. */
  async #keepUploads(act: ActEntry): Promise<boolean> {
    const paths = act.input.paths as string[];
    act.input = { ...act.input, paths: withoutFolders(paths) };
    // A path that cannot be read has failed the action too, before it touched the page.
    const read = await readUploads(paths, this.#session.config, this.#uploadRoom).catch(() => undefined);
    if (!read && !act.failed)
      this.warn(`An upload is not replayed: a capsule holds ${MAX_UPLOAD_BYTES} bytes of uploaded files at most.`);
    this.#uploadRoom -= read?.bytes ?? 0;
    act.uploads = read?.uploads;
    return read !== undefined;
  }

  async step(label?: string): Promise<StepTaken> {
    this.#checkRunning();
    const startedAt = performance.now();
    const [controlled, draft] = [this.#controlled, this.#draft];
    const awaited = (): string[] =>
      controlled.dialog || this.#fault
        ? []
        : [...this.#traffic.open(), ...this.#traffic.streaming()].filter((each) => !this.#endless.has(each));
    for (;;) {
      await poll(
        async () => awaited(),
        (open) => !open.length,
        startedAt + this.#budgetMs - performance.now(),
        this.#session.closed,
      );
      const taken = await this.#lock.run(async () => {
        this.#checkRunning();
        await controlled.quiet(true);
        const open = awaited();
        if (open.length && performance.now() - startedAt < this.#budgetMs) return undefined;
        for (const request of open) {
          this.#endless.add(request);
          if (!this.#traffic.open().includes(request)) continue;
          this.warn(
            `quiescence_timeout: ${request} had not ended after ${this.#budgetMs} ms. Unless it is a stream, a page gets a response only once it is whole.`,
          );
        }
        this.#sent.push(...((await this.#downloads?.take(0, this.#budgetMs)) ?? []));
        const place = this.#activePlace();
        const turn = (await controlled.select(place)) ?? controlled.turn;
        const reading = await observe(turn, draft.start.screenshotMasks, this.#budgetMs);
        await controlled.quiet();
        draft.log.push({ kind: 'step', at: controlled.at, tab: controlled.placeOf(turn.tab) || undefined });
        const index = draft.steps.length;
        this.#traffic.closeStep(index);
        const warnings = [...this.#warnings.splice(0), ...reading.warnings];
        const captureMs = Math.round(performance.now() - startedAt);
        draft.steps.push({ ...reading, label, warnings, captureMs, sent: this.#sent.splice(0) });
        return { index, label, observables: observablesAt(draft, index), warnings, captureMs };
      });
      if (taken) return taken;
    }
  }

  /** The capsule holds all up to the last step, even if the tab was lost after it. */
  async finish(): Promise<CapsuleArchive> {
    if (this.#isFinished) this.#checkRunning();
    if (this.#fault) this.warn(`The capture ended early: ${this.#fault.message}`);
    await this.abort();
    return seal(this.#draft);
  }

  async abort(): Promise<void> {
    this.#isFinished = true;
    await this.#lock.run(() => this.#uninstall());
  }

  #checkRunning(): void {
    if (this.#isFinished) throw new TabwrightError('BAD_INPUT', 'The capture has finished.', 'Start another.');
    if (this.#fault)
      throw new TabwrightError(
        this.#fault.code,
        `The capture has stopped: ${this.#fault.reason}`,
        'Finish it to keep its steps.',
      );
  }

  #uninstall(): Promise<void> {
    this.#uninstalled ??= (async () => {
      this.#ending.abort();
      for (const stop of this.#stops) stop();
      this.#session.clockDriver = undefined;
      this.#session.locating--;
      for (const { frame, socket, event } of this.#fault || this.#controlled.dialog ? [] : this.#heard)
        await this.#controlled.deliver(this.#controlled.locate(frame), socket, event).catch(this.#fail);
      await Promise.all([this.#controlled.uninstall({ release: true }), this.#traffic.queue.releaseAll()]);
      await this.#session.gate.tap(undefined);
    })();
    return this.#uninstalled;
  }

  /** The page goes on in real time, and the next step tells why. */
  readonly #fail = (error: unknown): void => {
    if (this.#ending.signal.aborted) return;
    this.#fault = error instanceof TabwrightError ? error : new TabwrightError('INTERNAL', messageOf(error));
    void this.#uninstall();
  };

  async #onTab(work: () => Promise<unknown>): Promise<void> {
    if (!this.#ending.signal.aborted) await work().catch(this.#fail);
  }

  /** Logs what has already happened, and lets the page finish with it before its clock moves. */
  #note(entry: Entry, index = this.#draft.log.length): void {
    this.#draft.log.splice(index, 0, entry);
    void this.#lock.run(() => this.#onTab(() => this.#controlled.quiet(true)));
  }

  #hear(notice: Notice, frame: Frame): void {
    if (notice.kind === 'heard') this.#heard.push({ ...notice, frame, world: frame.world });
    if (notice.kind === 'sent') this.#sent.push(notice.line);
    if (notice.kind === 'direct') this.#traffic.queue.expedite(notice.url);
    if (notice.kind === 'stream-open' || notice.kind === 'chunk') this.#traffic.streams.hear(notice);
    if (notice.kind === 'cookie-read') this.#draft.isCookieRead = true;
    if (notice.kind === 'unsupported') this.warn(`The page uses ${notice.what}.`);
    if (notice.kind !== 'arrival') return;
    if (notice.hasStorage && !this.#origins.has(notice.origin))
      this.warn(`What ${notice.origin} had stored is not in the capsule, since the capture began elsewhere.`);
    this.#origins.add(notice.origin);
  }

  async #pump(): Promise<void> {
    for (const { signal } = this.#ending; ; await pause(TICK_MS, signal)) {
      await this.#lock.run(() => this.#onTab(() => this.#tick()));
      if (this.#draft.log.length > MAX_ENTRIES || this.#traffic.bytes > MAX_BYTES)
        throw new TabwrightError(
          'LIMIT',
          `A capture holds ${MAX_ENTRIES} events and ${MAX_BYTES} bytes of traffic at most.`,
        );
    }
  }

  async #tick(): Promise<void> {
    const [controlled, { log }] = [this.#controlled, this.#draft];
    if (controlled.isLoading || this.#traffic.waiting) await controlled.quiet();
    const elapsed = Math.min(Math.round(performance.now() - this.#tickedAt), LONGEST_TICK_MS);
    this.#tickedAt = performance.now();
    if (controlled.dialog) return;
    // It is logged first, since a dialog or outside input can be logged while it runs.
    const tick: Entry = { kind: 'tick', at: controlled.at + elapsed };
    log.push(tick);
    if (!(await controlled.advance(tick.at))) log.splice(log.lastIndexOf(tick), 1);
    const mayGoOn = (): boolean => !controlled.dialog && performance.now() - this.#tickedAt < STEP_BUDGET_MS;
    for (let left = this.#traffic.waiting; left > 0 && mayGoOn(); left--) {
      await this.#traffic.deliverNext((request) => log.push({ kind: 'response', at: controlled.at, request }));
      await controlled.quiet();
    }
    await this.#traffic.streams.deliverDue((request, part) =>
      log.push({ kind: 'chunk', at: controlled.at, request, ...part }),
    );
    await this.#deliverHeard();
  }

  /** A feed that is faster than the page must not starve the clock, the actions or the other sockets. */
  async #deliverHeard(): Promise<void> {
    const controlled = this.#controlled;
    const deadline = performance.now() + SOCKET_SHARE_MS;
    const served = new Set<string>();
    const later: Heard[] = [];
    for (const heard of this.#heard.splice(0)) {
      const { frame, world, socket, event } = heard;
      // What a replaced document heard is not for its successor.
      if (world !== frame.world) continue;
      const name = `${frame.id} ${socket}`;
      const mustWait = controlled.dialog || (served.has(name) && performance.now() > deadline);
      served.add(name);
      if (mustWait || later.some((each) => each.frame === frame && each.socket === socket)) {
        later.push(heard);
        continue;
      }
      const place = controlled.locate(frame);
      this.#draft.log.push({ kind: 'socket', at: controlled.at, ...place, socket, event });
      await controlled.deliver(place, socket, event);
      await controlled.quiet();
    }
    this.#heard = [...later, ...this.#heard];
  }
}
