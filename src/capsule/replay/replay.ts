/** Runs a capsule's log on a tab, and compares the page at each step. */

import { upload } from '../../actions/fields/upload.js';
import { browserActions } from '../../actions/index.js';
import { Runner } from '../../actions/run.js';
import { poll } from '../../async/waiting.js';
import { ignoreGone } from '../../browser/cdp.js';
import type { ActionClock, ClockDriver, DrivenCall } from '../../browser/clock-driver.js';
import type { Session } from '../../browser/session.js';
import { hasCode, messageOf, TabwrightError, toTabwrightError } from '../../errors.js';
import { compareStep, type StepCompared } from '../compare/compare-step.js';
import type { PageReading } from '../file/draft.js';
import type { ActEntry, CapsuleArchive, Entry, Environment, Exchange, Finding } from '../file/format.js';
import { restoreState } from '../state/storage.js';
import { ControlledTab } from '../tab/controlled-tab.js';
import { DownloadLog, isDownloadLine } from '../tab/downloads.js';
import { restoreEnvironment } from '../tab/environment.js';
import { describeAct, replayedInput, withNewNames } from '../tab/logged-actions.js';
import { observe, STEP_BUDGET_MS } from '../tab/observe.js';
import { BLANK, claimTab, clearTab } from '../tab/prepare-tab.js';
import { UploadCopies } from '../tab/uploads.js';
import { missingFiles, untestedCode } from './build-findings.js';
import type { LivePattern } from './live-patterns.js';
import type { FrontEnd } from './new-build/front-end.js';
import type { ReplayResult } from './result.js';
import { type Played, TrafficPlayer } from './traffic-player.js';

export interface ReplayOptions {
  unmatchedRequestPolicy?: 'block' | 'continue' | undefined;
  stepBudgetMs?: number | undefined;
  /** By default, those of the capture. */
  screenshotMasks?: string[] | undefined;
  /** True by default. */
  compareScreenshots?: boolean | undefined;
  /** At every step by default. */
  takesPicture?: ((step: number) => boolean) | undefined;
  /** What each step should look like, where the capsule's own pictures cannot say. */
  pictures?: Buffer[] | undefined;
  /** Requests that match go to the network. */
  live?: LivePattern[] | undefined;
  /** Serves the app's own files in the capsule's place. */
  frontEnd?: FrontEnd | undefined;
  /** Set where the log or the answers were altered, so that the page may ask for other things than it did. */
  isAltered?: boolean | undefined;
  /** Waits for the caller to do an action that the capture's caller did. Resolves to whether the engine must do it. */
  onOutside?: ((act: ActEntry) => Promise<boolean>) | undefined;
  /** Set where the session is an agent's own, which has other tabs and knows secrets. */
  isGuest?: boolean | undefined;
  /** Whether the caller answers dialogs. The log then answers only one that outlasts a step's budget. */
  leavesDialogs?: boolean | undefined;
}

/** An action's retries are bounded by the log; this only ends one that hangs. */
const ACTION_MS = 60_000;
const DOWNLOAD_MS = 5000;
const MAX_STRAY_ROUNDS = 20;

export class Replay implements ClockDriver {
  readonly steps: StepCompared[] = [];
  readonly #runner = new Runner(browserActions);
  readonly #traffic: TrafficPlayer;
  readonly #log: Entry[];
  #next = 0;
  #sent: string[] = [];
  /** Found on the way to the next step. */
  #found: Finding[] = [];
  /** The sockets that have begun to speak of the recorded build. */
  readonly #muted = new Set<string>();
  readonly #downloads: DownloadLog | undefined;
  readonly #uploads: UploadCopies;
  /** The last step's reading, until something reaches the page. */
  #reading: PageReading | undefined;
  #isLost = false;
  #reaching: Promise<void> | undefined;
  #overheadMs = 0;
  #isFinished = false;

