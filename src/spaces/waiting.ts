/** Waits that only read a space's state. They never resume it. */
import { pause, poll } from '../async/waiting.js';
import { TabwrightError } from '../errors.js';
import type { SpaceEvent, SpaceState, SpaceStatus } from '../protocol/spaces.js';
import type { Profile } from './profile.js';
import { notRunning, refusal } from './refusal.js';
import type { Request } from './requests.js';

const POPUP_INTERVAL_MS = 100;
const NOT_WORTH_WAITING: SpaceState[] = ['finished', 'stopped', 'expired', 'interrupted'];

async function until<Value>(
  look: () => Promise<Value | undefined>,
  missed: string,
  { timeout, interval }: { timeout: number; interval: number },
  signal: AbortSignal,
): Promise<Value> {
  const deadline = performance.now() + timeout;
  const rest = (): Promise<void> => pause(Math.min(interval, deadline - performance.now()), signal);
  const value = await poll(look, Boolean, timeout, signal, rest);
  if (value) return value;
  throw new TabwrightError('TIMEOUT', `${missed} within ${timeout} ms.`, 'Wait again.');
}

export function waitForControl(
  profile: Profile,
  { spaceId, ...pace }: Request<'wait-for-control'>,
  signal: AbortSignal,
): Promise<SpaceStatus> {
  const look = async (): Promise<SpaceStatus | undefined> => {
    const status = await profile.ask('status', { spaceId });
    if (NOT_WORTH_WAITING.includes(status.state)) throw notRunning(status);
    return status.state === 'running' ? status : undefined;
  };
  return until(look, 'The person did not give control back', pace, signal);
}

export function waitForPopup(
  profile: Profile,
  { spaceId, pageLabel, after, timeout }: Request<'wait-for-popup'>,
  signal: AbortSignal,
): Promise<SpaceEvent> {
  const look = async (): Promise<SpaceEvent | undefined> => {
    const status = await profile.ask('events', { spaceId, after });
    const opener = status.pages.find(({ label }) => label === pageLabel);
    const popup = opener && status.events.find((event) => event.type === 'popup' && event.openerTabId === opener.tabId);
    if (popup) return popup;
    if (NOT_WORTH_WAITING.includes(status.state)) throw notRunning(status);
    if (!opener) throw refusal('unknown-page', `The space has no page ${pageLabel}.`);
    return undefined;
  };
  return until(look, `The page ${pageLabel} opened no popup`, { timeout, interval: POPUP_INTERVAL_MS }, signal);
}
