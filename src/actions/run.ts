/** The one way in for every face. It validates a call, applies the policy and queues it; `RunningCall` does the rest. */

import { setMaxListeners } from 'node:events';
import type { Session } from '../browser/session.js';
import { TabwrightError } from '../errors.js';
import type { Action, Reply, RunOptions } from './action.js';
import { parseInput } from './input.js';
import { noteRefused } from './person/call-log.js';
import { personInControl } from './person/control-notes.js';
import { ActionRegistry } from './registry.js';
import { type Call, RunningCall } from './running-call.js';

const MAX_DEPTH = 6;

export class Runner {
  readonly actions: ActionRegistry;

  constructor(actions: Action[]) {
    this.actions = new ActionRegistry(actions);
  }

  async run(
    session: Session,
    named: Action | string,
    given: unknown,
    options: RunOptions = {},
    depth = 0,
  ): Promise<Reply> {
    let running: RunningCall | undefined;
    try {
      const call = this.#admit(session, named, given, options, depth);
      const { action } = call;
      const perform = (): Promise<Reply> => {
        running = new RunningCall(call);
        if (action.effect === 'act' && !action.handsOver) session.control.withdrawRequest();
        return running.perform();
      };
      return await inTurn(call, perform, () => personInControl(action, running?.turns));
    } catch (error) {
      if (!running) noteRefused(session, typeof named === 'string' ? named : named.name, error);
      throw error;
    }
  }

  #admit(session: Session, named: Action | string, given: unknown, options: RunOptions, depth: number): Call {
    const { actions } = this;
    const action = typeof named === 'string' ? actions.find(named) : named;
    if (!session.control.isAgents && !action.handsOver) throw personInControl();
    if (depth > MAX_DEPTH) throw new TabwrightError('LIMIT', `Actions nest ${MAX_DEPTH} deep at most.`);
    const parsed = parseInput(action, given);
    if (action.needs === 'scripts') session.policy.checkScripts();
    const stop = new AbortController();
    const actionNames = action.actionNames ?? options.actionNames;
    const inherited = { firstMatch: options.firstMatch, actionNames, signal: stop.signal };
    const run: Call['run'] = (inner, input, own) =>
      this.run(session, inner as Action, input, { ...inherited, ...own }, depth + 1) as never;
    return { ...options, ...parsed, session, action, actions, actionNames, depth, stop, run };
  }
}

/** Queues a call, and stops it if its caller cancels, its session closes or a person takes control. */
async function inTurn(call: Call, perform: () => Promise<Reply>, takenOver: () => TabwrightError): Promise<Reply> {
  const { session, action, depth, stop } = call;
  const taken = action.handsOver ? new AbortController().signal : session.control.taken;
  setMaxListeners(0, stop.signal, taken);
  const outer = [call.signal, session.closed, taken].filter((signal) => signal !== undefined);
  const cancel = (): void => {
    const reason = taken.aborted ? takenOver() : outer.find(({ aborted }) => aborted)?.reason;
    stop.abort(reason instanceof TabwrightError ? reason : new TabwrightError('CANCELLED', 'The call was cancelled.'));
  };
  for (const signal of outer) signal.addEventListener('abort', cancel);
  if (outer.some(({ aborted }) => aborted)) cancel();
  if (depth === 0) session.calls++;
  try {
    return await (depth > 0 || action.immediate ? perform() : session.enqueue(perform, stop.signal));
  } finally {
    if (depth === 0) session.calls--;
    for (const signal of outer) signal.removeEventListener('abort', cancel);
  }
}
