import * as z from 'zod';
import { goTo } from '../../browser/navigation.js';
import type { Session } from '../../browser/session.js';
import { settle } from '../../browser/settling/settle.js';
import type { Tab } from '../../browser/tab.js';
import { hasCode, TabwrightError } from '../../errors.js';
import { quote, shorten } from '../../protocol/text.js';
import { defineAction, NOT_REPLAYED } from '../action.js';
import { servedAddress } from '../conditions/local-page.js';
import type { PlaywrightCode, Support } from '../playwright.js';
import { changeLines, titleLine } from '../wording/report.js';
import { admit, openedCode } from './navigation.js';

async function tabNamed(session: Session, id: string): Promise<Tab> {
  const tab = await session.tabById(id.trim());
  if (tab) return tab;
  const open = session.tabs.map((each) => each.id).join(', ') || 'none';
  throw new TabwrightError('NO_TAB', `Tab not found: ${quote(id, 40)}.`, `Open tabs: ${open}.`);
}

const TABS: Support = { setUp: ['const tabs = [page];', 'context.on("page", (opened) => tabs.push(opened));'] };

function tabCode(id: string, code: PlaywrightCode): string {
  code.needs(TABS);
  return `tabs[${Number(id.trim().slice(1)) - 1}]`;
}

export const tabNew = defineAction({
  name: 'browser_tab_new',
  description: 'Open a tab and switch to it.',
  manual: { url: 'A page to open in it' },
  input: z.strictObject({ url: z.string().optional() }),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'input',
    capsule: 'observed',
    playwright: ({ url }, code) => [
      'page = await context.newPage();',
      ...(url ? [`await page.goto(${openedCode(url, code)});`] : []),
    ],
  },
  async run(context, input) {
    const { session } = context;
    const url = input.url && admit(context, await servedAddress(context, { url: input.url }));
    const turn = await context.turn(await session.openTab());
    try {
      return { tabId: turn.tab.id, ...(url ? await goTo(turn, url) : await settle(turn)) };
    } catch (error) {
      // A sensitive page is closed to the agent, but the person may need it.
      if (!hasCode(error, 'SENSITIVE_PAGE')) await session.closeTab(turn.tab);
      throw error;
    }
  },
  render: (tab) => [`New tab opened: ${tab.tabId} - ${tab.url}`, titleLine(tab.title), ...changeLines(tab)].join('\n'),
});

export const tabList = defineAction({
  name: 'browser_tab_list',
  description: 'List tabs, oldest first.',
  input: z.strictObject({}),
  effect: 'read',
  ...NOT_REPLAYED,
  quiet: true,
  async run({ session }) {
    const others = [...(await session.otherTabs())].map(([id, { url, title }]) => ({
      id,
      url,
      title,
      active: false,
      persons: true,
    }));
    const own = session.tabs.map((tab) => ({
      id: tab.id,
      url: tab.url,
      title: tab.title,
      active: tab === session.active,
      ...(tab.target.isPersons && { persons: true }),
    }));
    return { tabs: [...others, ...own].sort((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1))) };
  },
  render: ({ tabs }) =>
    tabs
      .map(({ id, url, title, active, persons }) =>
        [id, shorten(url, 200), title && quote(title, 80), persons && "(the person's)", active && '(current)']
          .filter(Boolean)
          .join(' '),
      )
      .join('\n') || 'No tab is open.',
});

export const tabSelect = defineAction({
  name: 'browser_tab_select',
  description: 'Switch to a tab.',
  manual: { about: 'A popup is named in a reply, but not switched to.', tabId: 'From `browser_tab_list`' },
  input: z.strictObject({ tabId: z.string() }),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'input',
    capsule: 'observed',
    playwright: ({ tabId }, code) => [
      `await expect.poll(() => ${tabCode(tabId, code)}).toBeTruthy();`,
      `page = ${tabCode(tabId, code)};`,
    ],
  },
  async run(context, { tabId }) {
    const tab = await tabNamed(context.session, tabId);
    const turn = await context.turn(tab);
    await context.session.select(tab);
    return { tabId: tab.id, ...(await settle(turn, { view: 'default' })) };
  },
  render: (tab) => [`Switched to tab: ${tab.tabId} - ${tab.url}`, titleLine(tab.title), ...changeLines(tab)].join('\n'),
});

export const close = defineAction({
  name: 'browser_close',
  description: 'Close a tab (default: the current one).',
  manual: { about: 'The browser closes with the last tab.', tabId: 'From `browser_tab_list`' },
  input: z.strictObject({ tabId: z.string().optional() }),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'input',
    capsule: 'observed',
    playwright: ({ tabId }, code) => [
      `await ${tabId ? tabCode(tabId, code) : 'page'}.close();`,
      'if (page.isClosed()) page = context.pages().at(-1) ?? (await context.newPage());',
    ],
  },
  quiet: true,
  async run({ session, turn, signal }, { tabId }) {
    const tab = tabId === undefined ? await session.currentTab() : await tabNamed(session, tabId);
    // This starts the call's clock, in case the browser does not answer.
    await turn(tab);
    await session.closeTab(tab);
    if (!session.tabs.length && !signal.aborted) await session.release();
    return { closed: tab.id, current: session.active?.id };
  },
  render: ({ current }) => (current ? `Tab closed. The current tab is ${current}.` : 'Tab closed.'),
});
