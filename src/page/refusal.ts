import type { ErrorCode } from '../protocol/error-codes.js';

/** An expected failure, which Node turns into a coded error. */
export class Refusal extends Error {
  constructor(
    readonly code: ErrorCode,
    reason: string,
    readonly hint?: string,
  ) {
    super(reason);
  }
}

export function unlessRefused<Value>(attempt: () => Value): Value | undefined {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
