import * as z from 'zod';
import { NO_CREDENTIALS } from '../../browser/network/http-auth.js';
import { LOAD_STATES, type LoadState } from '../../browser/settling/load-state.js';
import { beginTracking, isInterruption, type Outcome, settle, unseen } from '../../browser/settling/settle.js';
import { certificateRemedy } from '../../browser/sources/certificates.js';
import type { Tab } from '../../browser/tab.js';
import { recoverHungTab, type TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import { type Action, type ActionContext, defineAction } from '../action.js';
import { isPagePath, servedAddress } from '../conditions/local-page.js';
import { addressWithSecrets } from '../fields/secrets.js';
import { addressCode, args, literal, type PlaywrightCode } from '../playwright.js';
import { arrival, changeLines } from '../wording/report.js';
import { challengeAdvice } from './http-credentials.js';
import { historyOf, refuseIfPosted, resubmit } from './resubmit.js';

export interface Arrival extends Outcome {
  /** False if the page stayed, because a dialog asks first or the address was a download. */
  arrived: boolean;
}

const waitUntil = z.enum(LOAD_STATES).optional().meta({ unlisted: true });

/** The current tab if it can still be used, else a new one in its place. */
export async function usableTab({ session }: ActionContext): Promise<Tab> {
  const tab = session.active;
  if (tab && (await recoverHungTab(tab)) && tab.state === 'open') return tab;
  const fresh = await session.openTab();
  if (tab) await session.closeTab(tab);
  return fresh;
}

/** Starts a navigation and follows it to its end. `start` resolves to the browser's error, if there was one. */
async function travel(turn: TabCall, start: () => Promise<string | undefined>, until?: LoadState): Promise<Arrival> {
  const { session, tab } = turn;
  const before = tab.document;
  if (tab.dialog) await turn.guard(Promise.resolve());
  beginTracking(turn);
  let failure: string | undefined;
  try {
    failure = await start();
    if (failure === 'net::ERR_HTTP_RESPONSE_CODE_FAILURE') failure = undefined;
    if (failure) await turn.arrived(tab.frames.main);
  } catch (error) {
    if (!isInterruption(error)) throw error;
    return { ...unseen(turn), arrived: tab.document !== before };
  }
  const blocked = session.journal.since(turn.seq, 'blocked').at(-1);
  if (failure && blocked) throw new TabwrightError('BLOCKED', `The address redirects, and ${blocked.reason}`);
  if (failure && failure !== 'download') {
    const hint =
      failure === 'net::ERR_ABORTED'
        ? 'The server sent no content, or the load was cut short. Try once more.'
        : 'Check the address, and that its server is running.';
    const asked = session.journal.since(turn.seq, 'request').findLast((each) => each.resourceType === 'document');
    const origin = failure === NO_CREDENTIALS && URL.parse(asked?.url ?? '')?.origin;
    if (origin)
      throw new TabwrightError('NAVIGATION_FAILED', challengeAdvice(origin, session.gate.auth.credentials.has(origin)));
    throw new TabwrightError('NAVIGATION_FAILED', `${failure}.`, certificateRemedy(failure, asked?.url) ?? hint);
  }
  if (failure) tab.openings++;
  const outcome = await settle(turn, failure ? {} : { view: 'default', until });
  return { ...outcome, arrived: !failure && tab.dialog?.type !== 'beforeunload' };
}

export function goTo(turn: TabCall, url: string, until?: LoadState): Promise<Arrival> {
  return travel(
    turn,
    async () => {
      const { errorText, isDownload } = await turn.send('Page.navigate', { url });
      return isDownload ? 'download' : errorText;
    },
    until,
  );
}

/** Checks an address against the policy and the rate limit. */
export function admit({ session }: ActionContext, address: string): string {
  const url = session.policy.openable(addressWithSecrets(session, address));
  session.navigations.take();
  return url;
}

/** Playwright opens a static page straight from the disk. */
export function openedCode(url: string, code: PlaywrightCode): string {
  if (!isPagePath(url)) return addressCode(url, code);
  return `new URL(${literal(url)}, (await import("node:url")).pathToFileURL("./")).href`;
}

function renderArrival(verb: string): (result: Arrival) => string {
  return (result) =>
    [...(result.arrived ? arrival(result, verb) : [`Still on: ${result.url}`]), ...changeLines(result)].join('\n');
}

export const navigate = defineAction({
  name: 'browser_navigate',
  description: 'Open a URL or an HTML file. Returns the page with refs.',
  manual: {
    about: 'A 404 page opens, and its status is named.',
    url: 'The address, or the [path of a static page](../guides/debugging.md#static-pages)',
  },
  input: z.strictObject({ url: z.string().min(1).max(100_000), waitUntil }),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright: ({ url, waitUntil }, code) =>
      `await page.goto(${args(openedCode(url, code), code.options({ waitUntil }))});`,
  },
  async run(context, input) {
    const url = admit(context, await servedAddress(context, input));
    return goTo(await context.turn(await usableTab(context)), url, input.waitUntil);
  },
  render: renderArrival('Navigated to'),
});

