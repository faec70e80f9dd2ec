import { abortable } from '../async/waiting.js';
import { type ActionClock, REAL_TIME } from '../browser/clock-driver.js';
import { noteRefs } from '../browser/reading/locate.js';
import { SETTLE_CAP_MS } from '../browser/settling/settle.js';
import type { Tab } from '../browser/tab.js';
import { recoverHungTab, TabCall } from '../browser/tab-call.js';
import { TabwrightError, toTabwrightError } from '../errors.js';
import type { ActionFacts, CallRecord } from '../protocol/journal.js';
import { charsWithin, estimateTokens, FULL_VIEW_CHARS, shorten } from '../protocol/text.js';
import type { Action, ActionContext, Image, Reply, RunOptions, Verdict } from './action.js';
import { screenshotAfter } from './action-screenshots.js';
import { noteRunning } from './person/call-log.js';
import { takeReturnNote } from './person/control-notes.js';
import { adviceWith } from './registry.js';
import { selectorsIn } from './selector-fields.js';
import { errorText } from './wording/error-text.js';
import { prepareNotes, takeNotes } from './wording/notes.js';
import { tabLine } from './wording/tab-line.js';

const ELEMENT_WAIT_MS = 10_000;
const REPLY_BUDGET = 2900;
const JOURNALED_CHARS = 16_000;

export interface Call extends RunOptions, Pick<ActionContext, 'session' | 'timeoutMs' | 'run' | 'actions'> {
  action: Action;
  input: Record<string, unknown>;
  /** How many actions are running this one. */
  depth: number;
  stop: AbortController;
}

/** A call that has been admitted and whose turn has come: act, word the reply, journal. */
export class RunningCall {
  readonly turns: TabCall[] = [];
  readonly #startedAt = performance.now();
  readonly #since: number;
  readonly #waitMs: number;
  readonly #images: Image[] = [];
  #journaledInput: Call['input'];
  #clock = REAL_TIME;
  #deadline: NodeJS.Timeout | undefined;
  #screenshotPath: string | undefined;
  #verdict: Verdict | undefined;
  #exportAs: ActionFacts['exportAs'];

  constructor(private readonly call: Call) {
    this.#since = call.session.journal.seq;
    this.#waitMs = call.timeoutMs ?? Math.min(ELEMENT_WAIT_MS, call.session.config.timeoutMs);
    this.#journaledInput = call.input;
  }

