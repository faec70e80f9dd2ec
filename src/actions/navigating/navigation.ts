import * as z from 'zod';
import { type Arrival, goTo, goToEntry, historyOf, isWaitingToResubmit, reloadPage } from '../../browser/navigation.js';
import { LOAD_STATES } from '../../browser/settling/load-state.js';
import type { Tab } from '../../browser/tab.js';
import { recoverHungTab } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import { type Action, type ActionContext, defineAction } from '../action.js';
import { isPagePath, servedAddress } from '../conditions/local-page.js';
import { addressWithSecrets } from '../fields/secrets.js';
import { addressCode, args, literal, type PlaywrightCode } from '../playwright.js';
import { arrival, changeLines } from '../wording/report.js';
import { refuseIfPosted, resubmit } from './resubmit.js';

const waitUntil = z.enum(LOAD_STATES).optional().meta({ unlisted: true });

/** The current tab if it can still be used, else a new one in its place. */
export async function usableTab({ session }: ActionContext): Promise<Tab> {
  const tab = session.active;
  if (tab && (await recoverHungTab(tab)) && tab.state === 'open') return tab;
  const fresh = await session.openTab();
  if (tab) await session.closeTab(tab);
  return fresh;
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
      if (!input.resubmit && !entry.isCurrentDocument) refuseIfPosted(entry);
      return goToEntry(turn, entry).catch(async (error) => {
        if (!input.resubmit || !isWaitingToResubmit(turn)) throw error;
        const again = await context.turn();
        await historyOf(again);
        return reloadPage(again);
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
      refuseIfPosted(entries[currentIndex]);
    }
    return reloadPage(turn, input.waitUntil);
  },
  render: renderArrival('Navigated to'),
});