/** For commands that answer before the navigation that they start is announced. */
function travelBy(turn: TabCall, command: () => Promise<unknown>, until?: LoadState): Promise<Arrival> {
  const { journal } = turn.session;
  return travel(
    turn,
    async () => {
      await command();
      await turn.until(
        () => turn.tab.frames.main.navigation === 'started' || journal.since(turn.seq, 'navigation').length > 0,
        2000,
      );
      await turn.arrived(turn.tab.frames.main);
      const documents = journal.since(turn.seq, 'response').filter(({ resourceType }) => resourceType === 'document');
      return documents.findLast(({ url }) => url === turn.tab.url)?.failure;
    },
    until,
  );
}

function historyAction(direction: 'back' | 'forward'): Action<z.ZodObject, Arrival> {
  return defineAction({
    name: `browser_go_${direction}`,
    description: `Go ${direction}.`,
    input: z.strictObject({ resubmit }),
    effect: 'act',
    verdict: 'none',
    selectors: [],
    replay: {
      as: 'input',
      capsule: 'logged',
      playwright: (_, code) => `await page.${direction === 'back' ? 'goBack' : 'goForward'}(${code.options()});`,
    },
    async run(context, input) {
      const turn = await context.turn();
      const { currentIndex, entries } = await historyOf(turn);
      const index = currentIndex + (direction === 'back' ? -1 : 1);
      const entry = entries[index];
      // Every tab starts on a blank page, which the agent never asked for.
      if (!entry || (index === 0 && entry.url === 'about:blank')) {
        throw new TabwrightError(
          'NAVIGATION_FAILED',
          `There is no page to go ${direction} to.`,
          'Navigate to a URL instead.',
        );
      }
      context.session.policy.openable(entry.url);
      if (!input.resubmit && !turn.tab.posted.isCurrentDocument(entry)) refuseIfPosted(turn, entry);
      const go = travelBy(turn, () => turn.send('Page.navigateToHistoryEntry', { entryId: entry.id }));
      return go.catch(async (error) => {
        // The browser shows a form's answer only from its cache, and otherwise waits for a reload.
        const last = context.session.journal.since(turn.seq, 'response').findLast(({ method }) => method === 'POST');
        if (!input.resubmit || last?.failure !== 'net::ERR_CACHE_MISS') throw error;
        const again = await context.turn();
        await historyOf(again);
        return travelBy(again, () => again.send('Page.reload'));
      });
    },
    render: renderArrival(`Navigated ${direction} to`),
  });
}

export const goBack = historyAction('back');
export const goForward = historyAction('forward');

export const reload = defineAction({
  name: 'browser_reload',
  description: 'Reload the page.',
  input: z.strictObject({ waitUntil, resubmit }),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright: ({ waitUntil }, code) => `await page.reload(${code.options({ waitUntil })});`,
  },
  async run(context, input) {
    const turn = await context.turn();
    if (!input.resubmit) {
      const { currentIndex, entries } = await historyOf(turn);
      refuseIfPosted(turn, entries[currentIndex]);
    }
    return travelBy(turn, () => turn.send('Page.reload'), input.waitUntil);
  },
  render: renderArrival('Navigated to'),
});
