import type { ActionContext } from '../../actions/action.js';
import { matchesPattern } from '../../actions/page-conditions.js';
import { wait } from '../../actions/wait.js';
import { poll } from '../../async/waiting.js';
import type { OpenRequest } from '../../browser/network/network.js';
import { hasReached, waitForNetworkIdle } from '../../browser/settling/load-state.js';
import { beginTracking, settle } from '../../browser/settling/settle.js';
import { messageOf, TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import { ask, perform } from './calls.js';
import { clickEffect } from './effects.js';
import type { Parsed } from './inputs.js';
import { snap } from './snap.js';
import type { PageResults } from './types.js';

const WAIT_MS = 10_000;
const DOWNLOAD_MS = 30_000;
const LONGEST_MS = 300_000;

function waitBudget({ timeoutMs = WAIT_MS }: ActionContext): number {
  if (timeoutMs > LONGEST_MS) throw new TabwrightError('BAD_INPUT', `A wait's timeout is ${LONGEST_MS} ms at most.`);
  return timeoutMs;
}

export async function appearance(context: ActionContext, kind: 'selector' | 'text', value: string): Promise<string> {
  const subject = kind === 'text' ? { text: value } : { selector: `css=${value}` };
  await perform(context, wait, { ...subject, timeout: waitBudget(context) });
  return `The ${kind} ${quote(value)} is there`;
}

function isStream({ status, resourceType }: OpenRequest): boolean {
  return Boolean(status) && !['xhr', 'script', 'stylesheet'].includes(resourceType);
}

/** Idle is loaded, settled, and with every request answered. Settling stands in for the usual half second of quiet. */
export function idleness(context: ActionContext): Promise<string> {
  const ms = waitBudget(context);
  return ask({ ...context, waitMs: ms }, async (turn) => {
    const busyWith = async (): Promise<string | undefined> => {
      beginTracking(turn);
      const { pending } = await settle(turn, { frame: true });
      if (!(await hasReached(turn, 'load'))) return 'loading';
      return pending[0] ?? waitForNetworkIdle(turn, { ms: 0, since: -Infinity, ignores: isStream });
    };
    const busy = await poll(busyWith, (work) => !work, ms, turn.signal);
    if (busy) throw new TabwrightError('TIMEOUT', `The page was still busy after ${ms} ms: ${quote(busy)}.`);
    return 'The page is idle';
  });
}

function urlTest(wanted: Parsed<'waitForURL'>['url']): (url: string) => boolean {
  if (typeof wanted === 'string') return (url) => url === (URL.parse(wanted)?.href ?? wanted);
  try {
    const pattern = new RegExp(wanted.source, wanted.flags);
    return (url) => matchesPattern(pattern, url);
  } catch (error) {
    throw new TabwrightError('BAD_INPUT', `The pattern cannot be used: ${messageOf(error)}.`);
  }
}

export async function waitForURL(context: ActionContext, input: Parsed<'waitForURL'>): Promise<string> {
  const ms = waitBudget(context);
  const isWanted = urlTest(input.url);
  const turn = await context.turn();
  let match = '';
  const hasMatched = (): boolean => {
    if (!match && isWanted(turn.tab.url)) match = turn.tab.url;
    return match !== '';
  };
  if (await turn.until(hasMatched, ms)) return match;
  throw new TabwrightError('TIMEOUT', `The URL was still ${quote(turn.tab.url)} after ${ms} ms.`);
}

export async function download(context: ActionContext, input: Parsed<'download'>): Promise<PageResults['download']> {
  const { session, timeoutMs: ms = DOWNLOAD_MS } = context;
  const turn = await context.turn();
  // The end of an earlier download would be taken for this one's.
  if (!(await turn.until(() => !session.downloading, ms)))
    throw new TabwrightError(
      'TIMEOUT',
      `An earlier download was still running after ${ms} ms, so nothing was clicked.`,
    );
  const { seq } = session.journal;
  const { note } = await clickEffect(context, input);
  await turn.until(() => session.journal.since(seq, 'download').length > 0, ms);
  const [file] = session.journal.since(seq, 'download');
  if (!file)
    throw new TabwrightError(
      'TIMEOUT',
      `${note}, but no download ${session.downloading ? 'ended' : 'began'} in ${ms} ms.`,
    );
  if (!file.path && !file.isInBrowser)
    throw new TabwrightError('NAVIGATION_FAILED', `${note}, but the download of ${quote(file.name)} failed.`);
  return { ...(await snap(context, [note])), name: file.name, path: file.path };
}
