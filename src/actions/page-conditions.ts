/** What waits, assertions, batches and dialects can ask of a page. */
import { runInNewContext } from 'node:vm';
import { poll } from '../async/waiting.js';
import { type Count, countMatches, findText, findVisible, isAbsent } from '../browser/reading/inspect.js';
import type { TabCall } from '../browser/tab-call.js';
import { TabwrightError } from '../errors.js';

/** `visible`, `rendered` and `exists` hold selectors. What is `rendered` has a box, but may be transparent or clipped. */
export type Condition =
  { text: string } | { visible: string } | { rendered: string } | { exists: string } | { url(url: string): boolean };

export interface ConditionState extends Count {
  met: boolean;
}

const PATTERN_MS = 1000;

async function count(turn: TabCall, condition: Condition, gone: boolean): Promise<Count> {
  if ('text' in condition) return findText(turn, condition.text);
  if ('visible' in condition) return findVisible(turn, condition.visible, gone ? 'gone' : 'there');
  if ('rendered' in condition) return findVisible(turn, condition.rendered, 'gone');
  if ('exists' in condition) return countMatches(turn, condition.exists, !gone);
  return { count: Number(condition.url(turn.tab.url)), gap: undefined };
}

/** With `gone`, the condition is met only if every frame has answered that it has no match. */
export async function look(turn: TabCall, condition: Condition, gone = false): Promise<ConditionState> {
  const found = await count(turn, condition, gone);
  return { ...found, met: gone ? isAbsent(found) : found.count > 0 };
}

/** Gives the look that met the condition, or the last one. */
export async function waitFor(turn: TabCall, condition: Condition, ms: number, gone = false): Promise<ConditionState> {
  const { session, tab, signal } = turn;
  if ('url' in condition) {
    const met = await session.changes.until(() => condition.url(tab.url) !== gone, ms, signal);
    return { met, count: Number(met !== gone), gap: undefined };
  }
  const attempt = (): Promise<ConditionState> => look(turn, condition, gone);
  return poll(attempt, ({ met }) => met, ms, signal);
}

/** A caller's pattern can backtrack for ever, and would stall every session in the process. */
export function matchesPattern(pattern: RegExp, text: string): boolean {
  try {
    return runInNewContext('text.search(pattern) >= 0', { pattern, text }, { timeout: PATTERN_MS });
  } catch {
    throw new TabwrightError('BAD_INPUT', `The pattern ran for over ${PATTERN_MS} ms.`, 'Make it backtrack less.');
  }
}