  static async start(session: Session, archive: CapsuleArchive, options: ReplayOptions = {}): Promise<Replay> {
    const { environment, initialState, seeds } = archive.manifest;
    if (initialState.url !== BLANK) session.policy.openable(initialState.url);
    const turn = await claimTab(session);
    await restoreState(turn, initialState);
    await clearTab(turn);
    const found = await restoreEnvironment(turn, environment);
    const controlled = new ControlledTab(session, turn.tab, {
      at: seeds.initialTime,
      seed: seeds.rngSeed,
      online: false,
      spacesClicks: archive.manifest.version !== '1.0.0',
    });
    const replay = new Replay(controlled, archive, options, found);
    await Promise.all([
      controlled.install({ popups: replay.#follows('popups') || options.isGuest === true }),
      session.gate.tap(replay.#traffic.tap),
    ]);
    return replay;
  }

  private constructor(
    private readonly controlled: ControlledTab,
    private readonly archive: CapsuleArchive,
    private readonly options: ReplayOptions,
    /** That of the browser that replays. */
    readonly environment: Environment,
  ) {
    const { live = [], frontEnd, unmatchedRequestPolicy } = options;
    this.#log = [...archive.manifest.log];
    this.#downloads = this.#follows('downloads') ? new DownloadLog(controlled.session, false) : undefined;
    this.#uploads = new UploadCopies(controlled.session.config);
    this.#traffic = new TrafficPlayer(controlled, archive, {
      isLive: live.length ? (url) => live.some(({ matches }) => matches(url)) : undefined,
      frontEnd,
      isAltered: options.isAltered === true,
      sparesOtherTabs: options.isGuest === true,
      continuesUnmatched: unmatchedRequestPolicy === 'continue',
    });
    controlled.session.clockDriver = this;
    controlled.onNotice = (notice) => {
      if (notice.kind === 'sent') this.#sent.push(notice.line);
      if (notice.kind === 'direct') this.#traffic.queue.expedite(notice.url);
    };
  }

  get totalSteps(): number {
    return this.archive.manifest.steps.length;
  }

  /** The log as it was run, and each request that the page made. */
  get trace(): { log: Entry[]; played: Played[] } {
    return { log: this.#log, played: this.#traffic.played };
  }

  /** Runs the log as far as the next step. `step` does so by itself; a caller who acts between steps needs it sooner. */
  reach(): Promise<void> {
    this.#reaching ??= this.#runUntil('step').catch((error) => this.#lose(error));
    return this.#reaching;
  }

  async step(): Promise<StepCompared> {
    const { controlled, archive, options } = this;
    const index = this.steps.length;
    if (this.#isFinished || index >= this.totalSteps)
      throw new TabwrightError(
        'BAD_INPUT',
        this.#isFinished ? 'The replay has finished.' : `The capsule has ${index} steps, and all have been replayed.`,
      );
    await this.reach();
    const startedAt = performance.now();
    const picture =
      options.pictures?.[index] ?? archive.files.get(archive.manifest.steps[index]?.artifacts.screenshot ?? '');
    const look = async (): ReturnType<typeof observe> => {
      const entry = this.#log[this.#next++] as Entry & { kind: 'step' };
      const ran = await controlled.advance(entry.at);
      await this.#quiet(true);
      const downloaded = archive.manifest.steps[index]?.sent.filter(isDownloadLine) ?? [];
      this.#sent.push(...((await this.#downloads?.take(downloaded.length, DOWNLOAD_MS)) ?? downloaded));
      const turn = (await controlled.tabs.select(entry.tab)) ?? controlled.turn;
      const masks = options.screenshotMasks ?? archive.manifest.screenshotMasks;
      const earlier = !ran && this.#repeatsLastStep(index) ? this.#reading : undefined;
      const hints = { like: picture, earlier, takesPicture: options.takesPicture?.(index) };
      const reading = await observe(turn, masks, options.stepBudgetMs ?? STEP_BUDGET_MS, hints);
      this.#reading = reading.warnings.length ? undefined : reading;
      await this.#quiet();
      return reading;
    };
    const reading = this.#isLost ? undefined : await look().catch((error) => this.#lose(error));
    const compared = await this.#compare(index, reading, options.compareScreenshots === false ? undefined : picture);
    this.steps.push(compared);
    this.#reaching = undefined;
    this.#overheadMs += performance.now() - startedAt;
    return compared;
  }

  /** Leaves the log behind. The page's clock runs by itself, and the capsule answers its requests at once. */
  async runFreely(): Promise<void> {
    this.controlled.session.clockDriver = undefined;
    this.#downloads?.stop();
    await this.#traffic.runFreely();
    await this.controlled.runFreely();
  }

  /** Steps that were not replayed count as not matched. */
  async finish(): Promise<ReplayResult> {
    const { controlled, totalSteps } = this;
    if (!this.#isFinished) {
      this.#isFinished = true;
      controlled.session.clockDriver = undefined;
      // The page must not go on to the network, so its requests end here and its clock stays stopped.
      for (let round = 0; round < MAX_STRAY_ROUNDS && (await this.#traffic.queue.abortAll()); round++)
        await controlled.quiet().catch((error) => this.#lose(error));
      await controlled.uninstall({ release: false });
      await controlled.session.gate.tap(undefined);
      this.#downloads?.stop();
      await this.#uploads.remove();
    }
    const divergences = this.steps.flatMap((step) => step.divergences);
    const rate = totalSteps ? this.steps.filter(({ matched }) => matched).length / totalSteps : 1;
    return {
      success: rate === 1,
      replaySuccessRate: rate,
      determinismViolationRate: 1 - rate,
      timeToDivergence: divergences[0]?.step,
      divergences,
      overheadMs: Math.round(this.#overheadMs),
    };
  }

  /** In each of the action's waits, the log runs on to where the action went on. */
  act<Value>(_call: DrivenCall, work: (clock: ActionClock) => Promise<Value>): Promise<Value> {
    const mayRetry = (): boolean => this.#hasResume();
    const whileClockRuns: ActionClock['whileClockRuns'] = async (wait) => {
      await this.#quiet(true);
      if (!this.#hasResume()) return wait();
      await this.#runUntil('resume');
      await this.controlled.advance(this.#log[this.#next++]?.at ?? 0);
      return wait();
    };
    return work({ whileClockRuns, mayRetry, waitBudget: () => 0 });
  }

  #compare(index: number, reading: PageReading | undefined, picture: Buffer | undefined): Promise<StepCompared> {
    const { archive } = this;
    const { isNewBuild, isUncompared, played } = this.#traffic;
    const { answered, unmatched } = this.#traffic.closeStep();
    const found = this.#found.splice(0);
    if (isNewBuild) found.push(...untestedCode(archive, answered, played, this.options), ...missingFiles(answered));
    const counted = new Set<Exchange>();
    const digested = answered.flatMap(({ sent, exchange, answer, isRepeat, isUnmatched }) => {
      if (answer?.from !== 'capsule' || exchange?.step === undefined || isUncompared(exchange) || isRepeat) return [];
      // A request too many has been named as that, and borrowed its answer.
      if (isUnmatched && (counted.has(exchange) || exchange.step < index)) return [];
      counted.add(exchange);
      return [{ sent, exchange }];
    });
    const seen = { reading, answered: digested, unmatched, sent: this.#sent.splice(0), found };
    return compareStep(archive, index, seen, { picture, isNewBuild, isUncompared });
  }

  /** Whether the capture saw no change since the step before, as after an assertion. A caller's own page may change unseen. */
  #repeatsLastStep(index: number): boolean {
    const [before, now] = [index - 1, index].map((each) => this.archive.manifest.steps[each]?.observables);
    const isSame =
      before?.screenshotHash === now?.screenshotHash && before?.accessibilityHash === now?.accessibilityHash;
    return isSame && !this.controlled.tab.target.borrowed;
  }

  /** The next entry, as it applies to the build that runs. */
  #takeEntry(entry: Entry): Entry {
    this.#reading = undefined;
    let taken = entry;
    if (entry.kind === 'act') taken = withNewNames(entry, this.steps.at(-1)?.renamed ?? []);
    if (entry.kind === 'socket') {
      const socket = `${entry.tab} ${entry.frame} ${entry.event.channel ?? entry.socket}`;
      if (this.options.frontEnd?.namesOldBuild(entry.event.data ?? '')) this.#muted.add(socket);
      if (this.#muted.has(socket)) taken = { kind: 'tick', at: entry.at };
    }
    this.#log[this.#next++] = taken;
    return taken;
  }

  #follows(feature: 'popups' | 'downloads'): boolean {
    return !this.controlled.tab.target.borrowed && Boolean(this.archive.manifest.features?.includes(feature));
  }

  #hasResume(): boolean {
    for (let index = this.#next; index < this.#log.length; index++) {
      const kind = this.#log[index]?.kind;
      if (kind === 'resume' || kind === 'act' || kind === 'step') return kind === 'resume';
    }
    return false;
  }

  #lose(error: unknown): undefined {
    this.#isLost = true;
    this.#found.push({ type: 'cdp_session_lost', details: messageOf(error) });
  }

  async #quiet(draw = false): Promise<void> {
    await this.controlled.quiet(draw);
    for (let round = 0; round < MAX_STRAY_ROUNDS && (await this.#traffic.endStrays()); round++)
      await this.controlled.quiet();
  }

  async #runUntil(kind: Entry['kind']): Promise<void> {
    const { controlled } = this;
    for (let next = this.#log[this.#next]; next && next.kind !== kind; next = this.#log[this.#next]) {
      if (this.#isLost || this.#isFinished) return;
      const entry = this.#takeEntry(next);
      await controlled.advance(entry.at);
      if (entry.kind === 'act') await this.#perform(entry);
      if (entry.kind === 'response') await this.#traffic.deliver(entry.request);
      if (entry.kind === 'chunk')
        await this.#traffic.deliverChunk(entry.request, { bytes: entry.bytes, end: entry.end });
      if (entry.kind === 'socket')
        await controlled.deliver({ tab: entry.tab, frame: entry.frame }, entry.socket, entry.event);
      if (entry.kind === 'close') await this.#closePopup(entry.tab);
      if (entry.kind === 'answer') await this.#answerDialog(entry);
      // Moving the clock has brought quiet already.
      const isIdle = (entry.kind === 'tick' || entry.kind === 'resume') && !(await this.#traffic.endStrays());
      if (!isIdle) await this.#quiet(entry.kind === 'act' || entry.kind === 'answer');
    }
  }

  async #closePopup(place: number): Promise<void> {
    const popup = place ? this.controlled.tabs.turnAt(place)?.tab : undefined;
    if (popup) await this.controlled.session.closeTab(popup);
  }

  async #answerDialog({ accept, text }: Entry & { kind: 'answer' }): Promise<void> {
    if (this.options.leavesDialogs) await this.#answeredOutside();
    const tab = this.controlled.tabs.dialog;
    if (!tab) return;
    await tab.cdp.send('Page.handleJavaScriptDialog', { accept, promptText: text }).catch(ignoreGone);
    tab.dialog = undefined;
  }

  async #inputOf(act: ActEntry): Promise<ActEntry['input']> {
    const input = replayedInput(act, this.archive.manifest);
    if (this.options.isGuest && JSON.stringify(input).includes('{{secret:'))
      throw new TabwrightError('BLOCKED', "A capsule cannot ask for the session's secrets.");
    const files = act.action === upload.name && { paths: await this.#uploads.write(act.uploads ?? []) };
    return { ...input, ...files, timeout: ACTION_MS };
  }

  async #answeredOutside(): Promise<void> {
    const { tab, session } = this.controlled;
    const budgetMs = this.options.stepBudgetMs ?? STEP_BUDGET_MS;
    await poll(
      async () => tab.dialog,
      (open) => !open,
      budgetMs,
      session.closed,
    );
  }

  async #perform(act: ActEntry): Promise<void> {
    const { controlled, options } = this;
    if (act.seed !== undefined) await controlled.reseed(act.seed);
    if (act.outside && options.onOutside && !(await options.onOutside(act))) return;
    let error: TabwrightError | undefined;
    try {
      if (!(await controlled.tabs.select(act.tab))) throw new TabwrightError('NOT_FOUND', 'Its popup is not open.');
      const input = await this.#inputOf(act);
      await this.#runner.run(controlled.session, act.action, input, { firstMatch: act.firstMatch }, 1);
    } catch (caught) {
      if (act.tab && hasCode(caught, 'NO_TAB')) return;
      if (hasCode(caught, 'CRASHED', 'NO_TAB', 'NO_SESSION')) throw caught;
      // How the caller's own navigation ended is not logged. The page that it left is compared at the step.
      if (act.outside && hasCode(caught, 'NAVIGATION_FAILED')) return;
      error = toTabwrightError(caught);
    }
    // Whether an action outlasts the popup that it closes is a matter of real time.
    if (Boolean(error) === Boolean(act.failed) || (act.tab && !error && act.failed === 'NO_TAB')) return;
    const outcome = (code: string | undefined): string => (code ? `fails with ${code}` : 'succeeds');
    const details = `${describeAct(act)}${error ? `: ${error.reason}` : ' worked, and had failed in the capture.'}`;
    this.#found.push({ type: 'action_failed', expected: outcome(act.failed), actual: outcome(error?.code), details });
  }
}
