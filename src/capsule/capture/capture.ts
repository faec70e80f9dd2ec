/**
 * Records a tab. One lock orders all that reaches the page (ticks of its clock, answers, socket events, the parts of
 * each action, steps), and each is logged as it is done. A replay is that log, run again.
 */

import { randomUUID } from 'node:crypto';
import { browserActions } from '../../actions/index.js';
import { Runner } from '../../actions/run.js';
import { poll } from '../../async/waiting.js';
import { ignoreGone } from '../../browser/cdp.js';
import type { Frame } from '../../browser/frames.js';
import type { Tap } from '../../browser/network/request-gate.js';
import type { Session } from '../../browser/session.js';
import type { Tab } from '../../browser/tab.js';
import { TabwrightError } from '../../errors.js';
import type { Notice } from '../../protocol/capsule/clockwork.js';
import { observablesAt } from '../file/assemble.js';
import type { Draft } from '../file/draft.js';
import type { CapsuleArchive, Observables } from '../file/format.js';
import { readState } from '../state/storage.js';
import { ControlledTab } from '../tab/controlled-tab.js';
import { DownloadLog } from '../tab/downloads.js';
import { readEnvironment } from '../tab/environment.js';
import { leftOut } from '../tab/logged-actions.js';
import { observe, STEP_BUDGET_MS } from '../tab/observe.js';
import { BLANK, claimTab, clearTab } from '../tab/prepare-tab.js';
import { ActionRecorder } from './action-recorder.js';
import { ClockPump } from './clock-pump.js';
import { DraftWriter } from './draft-writer.js';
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

