/** The one way in for every face: validate, policy, queue, act, journal. */

import { setMaxListeners } from 'node:events';
import { abortable } from '../async/waiting.js';
import { type ActionClock, REAL_TIME } from '../browser/clock-driver.js';
import { noteRefs } from '../browser/reading/locate.js';
import type { Session } from '../browser/session.js';
import { SETTLE_CAP_MS } from '../browser/settling/settle.js';
import { recoverHungTab, TabCall } from '../browser/tab-call.js';
import { TabwrightError, toTabwrightError } from '../errors.js';
import type { ActionFacts, CallRecord } from '../protocol/journal.js';
import { charsWithin, estimateTokens, FULL_VIEW_CHARS, shorten } from '../protocol/text.js';
import type { Action, ActionContext, Image, Reply, RunOptions, Verdict } from './action.js';
import { screenshotAfter } from './action-screenshots.js';
import { parseInput } from './input.js';
import { noteRefused, noteRunning } from './person/call-log.js';
import { personInControl, takeReturnNote } from './person/control-notes.js';
import { ActionRegistry, adviceWith } from './registry.js';
import { selectorsIn } from './selector-fields.js';
import { errorText } from './wording/error-text.js';
import { prepareNotes, takeNotes } from './wording/notes.js';
import { tabLine } from './wording/tab-line.js';

const ELEMENT_WAIT_MS = 10_000;
const REPLY_BUDGET = 2900;
const JOURNALED_CHARS = 16_000;
const MAX_DEPTH = 6;

interface Call extends RunOptions {
  session: Session;
  action: Action;
  input: Record<string, unknown>;
  timeoutMs: number | undefined;
  depth: number;
  turns: TabCall[];
}

export class Runner {
  readonly actions: ActionRegistry;

  constructor(actions: Action[]) {
    this.actions = new ActionRegistry(actions);
  }

  async run(
    session: Session,
    named: Action | string,
    given: unknown,
    options: RunOptions = {},
    depth = 0,
  ): Promise<Reply> {
    let hasBegun = false;
    const begin = (): void => {
      hasBegun = true;
    };
    try {
      const action = typeof named === 'string' ? this.actions.find(named) : named;
      return await this.#admit({ session, action, depth }, given, options, begin);
    } catch (error) {
      if (!hasBegun) noteRefused(session, typeof named === 'string' ? named : named.name, error);
      throw error;
    }
  }

