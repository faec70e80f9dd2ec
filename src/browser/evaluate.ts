import type { Protocol } from 'devtools-protocol';
import { TabwrightError } from '../errors.js';
import { shorten } from '../protocol/text.js';
import { ignoreGone } from './cdp.js';
import { describeException } from './console.js';
import type { Turn } from './turn.js';

/** Runs in the page, so it may use nothing from around it. A function is called and a promise awaited. */
async function toData(this: unknown): Promise<unknown> {
  const convert = (value: unknown, parents: unknown[]): unknown => {
    if (typeof value === 'bigint' || typeof value === 'symbol' || typeof value === 'function') return String(value);
    if (typeof value !== 'object' || value === null) return value;
    if (parents.includes(value) || parents.length > 30) return '[Circular]';
    const inner = (each: unknown): unknown => convert(each, [...parents, value]);
    const object = value as Record<string | symbol, unknown>;
    if (object.window === value) return '[Window]';
    if (typeof object.nodeType === 'number' && 'ownerDocument' in value)
      return `<${String(object.nodeName).toLowerCase()}>`;
    if (value instanceof Error || value instanceof RegExp) return String(value);
    if (!Array.isArray(value) && typeof object.toJSON === 'function') return object.toJSON();
    if (typeof object[Symbol.iterator] === 'function') return [...(value as Iterable<unknown>)].map(inner);
    const data: Record<string, unknown> = {};
    for (const key in object)
      if (object[key] !== undefined && typeof object[key] !== 'function') data[key] = inner(object[key]);
    return data;
  };
  return convert(await (typeof this === 'function' ? this() : this), []);
}

/** Runs an expression, statements (with `return`, or giving their last value) or a function in the page's own world. */
export async function evaluate(turn: Turn, script: string): Promise<unknown> {
  const objectGroup = 'evaluate';
  const forms = [`(${script.replace(/(?<![\s;])[\s;]+$/, '')}\n)`, `{${script}\n}`, `(async () => {${script}\n})()`];
  let response: Protocol.Runtime.EvaluateResponse | undefined;
  // A script may await a timer or a response.
  const awaited = <Value>(sent: Promise<Value>): Promise<Value> => {
    const settled = Promise.allSettled([sent]);
    return turn.clock.whileClockRuns(() => settled).then(() => sent);
  };
  // The extension refuses a script until it has heard of the page's context, which a tab's set-up asks for.
  await turn.guard(turn.tab.ready);
  turn.acted = true;
  for (const expression of forms) {
    response = await awaited(
      turn.send('Runtime.evaluate', { expression, objectGroup, replMode: true, userGesture: true }),
    );
    if (!isParseFailure(response)) break;
  }
  const objectId = response?.result.objectId;
  if (objectId && !response?.exceptionDetails) {
    const functionDeclaration = String(toData);
    response = await awaited(
      turn.send('Runtime.callFunctionOn', {
        objectId,
        functionDeclaration,
        awaitPromise: true,
        returnByValue: true,
        userGesture: true,
      }),
    );
  }
  if (objectId) turn.tab.cdp.send('Runtime.releaseObjectGroup', { objectGroup }).catch(ignoreGone);
  if (!response?.exceptionDetails) return response?.result.unserializableValue ?? response?.result.value;
  const cause = describeException(response.exceptionDetails).split(/\n\s+at /)[0] ?? '';
  throw new TabwrightError('SCRIPT_ERROR', `The script threw ${JSON.stringify(shorten(cause, 500))}.`);
}

/** A script that failed to parse has run nothing, so another form of it is safe to try. */
function isParseFailure({ exceptionDetails }: Protocol.Runtime.EvaluateResponse): boolean {
  const { className, description = '' } = exceptionDetails?.exception ?? {};
  return className === 'SyntaxError' && !/\n\s+at /.test(description);
}
