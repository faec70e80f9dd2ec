/** What the relay's actions share: their names, the page's fields in each result, and their text form. */
import type * as z from 'zod';
import { type Action, type ActionContext, defineAction, TRANSLATION } from '../../actions/action.js';
import { fromChild } from '../../browser/reading/snapshots.js';
import type { Session } from '../../browser/session.js';
import type { Tab } from '../../browser/tab.js';
import { hasCode } from '../../errors.js';

type Fields = Record<string, unknown>;

type Defaulted = 'effect' | 'render';
type Declaration<Input extends z.ZodObject> = Omit<Action<Input, Fields>, Defaulted | keyof typeof TRANSLATION> &
  Partial<Pick<Action<Input, Fields>, Defaulted>>;

const TITLE_PATIENCE_MS = 1000;

export function tabNumber(tab: Tab): number {
  return tab.target.number ?? Number(tab.id.slice(1));
}

export function currentOf(session: Session): Tab | undefined {
  return session.active ?? session.tabs.at(-1);
}

/** Any answer from a page brings its title. One that cannot be asked keeps the title that it last gave. */
export async function readTitle(context: ActionContext, tab = currentOf(context.session)): Promise<void> {
  if (!tab) return;
  const turn = await context.turn(tab);
  await fromChild(turn.call(tab.frames.main, 'pixelRatio'), TITLE_PATIENCE_MS).catch((error) => {
    if (!hasCode(error, 'SENSITIVE_PAGE', 'SITE_NOT_GRANTED', 'DIALOG_OPEN', 'NO_TAB', 'CRASHED')) throw error;
  });
}

const ACTION_NAMES = {
  browser_click: 'the click action',
  browser_dialog: 'the dialog action',
  browser_navigate: 'the navigate action',
  browser_select_option: 'the select action',
  browser_type: 'the type action',
  browser_upload: 'the upload action',
};

/** Runs one of the browser's actions within the caller's timeout, and gives its account of what happened. */
export async function perform(context: ActionContext, action: string, input: object = {}): Promise<{ report: string }> {
  const { text } = await context.run(action, { timeout: context.timeoutMs, ...input });
  return { report: text };
}

function pageFields(session: Session, since: number): Fields {
  const tab = currentOf(session);
  const opened = session.journal.since(since, 'tab').filter(({ change }) => change === 'popup');
  const popups = session.tabs.filter(({ id }) => opened.some((entry) => entry.tab === id)).map(tabNumber);
  return {
    pageTitle: tab?.title ?? '',
    pageUrl: tab?.url ?? '',
    tabId: tab ? tabNumber(tab) : null,
    ...(tab?.dialog && { dialog: tab.dialog }),
    ...(popups.length > 0 && { popups }),
  };
}

/** A picture travels as an image, and a report reads better as lines than as a JSON string. */
function asText({ screenshot: _, report, ...fields }: Fields): string {
  return [JSON.stringify(fields), ...(report ? [report] : [])].join('\n');
}

export function relayAction<Input extends z.ZodObject>({ name, run, ...declared }: Declaration<Input>): Action {
  return defineAction({
    ...TRANSLATION,
    effect: 'act',
    actionNames: ACTION_NAMES,
    render: asText,
    unbounded: () => true,
    ...declared,
    name: `browserhand_${name}`,
    async run(context, input): Promise<Fields> {
      const { session } = context;
      const { seq } = session.journal;
      const fields = await run(context, input);
      return { ...pageFields(session, seq), ...fields };
    },
  });
}