  async #admit(
    { session, action, depth }: Pick<Call, 'session' | 'action' | 'depth'>,
    given: unknown,
    options: RunOptions,
    begin: () => void,
  ): Promise<Reply> {
    if (!session.control.isAgents && !action.handsOver) throw personInControl();
    if (depth > MAX_DEPTH) throw new TabwrightError('LIMIT', `Actions nest ${MAX_DEPTH} deep at most.`);
    const parsed = parseInput(action, given);
    if (action.needs === 'scripts') session.policy.checkScripts();

    const stop = new AbortController();
    const taken = action.handsOver ? new AbortController().signal : session.control.taken;
    let turns: TabCall[] | undefined;
    setMaxListeners(0, stop.signal, taken);
    const outer = [options.signal, session.closed, taken].filter((signal) => signal !== undefined);
    const cancel = (): void => {
      const reason = taken.aborted ? personInControl(action, turns) : outer.find(({ aborted }) => aborted)?.reason;
      stop.abort(
        reason instanceof TabwrightError ? reason : new TabwrightError('CANCELLED', 'The call was cancelled.'),
      );
    };
    for (const signal of outer) signal.addEventListener('abort', cancel);
    if (outer.some(({ aborted }) => aborted)) cancel();
    if (depth === 0) session.calls++;
    try {
      const work = (): Promise<Reply> => {
        begin();
        turns = [];
        if (action.effect === 'act' && !action.handsOver) session.control.withdrawRequest();
        const end = noteRunning(session, action.name, targetOf([], { selector: parsed.input.selector }));
        return this.#perform({ ...options, ...parsed, session, action, depth, turns }, stop).finally(end);
      };
      return await (depth > 0 || action.immediate ? work() : session.enqueue(work, stop.signal));
    } finally {
      if (depth === 0) session.calls--;
      for (const signal of outer) signal.removeEventListener('abort', cancel);
    }
  }

  async #perform(call: Call, stop: AbortController): Promise<Reply> {
    const { session, action, depth, turns } = call;
    const since = session.journal.seq;
    const startedAt = performance.now();
    const waitMs = call.timeoutMs ?? Math.min(ELEMENT_WAIT_MS, session.config.timeoutMs);
    const images: Image[] = [];
    let journaled = call.input;
    let clock = REAL_TIME;
    let screenshotPath: string | undefined;
    let verdict: Verdict | undefined;
    let exportAs: ActionFacts['exportAs'];

    // The clock starts with the first use of a tab, so that a browser's start or download is not held against it.
    const limit = call.timeoutMs ?? session.config.timeoutMs;
    const allowedMs = action.timing === 'waits' ? Math.max(limit, waitMs + SETTLE_CAP_MS + 1000) : limit;
    let timer: NodeJS.Timeout | undefined;
    const actionNames = action.actionNames ?? call.actionNames;
    const context: ActionContext = {
      session,
      waitMs,
      timeoutMs: call.timeoutMs,
      signal: stop.signal,
      first: call.firstMatch,
      turn: async (tab) => {
        const turn = new TabCall(session, tab ?? (await session.currentTab()), stop.signal, clock);
        if (action.timing !== 'open') timer ??= setTimeout(() => stop.abort(timedOut(allowedMs, turns)), allowedMs);
        if ('checks' in action.replay) turn.checks = action.replay.checks?.(call.input);
        if (timer) turn.endsAt = (turns[0] ?? turn).startedAt + allowedMs;
        turns.push(turn);
        if (session.locating && (action.replay.as === 'check' || action.replay.as === 'wait'))
          await noteRefs(turn, [...selectorsIn(action, call.input).values()]);
        return turn;
      },
      run: (inner, input, options) =>
        this.run(
          session,
          inner as Action,
          input,
          { firstMatch: call.firstMatch, actionNames, signal: stop.signal, ...options },
          depth + 1,
        ) as never,
      actions: this.actions,
      attach: (image) => void images.push(image),
      progress: (...progress) => call.onProgress?.(...progress),
      journalAs: (input) => {
        journaled = input;
      },
      exportAs: (other, input) => {
        exportAs = { action: other, input };
      },
    };
    const callRecord = (): CallRecord => ({
      action: action.name,
      input: journaled,
      timeoutMs: call.timeoutMs,
      firstMatch: call.firstMatch,
      locators: session.locating ? Object.fromEntries(turns.flatMap((turn) => [...turn.locators])) : undefined,
    });
    const work = (given: ActionClock): Promise<unknown> => {
      clock = given;
      return abortable(action.run(context, call.input), stop.signal);
    };
    const returnNote = (): string[] => (depth === 0 && !stop.signal.aborted ? takeReturnNote(session) : []);
    const record = (reply: string, error?: TabwrightError): void => {
      const durationMs = Math.round(performance.now() - startedAt);
      const entry = {
        ...callRecord(),
        passed: verdict?.pass,
        acted: turns.some(({ acted }) => acted),
        exportAs,
        depth,
        durationMs,
        since,
        target: targetOf(turns, journaled),
        reply: shorten(reply, JOURNALED_CHARS),
        tokens: Math.ceil(estimateTokens(reply)),
        ...(screenshotPath && { screenshotPath }),
      };
      session.journal.add({ kind: 'action', ...entry, ...(error && { error: error.code }) });
    };

    try {
      stop.signal.throwIfAborted();
      if (typeof call.input.url === 'string') session.redactor.addAddress(call.input.url, 'input');
      if (call.onProgress) session.onProgress = call.onProgress;
      const driven = { action: action.name, leftOut: whyLeftOut(action), record: callRecord };
      const data = await (session.clockDriver?.act(driven, work) ?? work(REAL_TIME));
      const shot = await screenshotAfter(session, action);
      screenshotPath = shot.path ?? (action.replay.as === 'steps' ? undefined : images[0]?.path);
      verdict = action.verdict === 'none' ? undefined : session.redactor.data(action.verdict.of(data));
      if (!action.quiet) await prepareNotes(session);
      const notes = action.quiet ? [] : takeNotes(session, actionNames);
      const body = session.redactor.text(action.render(data, notes));
      const text = [
        action.unbounded?.(call.input) ? shorten(body, FULL_VIEW_CHARS) : withinBudget(body, notes),
        ...notes,
        ...(depth === 0 ? tabLine(session, action, turns, data) : []),
        ...(shot.note ? [shot.note] : []),
        ...returnNote(),
      ].join('\n');
      record(text);
      return { data: session.redactor.data(data), text: session.redactor.text(text), images, verdict };
    } catch (caught) {
      const { code, reason, hint } = toTabwrightError(caught);
      const error = new TabwrightError(
        code,
        withinBudget(session.redactor.text(reason), []),
        [...(hint ? [session.redactor.text(adviceWith(actionNames, hint))] : []), ...returnNote()].join('\n') ||
          undefined,
      );
      const tab = turns.at(-1)?.tab;
      const isStuck = stop.signal.aborted && (code === 'TIMEOUT' || tab?.frames.main.navigation);
      if (tab && isStuck && session.control.isAgents) await recoverHungTab(tab);
      record(errorText(action.name, error), error);
      throw error;
    } finally {
      clearTimeout(timer);
      if (session.onProgress === call.onProgress) session.onProgress = undefined;
    }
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
