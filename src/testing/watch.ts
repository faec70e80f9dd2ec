import { setMaxListeners } from 'node:events';
import * as z from 'zod';
import { defineAction, NOT_REPLAYED } from '../actions/action.js';
import { urlMatches } from '../actions/wait.js';
import type { Session } from '../browser/session.js';
import type { Tab } from '../browser/tab.js';
import { TabwrightError } from '../errors.js';
import type { JournalEntry } from '../protocol/journal.js';
import { MUTATIONS_KEPT } from '../protocol/page.js';
import { estimateTokens, quote, shorten, VIEW_BUDGET } from '../protocol/text.js';

const SHOWN_OF_EACH_TYPE = 50;

const EventType = z.enum([
  'dom:mutation',
  'network:request',
  'network:response',
  'console:error',
  'console:warn',
  'navigation',
  'dialog',
]);

interface Seen {
  type: z.output<typeof EventType>;
  detail: string;
}

interface Watch {
  events: Seen[];
  dropped: number;
  stop: AbortController;
}

const watching = (): { now?: Watch | undefined } => ({});

function seenIn(entry: JournalEntry, urlPattern: string): Seen | undefined {
  switch (entry.kind) {
    case 'request':
    case 'response': {
      if (!urlMatches(entry.url, urlPattern)) return undefined;
      const outcome = entry.kind === 'response' ? ` -> ${entry.failure ?? entry.status}` : '';
      return { type: `network:${entry.kind}`, detail: `${entry.method} ${shorten(entry.url, 200)}${outcome}` };
    }
    case 'console':
      if (entry.level !== 'error' && entry.level !== 'warning') return undefined;
      return { type: entry.level === 'error' ? 'console:error' : 'console:warn', detail: quote(entry.text) };
    case 'exception':
      return { type: 'console:error', detail: quote(entry.message) };
    case 'navigation':
      return { type: 'navigation', detail: shorten(entry.url, 200) };
    case 'dialog':
      return { type: 'dialog', detail: `${entry.type} ${quote(entry.message)}` };
    default:
      return undefined;
  }
}

function endWatch(session: Session): Watch | undefined {
  const state = session.state(watching);
  const watch = state.now;
  state.now = undefined;
  watch?.stop.abort();
  return watch;
}

export const watchEvents = defineAction({
  name: 'test_watch_events',
  description: 'Collect events until test_stop_watch.',
  manual: {
    about: 'A watch replaces the last one.',
    events: '[What to collect](scenarios.md#watching-events)',
    urlPattern: 'A substring or a glob that filters the network events',
    maxEvents: 'How many to keep, of which 500 at most are mutations (default: 1000)',
  },
  input: z.strictObject({
    events: z.array(EventType).min(1),
    urlPattern: z.string().optional(),
    maxEvents: z.int().min(1).max(100_000).optional(),
  }),
  effect: 'read',
  ...NOT_REPLAYED,
  async run(context, { events, urlPattern = '', maxEvents = 1000 }) {
    const { session } = context;
    endWatch(session);
    const watch: Watch = { events: [], dropped: 0, stop: new AbortController() };
    const { signal } = watch.stop;
    // Each tab listens.
    setMaxListeners(0, signal);
    session.state(watching).now = watch;
    const keep = (seen: Seen | undefined): void => {
      if (!seen || !events.includes(seen.type)) return;
      if (watch.events.length < maxEvents) watch.events.push(seen);
      else watch.dropped++;
    };
    signal.addEventListener(
      'abort',
      session.journal.subscribe((entry) => keep(seenIn(entry, urlPattern))),
    );
    if (!events.includes('dom:mutation')) return { events };

    let mutations = 0;
    const bind = (tab: Tab): Promise<void> =>
      tab.watchMutations((detail) => {
        if (++mutations <= MUTATIONS_KEPT) keep({ type: 'dom:mutation', detail: quote(session.redactor.text(detail)) });
      }, signal);
    signal.addEventListener(
      'abort',
      session.journal.subscribe((entry) => {
        if (entry.kind !== 'tab' || (entry.change !== 'opened' && entry.change !== 'popup')) return;
        const tab = session.tabs.find(({ id }) => id === entry.tab);
        if (tab) void bind(tab);
      }),
    );
    for (const tab of session.tabs.filter(({ state }) => state === 'open')) {
      const turn = await context.turn(tab);
      await turn.guard(bind(tab));
      await turn.call(tab.frames.main, 'feedMutations');
    }
    return { events };
  },
  render: ({ events }) => `Watching: ${events.join(', ')}`,
});

function groupLines(events: Seen[], type: Seen['type'], shown: number): string[] {
  const group = events.filter((event) => event.type === type);
  const more = group.length > shown ? [`  (and ${group.length - shown} more)`] : [];
  return [`${type} (${group.length})`, ...group.slice(0, shown).map(({ detail }) => `  ${detail}`), ...more];
}

export const stopWatch = defineAction({
  name: 'test_stop_watch',
  description: 'Stop watching and list the events.',
  manual: { about: 'It lists up to 50 of each type.' },
  input: z.strictObject({}),
  effect: 'read',
  ...NOT_REPLAYED,
  async run({ session }) {
    const watch = endWatch(session);
    if (!watch) throw new TabwrightError('BAD_INPUT', 'Nothing is being watched.', 'Call test_watch_events first.');
    return { events: watch.events, dropped: watch.dropped };
  },
  render({ events, dropped }) {
    const types = [...new Set(events.map(({ type }) => type))];
    const head = `Captured ${events.length} events.${dropped ? ` ${dropped} more came after maxEvents.` : ''}`;
    for (let shown = SHOWN_OF_EACH_TYPE; ; shown--) {
      const text = [head, ...types.flatMap((type) => groupLines(events, type, shown))].join('\n');
      if (shown === 1 || estimateTokens(text) <= VIEW_BUDGET) return text;
    }
  },
});
