import type { Protocol } from 'devtools-protocol';
import { TabwrightError } from '../errors.js';
import { shorten } from '../protocol/text.js';
import { type CdpSession, ignoreGone } from './cdp.js';
import { describeException } from './console.js';
import { PageObjects } from './debug/page-objects.js';
import type { Frame } from './frames.js';
import type { TabCall } from './tab-call.js';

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

const objectGroup = 'evaluate';

type Evaluated = Protocol.Runtime.EvaluateResponse;

/** A script may await a timer or a response. */
function awaited<Value>(turn: TabCall, sent: Promise<Value>): Promise<Value> {
  const settled = Promise.allSettled([sent]);
  return turn.clock.whileClockRuns(() => settled).then(() => sent);
}

export function asOperand(script: string): string {
  return `(${script.replace(/(?<![\s;])[\s;]+$/, '')}\n)`;
}

/** Runs an expression, statements (with `return`, or giving their last value) or a function in the page's own world. */
export async function evaluate(turn: TabCall, script: string): Promise<unknown> {
  const run = (expression: string): Promise<Evaluated> =>
    awaited(turn, turn.send('Runtime.evaluate', { expression, objectGroup, replMode: true, userGesture: true }));
  // The extension refuses a script until it has heard of the page's context, which a tab's set-up asks for.
  await turn.guard(turn.tab.ready);
  turn.acted = true;
  let response = await run(asOperand(script));
  for (const form of [`{${script}\n}`, `(async () => {${script}\n})()`])
    if (isParseFailure(response)) response = await run(form);
  return resultOf(turn, turn.tab.cdp, response);
}

/** Calls a function, in the page's own world, with the element that was picked last in a frame. */
export async function evaluateOnTarget(turn: TabCall, frame: Frame, script: string): Promise<unknown> {
  const refusal = JSON.stringify('With a selector, the script must be a function, such as (element) => element.id');
  const call = `(given, element) => { if (typeof given !== 'function') throw ${refusal}; return given(element); }`;
  const functionDeclaration = `function () { return (${call})(${asOperand(script)}, this); }`;
  const objects = new PageObjects(turn, frame);
  try {
    const params = { objectId: await objects.targetInPage(), functionDeclaration, objectGroup, userGesture: true };
    turn.acted = true;
    return await resultOf(
      turn,
      frame.cdp,
      await awaited(turn, turn.sendTo(frame.cdp, 'Runtime.callFunctionOn', params)),
    );
  } finally {
    objects.release();
  }
}

async function resultOf(turn: TabCall, cdp: CdpSession, evaluated: Evaluated): Promise<unknown> {
  let response = evaluated;
  const { objectId } = response.result;
  if (objectId && !response.exceptionDetails) {
    const params = { objectId, functionDeclaration: String(toData), awaitPromise: true, returnByValue: true };
    response = await awaited(turn, turn.sendTo(cdp, 'Runtime.callFunctionOn', { ...params, userGesture: true }));
  }
  if (objectId) cdp.send('Runtime.releaseObjectGroup', { objectGroup }).catch(ignoreGone);
  if (!response.exceptionDetails) return response.result.unserializableValue ?? response.result.value;
  const cause = describeException(response.exceptionDetails).split(/\n\s+at /)[0] ?? '';
  throw new TabwrightError('SCRIPT_ERROR', `The script threw ${JSON.stringify(shorten(cause, 500))}.`);
}

/** A script that failed to parse has run nothing, so another form of it is safe to try. */
function isParseFailure({ exceptionDetails }: Protocol.Runtime.EvaluateResponse): boolean {
  const { className, description = '' } = exceptionDetails?.exception ?? {};
  return className === 'SyntaxError' && !/\n\s+at /.test(description);
}
