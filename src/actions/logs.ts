import * as z from 'zod';
import { estimateTokens, shorten, VIEW_BUDGET } from '../protocol/text.js';
import { defineAction, NOT_REPLAYED } from './action.js';

/** Clearing a log moves a mark; the journal itself is never rewritten. */
export const clearedUpTo = (): { console: number; network: number } => ({ console: 0, network: 0 });

/** The newest lines that fit, since those are what an agent is asking about. */
function newest(title: string, lines: string[]): string {
  let spent = 0;
  const cut = lines.findLastIndex((line) => {
    spent += estimateTokens(line) + 1;
    return spent > VIEW_BUDGET;
  });
  const older = cut < 0 ? [] : [`(${cut + 1} older left out; use a filter)`];
  return [`${title} (${lines.length})`, ...older, ...lines.slice(cut + 1)].join('\n');
}

export const consoleMessages = defineAction({
  name: 'browser_console_messages',
  description: 'Console messages and uncaught errors.',
  manual: { type: 'Only these', clear: 'Then empty the whole log' },
  input: z.strictObject({
    type: z.enum(['log', 'error', 'warning', 'info']).optional(),
    clear: z.boolean().optional(),
  }),
  effect: 'read',
  ...NOT_REPLAYED,
  quiet: true,
  async run({ session }, { type, clear }) {
    const cleared = session.state(clearedUpTo);
    const messages = session.journal
      .since(cleared.console, 'console', 'exception')
      .map(({ at, ...entry }) =>
        'level' in entry ? { at, type: entry.level, text: entry.text } : { at, type: 'error', text: entry.message },
      );
    if (clear) cleared.console = session.journal.seq;
    return { messages: messages.filter((message) => !type || message.type === type) };
  },
  render: ({ messages }) =>
    newest(
      'Console Messages',
      messages.map(({ at, type, text }) => {
        const line = shorten(text, 500).replace(/\s*[\n\r\u2028\u2029]\s*/g, '\\n');
        return `[${new Date(at).toISOString().slice(11, 23)}] [${type.toUpperCase()}] ${line}`;
      }),
    ),
});

export const networkRequests = defineAction({
  name: 'browser_network_requests',
  description: 'Requests made. urlPattern is a substring.',
  manual: {
    method: 'Only requests with this method',
    urlPattern: 'Only URLs that contain this',
    clear: 'Then empty the whole log',
  },
  input: z.strictObject({
    method: z.string().optional(),
    urlPattern: z.string().optional(),
    clear: z.boolean().optional(),
  }),
  effect: 'read',
  ...NOT_REPLAYED,
  quiet: true,
  async run({ session }, { method, urlPattern = '', clear }) {
    const cleared = session.state(clearedUpTo);
    const open = session.tabs.flatMap((tab) => [...tab.network.open.values()]);
    const requests = [...session.journal.since(cleared.network, 'response'), ...open]
      .filter((request) => request.url.includes(urlPattern) && (!method || request.method === method.toUpperCase()))
      .map(({ id, method, url, resourceType, status, statusText, failure, durationMs, isMocked }) => ({
        id,
        method,
        url,
        resourceType,
        status,
        statusText,
        failure,
        durationMs,
        isMocked,
      }));
    if (clear) cleared.network = session.journal.seq;
    return { requests };
  },
  render: ({ requests }) =>
    newest(
      'Network Requests',
      requests.map(({ id, method, url, status, statusText, failure, durationMs, resourceType, isMocked }) => {
        const outcome = failure ? `FAILED ${failure}` : status ? `${status} ${statusText}`.trim() : 'pending';
        return `${method} ${shorten(url, 300)} -> ${outcome}${isMocked ? ' (mocked)' : ''}${durationMs === undefined ? '' : ` ${durationMs}ms`} [${resourceType}] [${id}]`;
      }),
    ),
});
