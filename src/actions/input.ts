/** Reads an action's input as people and models really write it. */
import * as z from 'zod';
import { TabwrightError } from '../errors.js';
import { shorten } from '../protocol/text.js';
import type { Action } from './action.js';
import { checkExtent } from './input-limits.js';

const ECHOED_CHARS = 200;

export const selector = z.string().trim().min(1).max(10_000);
const WithTimeout = z.looseObject({ timeout: z.number().min(0).max(3_600_000).optional() });

/** `"300"` for a number, `"true"` for a flag and `42` for a string can each mean only one thing. */
function coerced(value: unknown, expected: string): unknown {
  if (expected === 'string' && (typeof value === 'number' || typeof value === 'boolean')) return String(value);
  if (typeof value !== 'string') return undefined;
  if (expected === 'array') return [value];
  if (expected === 'boolean' && /^(true|false)$/i.test(value.trim())) return value.trim().toLowerCase() === 'true';
  return expected === 'number' && /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? Number(value) : undefined;
}

function describe(issue: z.core.$ZodIssue): string {
  const field = shorten(issue.path.join('.'), ECHOED_CHARS);
  if (issue.code === 'unrecognized_keys')
    return `${shorten(issue.keys.map((key) => [...issue.path, key].join('.')).join(', '), ECHOED_CHARS)} ${issue.keys.length > 1 ? 'are' : 'is'} not known`;
  if (issue.message.endsWith('received undefined')) return `${field} is required`;
  return field ? `${field}: ${issue.message.replace(/^Invalid input: /, '')}` : issue.message;
}

/** Parses by a schema, mending values of the wrong type where their meaning is plain. */
export function parseLeniently<Schema extends z.ZodType>(
  schema: Schema,
  given: unknown,
  hint?: string,
): z.output<Schema> {
  checkExtent(given);
  let parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  const mended = structuredClone(given);
  for (const issue of parsed.error.issues) {
    const key = issue.path.at(-1);
    if (key === undefined) continue;
    const holder = issue.path
      .slice(0, -1)
      .reduce((at, step) => (at as Record<PropertyKey, unknown>)[step], mended) as Record<PropertyKey, unknown>;
    if (holder[key] === null) delete holder[key];
    else if (issue.code === 'invalid_type') holder[key] = coerced(holder[key], issue.expected) ?? holder[key];
  }
  parsed = schema.safeParse(mended);
  if (parsed.success) return parsed.data;
  throw new TabwrightError('BAD_INPUT', `${parsed.error.issues.slice(0, 5).map(describe).join('; ')}.`, hint);
}

/** Every action also takes `timeout`, in milliseconds. */
export function parseInput(
  action: Action,
  given: unknown,
): { input: Record<string, unknown>; timeoutMs: number | undefined } {
  const hint = `${action.name} takes ${Object.keys(action.input.shape).join(', ') || 'no input'}.`;
  const { timeout: timeoutMs, ...rest } = parseLeniently(WithTimeout, given ?? {}, hint);
  return { input: parseLeniently(action.input, rest, hint), timeoutMs };
}
