import * as z from 'zod';
import { cookies as pageCookies } from '../../actions/extras/cookies.js';
import { networkRequests } from '../../actions/logs.js';
import { checkReadable } from '../../actions/translation.js';
import { readTitle, relayAction } from './dialect.js';

export const cookie = relayAction({
  name: 'cookie',
  description: "Get, set or delete the current page's cookies.",
  manual: {
    about: "`get` gives `cookies` and the named one's `value` or `null`. `set` makes a session cookie on `/`.",
    cookieAction: 'What to do',
    cookieName: 'Without it, `get` gives all',
    cookieValue: 'For `set`',
  },
  input: z
    .object({
      cookieAction: z.enum(['get', 'set', 'delete']),
      cookieName: z.string().min(1).max(4096).optional(),
      cookieValue: z.string().max(4096).optional(),
    })
    .refine(({ cookieAction, cookieName }) => cookieAction === 'get' || cookieName, 'cookieName is required')
    .refine(
      ({ cookieAction, cookieValue }) => cookieAction !== 'set' || cookieValue !== undefined,
      'set needs cookieValue',
    ),
  async run(context, { cookieAction, cookieName, cookieValue }) {
    context.journalAs({ cookieAction, cookieName });
    const change = { get: {}, set: { value: cookieValue }, delete: { clear: true } }[cookieAction];
    const { data } = await context.run(pageCookies, { name: cookieName, reveal: true, ...change });
    await readTitle(context);
    if (cookieAction !== 'get') return {};
    const cookies = data.cookies.map(({ sameSite: _, ...cookie }) => cookie);
    return { cookies, ...(cookieName && { value: cookies[0]?.value ?? null }) };
  },
});

const monitor = (): { monitoring: boolean; requests: unknown[] } => ({ monitoring: false, requests: [] });

export const network = relayAction({
  name: 'network',
  description: "Start or stop noting the agent's tabs' requests, or get those noted.",
  manual: {
    about: 'Gives `monitoring`, and `requests` from `start` to `stop`: the newest 500, without headers or bodies.',
    networkAction: 'What to do',
  },
  input: z.object({ networkAction: z.enum(['start', 'stop', 'get']) }),
  effect: 'read',
  async run(context, { networkAction }) {
    const { session } = context;
    const state = session.state(monitor);
    await session.connect();
    if (session.tabs.length) await checkReadable(await context.turn());
    const clear = networkAction === 'start';
    const { data } = await context.run(networkRequests, { clear });
    if (clear) state.requests = [];
    else if (state.monitoring) state.requests = data.requests;
    if (networkAction !== 'get') state.monitoring = clear;
    return { ...state };
  },
});
