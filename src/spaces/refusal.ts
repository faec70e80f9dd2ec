import { Declined } from '../browser/transport.js';
import type { SpaceStatus, StopReason } from '../protocol/spaces.js';

/** A refusal made on the agent's side, in the same form as the extension's. */
export function refusal(reason: StopReason, message: string, hint?: string): Declined {
  return new Declined(message, { code: 'SPACE_STOPPED', reason, hint });
}

/** Undefined for a space that is running. */
export function notRunning({ state, pauseReason }: SpaceStatus, hint?: string): Declined | undefined {
  if (state === 'running') return undefined;
  return refusal(
    state,
    `The space is not running: its state is ${state}${pauseReason ? ` (${pauseReason})` : ''}.`,
    hint,
  );
}

export function stopReasonOf(error: unknown): StopReason | undefined {
  return error instanceof Declined ? error.stopReason : undefined;
}
