import * as z from 'zod';
import type { RequestFacts } from '../protocol/journal.js';
import { estimateTokens, shorten, VIEW_BUDGET } from '../protocol/text.js';
import { defineAction, NOT_REPLAYED } from './action.js';
import { consoleReport } from './debug/console-report.js';
import { type RequestReport, renderRequest, reportRequest, requestLine } from './debug/request-report.js';

/** Clearing a log moves a mark; the journal itself is never rewritten. */
export const clearedUpTo = (): { console: number; network: number; socketsAt: number } => ({
  console: 0,
  network: 0,
  socketsAt: 0,
});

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
    const since = cleared.console;
    if (clear) cleared.console = session.journal.seq;
    return { messages: await consoleReport(session, since, type) };
  },
  render({ messages }) {
    const lines = messages.map(({ at, type, text, stack = [], isExpanded }) => {
      const line = shorten(text, isExpanded ? 1500 : 500).replace(/\s*[\n\r\u2028\u2029]\s*/g, '\\n');
      const head = `[${new Date(at).toISOString().slice(11, 23)}] [${type.toUpperCase()}] ${line}`;
      return [head, ...stack].join('\n  at ');
    });
    const caveat = messages.some(({ isExpanded }) => isExpanded) ? '\n(Nested values are as they are now.)' : '';
    return newest('Console Messages', lines) + caveat;
  },
});

export const networkRequests = defineAction({
  name: 'browser_network_requests',
  description: 'Requests made; id gives one in full.',
  manual: {
    id: 'Such as `r12`: its headers, bodies, timing and the line that sent it',
    cursor: 'With `id`: go on from an earlier reply',
    method: 'Only requests with this method',
    urlPattern: 'Only URLs that contain this',
    clear: 'Then empty the whole log',
  },
  input: z.strictObject({
    id: z
      .string()
      .trim()
      .regex(/^\[?r?\d{1,9}\]?$/, 'expected an id such as r12')
      .optional(),
    cursor: z.string().regex(/^\d+$/, 'expected the cursor of an earlier reply').optional().meta({ unlisted: true }),
    method: z.string().optional(),
    urlPattern: z.string().optional(),
    clear: z.boolean().optional(),
  }),
  effect: 'read',
  ...NOT_REPLAYED,
  quiet: true,
  async run(
    { session },
    { id, cursor, method, urlPattern = '', clear },
  ): Promise<{ requests: RequestFacts[]; request?: RequestReport }> {
    if (id)
      return { requests: [], request: await reportRequest(session, `r${id.replace(/\D/g, '')}`, Number(cursor ?? 0)) };
    const cleared = session.state(clearedUpTo);
    const open = session.tabs.flatMap((tab) => [...tab.network.open.values()]);
    const sockets = session.tabs
      .flatMap((tab) => tab.network.details.sockets())
      .filter(({ at }) => at > cleared.socketsAt)
      .map(({ facts }) => session.redactor.stored(facts));
    const requests = [...session.journal.since(cleared.network, 'response'), ...open, ...sockets]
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
    if (clear) Object.assign(cleared, { network: session.journal.seq, socketsAt: Date.now() });
    return { requests };
  },
  render: ({ requests, request }) =>
    request ? renderRequest(request) : newest('Network Requests', requests.map(requestLine)),
});