export class Capture {
  readonly id = randomUUID();
  readonly actions: ActionRecorder;
  readonly #session: Session;
  readonly #controlled: ControlledTab;
  readonly #traffic: TrafficRecorder;
  readonly #writer: DraftWriter;
  readonly #pump: ClockPump;
  readonly #budgetMs: number;
  readonly #stops: (() => void)[];
  #sent: string[] = [];
  /** Requests that once outlived a step's budget. */
  readonly #endless = new Set<string>();
  /** Those whose storage a replay will have as the capture had. */
  readonly #origins: Set<string>;
  #uninstalled: Promise<void> | undefined;
  #isFinished = false;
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
    capture.#writer.draft.keepCredentials = options.keepCredentials;
    if (options.keepCredentials)
      capture.warn('The capsule keeps real cookies and tokens, which may be enough to sign in.');
    try {
      await Promise.all([controlled.install({ popups: isOwn }), session.gate.tap(capture.#tap)]);
      capture.#pump.run().catch(capture.#writer.fail);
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
    const draft: Draft = {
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
    this.#writer = new DraftWriter(controlled, draft, () => void this.#uninstall());
    this.#pump = new ClockPump(controlled, this.#writer, this.#traffic);
    this.actions = new ActionRecorder(controlled, this.#writer);
    for (const kind of start.initialState.unsupportedState) this.warn(`The starting state lacks ${kind}.`);
    this.#origins = new Set(start.initialState.localStorage.map(({ origin }) => origin));
    controlled.onNotice = (notice, frame) => this.#hear(notice, frame);
    session.clockDriver = this.actions;
    session.locating++;
    this.#downloads = start.features?.includes('downloads') ? new DownloadLog(session, true) : undefined;
    const logAnswers = ({ cdp }: Tab): (() => void) =>
      cdp.on('Page.javascriptDialogClosed', ({ result, userInput }) =>
        this.#writer.note({ kind: 'answer', at: controlled.at, accept: result, text: userInput }),
      );
    controlled.onPopup = (popup) => this.#stops.push(logAnswers(popup));
    this.#stops = [
      logAnswers(tab),
      () => this.#downloads?.stop(),
      session.journal.subscribe((entry) => {
        const isFollowed =
          entry.kind === 'download'
            ? this.#downloads
            : controlled.tabs.open.some(({ id }) => 'tab' in entry && id === entry.tab);
        const warning = isFollowed ? undefined : leftOut(entry);
        if (warning) this.warn(warning);
      }),
    ];
  }

  get stepCount(): number {
    return this.#writer.draft.steps.length;
  }

  readonly warn = (warning: string): void => this.#writer.warn(warning);

  /** Another tab's requests are no part of the capsule, and a replay would miss them. */
  readonly #tap: Tap = (cdp, paused) => {
    if (this.#controlled.tabs.isElsewhere(cdp))
      cdp.send('Fetch.continueRequest', { requestId: paused.requestId }).catch(ignoreGone);
    else this.#traffic.tap(cdp, paused);
  };

  async step(label?: string): Promise<StepTaken> {
    this.#checkRunning();
    const startedAt = performance.now();
    const [controlled, draft] = [this.#controlled, this.#writer.draft];
    const awaited = (): string[] =>
      controlled.tabs.dialog || this.#writer.fault
        ? []
        : [...this.#traffic.open(), ...this.#traffic.streaming()].filter((each) => !this.#endless.has(each));
    for (;;) {
      await poll(
        async () => awaited(),
        (open) => !open.length,
        startedAt + this.#budgetMs - performance.now(),
        this.#session.closed,
      );
      const taken = await this.#writer.lock.run(async () => {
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
        const place = controlled.tabs.activePlace;
        const turn = (await controlled.tabs.select(place)) ?? controlled.turn;
        const reading = await observe(turn, draft.start.screenshotMasks, this.#budgetMs);
        await controlled.quiet();
        draft.log.push({ kind: 'step', at: controlled.at, tab: controlled.tabs.placeOf(turn.tab) || undefined });
        const index = draft.steps.length;
        this.#traffic.closeStep(index);
        const warnings = [...this.#writer.untold.splice(0), ...reading.warnings];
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
    if (this.#writer.fault) this.warn(`The capture ended early: ${this.#writer.fault.message}`);
    await this.abort();
    return seal(this.#writer.draft);
  }

  async abort(): Promise<void> {
    this.#isFinished = true;
    await this.#writer.lock.run(() => this.#uninstall());
  }

  #checkRunning(): void {
    if (this.#isFinished) throw new TabwrightError('BAD_INPUT', 'The capture has finished.', 'Start another.');
    if (this.#writer.fault)
      throw new TabwrightError(
        this.#writer.fault.code,
        `The capture has stopped: ${this.#writer.fault.reason}`,
        'Finish it to keep its steps.',
      );
  }

  #uninstall(): Promise<void> {
    this.#uninstalled ??= (async () => {
      this.#writer.ending.abort();
      for (const stop of this.#stops) stop();
      this.#session.clockDriver = undefined;
      this.#session.locating--;
      for (const { frame, socket, event } of this.#writer.fault || this.#controlled.tabs.dialog ? [] : this.#pump.heard)
        await this.#controlled.deliver(this.#controlled.tabs.locate(frame), socket, event).catch(this.#writer.fail);
      await Promise.all([this.#controlled.uninstall({ release: true }), this.#traffic.queue.releaseAll()]);
      await this.#session.gate.tap(undefined);
    })();
    return this.#uninstalled;
  }

  #hear(notice: Notice, frame: Frame): void {
    if (notice.kind === 'heard') this.#pump.heard.push({ ...notice, frame, world: frame.world });
    if (notice.kind === 'sent') this.#sent.push(notice.line);
    if (notice.kind === 'direct') this.#traffic.queue.expedite(notice.url);
    if (notice.kind === 'stream-open' || notice.kind === 'chunk') this.#traffic.streams.hear(notice);
    if (notice.kind === 'cookie-read') this.#writer.draft.isCookieRead = true;
    if (notice.kind === 'unsupported') this.warn(`The page uses ${notice.what}.`);
    if (notice.kind !== 'arrival') return;
    if (notice.hasStorage && !this.#origins.has(notice.origin))
      this.warn(`What ${notice.origin} had stored is not in the capsule, since the capture began elsewhere.`);
    this.#origins.add(notice.origin);
  }
}