  async perform(): Promise<Reply> {
    const { session, action, input, onProgress } = this.call;
    const end = noteRunning(session, action.name, targetOf([], { selector: input.selector }));
    try {
      const data = await this.#act();
      return await this.#reply(data);
    } catch (caught) {
      throw await this.#failure(toTabwrightError(caught));
    } finally {
      clearTimeout(this.#deadline);
      if (session.onProgress === onProgress) session.onProgress = undefined;
      end();
    }
  }

  #act(): Promise<unknown> {
    const { session, action, input, stop, onProgress } = this.call;
    stop.signal.throwIfAborted();
    if (typeof input.url === 'string') session.redactor.addAddress(input.url, 'input');
    if (onProgress) session.onProgress = onProgress;
    const work = (clock: ActionClock): Promise<unknown> => {
      this.#clock = clock;
      return abortable(action.run(this.#context(), input), stop.signal);
    };
    const driven = { action: action.name, leftOut: whyLeftOut(action), record: () => this.#record() };
    return session.clockDriver?.act(driven, work) ?? work(REAL_TIME);
  }

  #context(): ActionContext {
    const { session, timeoutMs, run, actions, stop, firstMatch, isDataOnly, onProgress } = this.call;
    return {
      session,
      timeoutMs,
      run,
      actions,
      waitMs: this.#waitMs,
      signal: stop.signal,
      first: firstMatch,
      isDataOnly,
      turn: (tab) => this.#turn(tab),
      attach: (image) => void this.#images.push(image),
      progress: (...progress) => onProgress?.(...progress),
      journalAs: (input) => {
        this.#journaledInput = input;
      },
      exportAs: (action, input) => {
        this.#exportAs = { action, input };
      },
    };
  }

  async #turn(tab: Tab | undefined): Promise<TabCall> {
    const { session, action, input, stop } = this.call;
    const { replay } = action;
    const turn = new TabCall(session, tab ?? (await session.currentTab()), stop.signal, this.#clock);
    if (action.timing !== 'open') this.#limit(turn);
    if ('checks' in replay) turn.checks = replay.checks?.(input);
    this.turns.push(turn);
    if (session.locating && (replay.as === 'check' || replay.as === 'wait'))
      await noteRefs(turn, [...selectorsIn(action, input).values()]);
    return turn;
  }

  /** The time counts from the first use of a tab, so that a browser's start or download is not held against a call. */
  #limit(turn: TabCall): void {
    const { session, action, stop, timeoutMs = session.config.timeoutMs } = this.call;
    const ms = action.timing === 'waits' ? Math.max(timeoutMs, this.#waitMs + SETTLE_CAP_MS + 1000) : timeoutMs;
    this.#deadline ??= setTimeout(() => stop.abort(timedOut(ms, this.turns)), ms);
    turn.endsAt = (this.turns[0] ?? turn).startedAt + ms;
  }

  async #reply(data: unknown): Promise<Reply> {
    const { session, action, input, depth, actionNames, isBrief } = this.call;
    const { redactor } = session;
    const images = this.#images;
    const shot = await screenshotAfter(session, action);
    this.#screenshotPath = shot.path ?? (action.replay.as === 'steps' ? undefined : images[0]?.path);
    this.#verdict = action.verdict === 'none' ? undefined : redactor.data(action.verdict.of(data));
    if (!action.quiet) await prepareNotes(session);
    const notes = action.quiet ? [] : takeNotes(session, { names: actionNames, isBrief });
    const body = redactor.text(action.render(data, notes));
    const text = [
      action.unbounded?.(input) ? shorten(body, FULL_VIEW_CHARS) : withinBudget(body, notes),
      ...notes,
      ...(depth === 0 ? tabLine(session, action, this.turns, data) : []),
      ...(shot.note ? [shot.note] : []),
      ...this.#returnNote(),
    ].join('\n');
    this.#journal(text);
    return { data: redactor.data(data), text: redactor.text(text), images, verdict: this.#verdict };
  }

  async #failure({ code, reason, hint }: TabwrightError): Promise<TabwrightError> {
    const { session, action, stop, actionNames } = this.call;
    const { redactor } = session;
    const advice = [...(hint ? [redactor.text(adviceWith(actionNames, hint))] : []), ...this.#returnNote()];
    const error = new TabwrightError(code, withinBudget(redactor.text(reason), []), advice.join('\n') || undefined);
    const tab = this.turns.at(-1)?.tab;
    const isStuck = stop.signal.aborted && (code === 'TIMEOUT' || tab?.frames.main.navigation);
    if (tab && isStuck && session.control.isAgents) await recoverHungTab(tab);
    this.#journal(errorText(action.name, error), error);
    return error;
  }

  #returnNote(): string[] {
    const { session, depth, stop } = this.call;
    return depth === 0 && !stop.signal.aborted ? takeReturnNote(session) : [];
  }

  #record(): CallRecord {
    const { session, action, timeoutMs, firstMatch } = this.call;
    const locators = session.locating
      ? Object.fromEntries(this.turns.flatMap((turn) => [...turn.locators]))
      : undefined;
    return { action: action.name, input: this.#journaledInput, timeoutMs, firstMatch, locators };
  }

  #readings(): ActionFacts['readings'] {
    const read = new Map(this.turns.flatMap(({ readings }) => [...readings]));
    const places = [...selectorsIn(this.call.action, this.call.input)].flatMap(([place, selector]) =>
      read.has(selector) ? [[place, read.get(selector)]] : [],
    );
    return places.length ? Object.fromEntries(places) : undefined;
  }

  #journal(reply: string, error?: TabwrightError): void {
    const { session, depth } = this.call;
    session.journal.add({
      kind: 'action',
      ...this.#record(),
      passed: this.#verdict?.pass,
      acted: this.turns.some(({ acted }) => acted),
      readings: session.locating ? this.#readings() : undefined,
      exportAs: this.#exportAs,
      depth,
      durationMs: Math.round(performance.now() - this.#startedAt),
      since: this.#since,
      target: targetOf(this.turns, this.#journaledInput),
      reply: shorten(reply, JOURNALED_CHARS),
      tokens: Math.ceil(estimateTokens(reply)),
      ...(this.#screenshotPath && { screenshotPath: this.#screenshotPath }),
      ...(error && { error: error.code }),
    });
  }
}

function whyLeftOut({ replay }: Action): string | undefined {
  return replay.as === 'input' && typeof replay.capsule === 'object' ? replay.capsule.none : undefined;
}

function targetOf(turns: TabCall[], { selector, url }: Record<string, unknown>): string | undefined {
  return [turns[0]?.target, selector, url].find((each) => typeof each === 'string');
}

function timedOut(ms: number, turns: TabCall[]): TabwrightError {
  const turn = turns.at(-1);
  const cause = turn?.tab.frames.main.navigation ? 'The page did not load' : 'The page did not answer';
  const hint = turn?.acted
    ? 'The action was sent and its outcome is uncertain: take a snapshot before repeating it.'
    : 'Try again, or give a longer timeout.';
  return new TabwrightError('TIMEOUT', `${cause} within ${ms} ms.`, hint);
}

function withinBudget(text: string, notes: string[]): string {
  const chars = charsWithin(`${notes.join('\n')}${text}`, REPLY_BUDGET) - notes.join('\n').length;
  return chars >= text.length
    ? text
    : `${shorten(text, chars)}\n(Cut: ${text.length - chars} more characters. Ask for less at a time.)`;
}
