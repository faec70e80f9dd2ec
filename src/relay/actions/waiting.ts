import * as z from 'zod';
import { pause } from '../../async/waiting.js';
import { isInterruption } from '../../browser/settling/settle.js';
import { currentOf, perform, readTitle, relayAction } from './dialect.js';

const WAITFOR_MS = 10_000;

export const wait = relayAction({
  name: 'wait',
  description: 'Wait some seconds (1).',
  manual: { seconds: 'Up to an hour' },
  input: z.object({ seconds: z.number().min(0).max(3600).default(1) }),
  effect: 'read',
  timing: 'open',
  async run(context, { seconds }) {
    const { session, signal } = context;
    await session.connect();
    const ms = seconds * 1000;
    const turn = currentOf(session) && (await context.turn());
    // Waiting through the tab too makes a lost browser end the wait at once.
    const watching = turn?.until(() => false, ms).catch((error) => isInterruption(error) || Promise.reject(error));
    await Promise.all([pause(ms, signal), watching]);
    await readTitle(context);
    return {};
  },
});

export const waitFor = relayAction({
  name: 'waitfor',
  description: 'Wait until a CSS selector matches something visible.',
  manual: {
    about: 'Gives `found: true`, or fails at the timeout.',
    selector: 'CSS',
    timeout: 'In milliseconds, up to an hour (default: 10000)',
  },
  input: z.object({
    selector: z.string().trim().min(1),
    timeout: z.number().optional().describe(`ms (${WAITFOR_MS})`),
  }),
  effect: 'read',
  async run(context, { selector }) {
    const timeout = context.timeoutMs ?? WAITFOR_MS;
    return { found: true, ...(await perform(context, 'browser_wait', { selector: `css=${selector}`, timeout })) };
  },
});
