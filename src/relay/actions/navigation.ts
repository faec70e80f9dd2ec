import * as z from 'zod';
import type { Action, ActionContext } from '../../actions/action.js';
import { resubmit } from '../../actions/navigating/resubmit.js';
import type { Session } from '../../browser/session.js';
import { TabwrightError } from '../../errors.js';
import { currentOf, perform, readTitle, relayAction, tabNumber } from './dialect.js';

const groupLabel = z.string().max(100).optional().describe("names the agent's tab group");

/** The label goes first, so that it is there while the page loads, and if the page is one that the agent may not read. */
async function labelTabs({ session }: ActionContext, label: string | undefined): Promise<void> {
  if (label) await (await session.connect()).label?.(label);
}

export const navigate = relayAction({
  name: 'navigate',
  description: 'Open a URL.',
  manual: { about: 'It opens a new tab if the agent has no current one.', url: 'The address' },
  input: z.object({ url: z.string().min(1), groupLabel }),
  async run(context, { url, groupLabel }) {
    await labelTabs(context, groupLabel);
    return perform(context, 'browser_navigate', { url });
  },
});

function move(name: string, description: string, action: string): Action {
  return relayAction({
    name,
    description,
    input: z.object({ resubmit }),
    run: (context, input) => perform(context, action, input),
  });
}

export const goBack = move('goback', 'Go back.', 'browser_go_back');
export const goForward = move('goforward', 'Go forward.', 'browser_go_forward');
export const refresh = move('refresh', 'Reload the page.', 'browser_reload');

function idOf({ tabs }: Session, number: number): string {
  const found = tabs.find((each) => tabNumber(each) === number);
  if (found) return found.id;
  const open = tabs.map(tabNumber).join(', ') || 'none';
  throw new TabwrightError('NO_TAB', `Tab not found: ${number}.`, `The agent's tabs: ${open}.`);
}

export const tab = relayAction({
  name: 'tab',
  description: "List, switch, close or create the agent's tabs.",
  manual: {
    about: "Gives `tabs`: `{tabId, url, title, active}` for the agent's tabs and shared ones.",
    tabAction: 'What to do',
    tabId: 'For `switch`, and for `close`, which defaults to the current tab',
    url: 'For `create`',
  },
  input: z
    .object({
      tabAction: z.enum(['list', 'switch', 'close', 'create']),
      tabId: z.int().optional(),
      url: z.string().optional(),
      groupLabel,
    })
    .refine(({ tabAction, tabId }) => tabAction !== 'switch' || tabId !== undefined, 'switch needs tabId'),
  async run(context, { tabAction, tabId, url, groupLabel }) {
    const { session } = context;
    await session.connect();
    await labelTabs(context, groupLabel);
    if (tabAction === 'create') await perform(context, 'browser_tab_new', { url });
    else if (tabAction !== 'list') {
      const action = tabAction === 'switch' ? 'browser_tab_select' : 'browser_close';
      await perform(context, action, { tabId: tabId === undefined ? undefined : idOf(session, tabId) });
    }
    await Promise.all(session.tabs.map((each) => readTitle(context, each)));
    const current = currentOf(session);
    return {
      tabs: session.tabs.map((each) => ({
        tabId: tabNumber(each),
        url: each.url,
        title: each.title,
        active: each === current,
      })),
    };
  },
});
