/** What becomes of a command that was under way when Chrome detached the debugger. Nothing may happen twice. */

import { Refusal } from '../refusal.js';
import type { Params } from '../tunnel/command-filter.js';

/** These take effect as they arrive, and their answers say nothing that a look at the page does not. */
const DELIVERED =
  /^Input\.(dispatch|insert|ime)|^Page\.(navigate|reload|handleJavaScriptDialog)|^DOM\.setFileInputFiles|terminateExecution/;
const SCRIPT = /^Runtime\.(evaluate|callFunctionOn)$/;
const RESULTS_KEPT = 32;

/** Makes a function call safe to send again: the second time, it gives the first one's result. */
export function runningOnce({ functionDeclaration, arguments: given = [], ...rest }: Params): Params {
  return {
    ...rest,
    arguments: [{ value: crypto.randomUUID() }, ...(given as unknown[])],
    functionDeclaration: `function (id, ...args) {
      const results = (globalThis.tabwrightResults ??= new Map());
      if (!results.has(id)) results.set(id, (${functionDeclaration}\n).apply(this, args));
      if (results.size > ${RESULTS_KEPT}) results.delete(results.keys().next().value);
      return results.get(id);
    }`,
  };
}

/** @param isOurs whether a script runs in the agent's own world, where each is safe to repeat */
export function afterDetach(method: string, isOurs: boolean): 'done' | 'repeat' | Refusal {
  if (DELIVERED.test(method)) return 'done';
  if (!SCRIPT.test(method) || isOurs) return 'repeat';
  return new Refusal(
    'UNCERTAIN',
    "Another extension's frame made Chrome detach the debugger while the script ran, and its result is lost.",
    'The script was not repeated, and the tab is still open. Take a snapshot to see what it did.',
  );
}
