import * as z from 'zod';
import { poll } from '../../async/waiting.js';
import { hasWindow, showHelpWindow } from '../../browser/person/help-window.js';
import { showWaitingTab } from '../../browser/person/waiting-tab.js';
import { TabwrightError, toTabwrightError } from '../../errors.js';
import { durationText } from '../../protocol/saved-work/report.js';
import { MAX_HELP_CHARS } from '../../protocol/viewer.js';
import { type ActionContext, defineAction } from '../action.js';
import { literal } from '../playwright.js';
import { snapshot } from '../reading.js';

const WAIT_MS = 300_000;
/** How long a person's browser may take to load the viewer, before its address goes to the agent instead. */
const OPENING_MS = 15_000;
/** Some MCP clients wait for as long as they hear of progress. */
const PROGRESS_MS = 10_000;

type Answer =
  | { outcome: 'given-back'; page: string }
  | { outcome: 'time-up' | 'still-in-control'; waitedMs: number; viewerUrl?: string | undefined }
  | { outcome: 'not-shown'; viewerUrl: string };

interface Reached {
  viewerUrl?: string | undefined;
  /** Set if the person has no way to learn of a viewer that was only just started. */
  isUnknown?: boolean;
}

async function reachViewer({ session, signal }: ActionContext, waitMs: number): Promise<Reached> {
  if (!session.viewer)
    throw new TabwrightError('BLOCKED', 'No person can be asked here.', 'Show the browser, or use tabwright serve.');
  const { url, isNew, open } = await session.viewer();
  const isSeen = async (): Promise<boolean> => session.control.isWatched || session.control.isAgents;
  if (!open || (await isSeen())) return { viewerUrl: url };
  const isOpening = await open();
  if (!isNew) return { viewerUrl: url };
  const hasCome = isOpening && (await poll(isSeen, Boolean, Math.min(OPENING_MS, waitMs), signal));
  return { viewerUrl: url, isUnknown: !hasCome };
}

/** Resolves when the agent has control again or the time is up. */
async function waitForReturn(context: ActionContext, endsAt: number, line: string): Promise<void> {
  const { session, signal } = context;
  while (!session.control.isAgents && performance.now() < endsAt) {
    context.progress(line);
    await session.changes.until(
      () => session.control.isAgents,
      Math.min(PROGRESS_MS, endsAt - performance.now()),
      signal,
    );
  }
}

/** Gives undefined once the person has given control back. */
async function handOver(context: ActionContext, message: string): Promise<Answer | undefined> {
  const { session, signal, timeoutMs: waitedMs = WAIT_MS } = context;
  const { control } = session;
  const isHeld = !control.isAgents;
  const usesWindow = !isHeld && (await hasWindow(session, await session.currentTab()));
  signal.throwIfAborted();
  const endsAt = performance.now() + waitedMs;
  const windowShown = new AbortController();
  // Once a viewer has taken control, only that viewer can give it back.
  const unwatch = session.changes.watch(() => control.token && windowShown.abort());
  let isLeftOnShow = false;
  if (!isHeld) showWaitingTab(session);
  control.ask(message);
  try {
    const inViewer = usesWindow || isHeld ? {} : await reachViewer(context, waitedMs);
    const { viewerUrl, isUnknown }: Reached = inViewer;
    isLeftOnShow = isUnknown === true;
    if (viewerUrl && isUnknown) return { outcome: 'not-shown', viewerUrl };
    const stop = new AbortController();
    if (usesWindow && session.active) {
      showHelpWindow(session, session.active, message, windowShown.signal).then(
        () => windowShown.signal.aborted || control.giveBack(),
        (error) => windowShown.signal.aborted || stop.abort(error),
      );
    }
    const line = viewerUrl ? `Waiting for a person at ${viewerUrl}` : 'Waiting for a person';
    await waitForReturn({ ...context, signal: AbortSignal.any([signal, stop.signal]) }, endsAt, line);
    if (control.isAgents) return undefined;
    return { outcome: control.token ? 'still-in-control' : 'time-up', waitedMs, viewerUrl };
  } finally {
    unwatch();
    windowShown.abort();
    control.stopWaiting();
    if (!isLeftOnShow && !control.token) control.withdrawRequest();
  }
}

/** The person may have left no page that the agent can read, and has helped all the same. */
async function pageNow(context: ActionContext): Promise<string> {
  try {
    return (await context.run(snapshot, {})).text;
  } catch (error) {
    context.signal.throwIfAborted();
    return `The page cannot be shown: ${toTabwrightError(error).message}`;
  }
}

function render(answer: Answer): string {
  switch (answer.outcome) {
    case 'given-back':
      return answer.page;
    case 'not-shown':
      return `Nobody has seen the request yet. Give the person this address, then call again to wait: ${answer.viewerUrl}`;
    case 'still-in-control':
      return `After ${durationText(answer.waitedMs)} the person still has control. Call again to go on waiting.`;
    case 'time-up': {
      const where = answer.viewerUrl ? ` The person's way in is ${answer.viewerUrl}` : '';
      return `Nobody gave control back within ${durationText(answer.waitedMs)}. You have it again; the page may have changed.${where}`;
    }
  }
}

export const askPerson = defineAction({
  name: 'browser_ask_person',
  description: 'Hand the page to a person, e.g. to sign in, and wait.',
  manual: {
    about:
      'It [shows the message](../guides/server.md#when-the-agent-asks-for-help), and returns the page once they give it back. ' +
      '`timeout` is 5 minutes by default. Without an answer it fails as a check does.',
    message: `What they should do, in up to ${MAX_HELP_CHARS} characters`,
  },
  input: z.strictObject({ message: z.string().trim().min(1).max(MAX_HELP_CHARS) }),
  effect: 'act',
  verdict: { of: ({ outcome }: Answer) => ({ pass: outcome === 'given-back' }) },
  selectors: [],
  replay: {
    as: 'input',
    capsule: { none: "A person's help is not replayed." },
    title: () => 'Ask a person for help',
    playwright: ({ message }) => [
      `test.info().annotations.push({ type: "a person must", description: ${literal(message)} });`,
      'await page.pause();',
    ],
  },
  timing: 'open',
  handsOver: true,
  quiet: true,
  async run(context, { message }): Promise<Answer> {
    const { control, clockDriver } = context.session;
    if (clockDriver)
      throw new TabwrightError('BLOCKED', 'A person cannot help while a capsule is captured or replayed.');
    // They may have finished between a call that gave up waiting and this one.
    const unanswered = control.takeAnswer() ? undefined : await handOver(context, message);
    return unanswered ?? { outcome: 'given-back', page: await pageNow(context) };
  },
  render,
});
