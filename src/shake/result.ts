/** A shake's outcome, as data and in words. */
import { durationText } from '../protocol/saved-work/report.js';
import type { Kind } from './judges.js';

export interface ShakeFinding {
  kind: Kind;
  step: number;
  request: string;
  summary: string;
  /** Where the request was sent, such as `src/cart.ts:5`. */
  source: string | null;
  /** The path of the capsule that reproduces it. */
  capsule: string;
  /** The path of the capsule that was shaken. */
  from: string;
}

export interface ShakeResult {
  findings: ShakeFinding[];
  accepted: ShakeFinding[];
  tried: number;
  skipped: { from: string; step: number; change: string; reason: string }[];
  /** The capsules that could not be shaken. */
  errors: { from: string; message: string }[];
  durationMs: number;
  /** The HTML report's path, if anything was found. */
  report: string | null;
}

const MAX_TOLD_SKIPS = 3;

function skippedLines(skipped: ShakeResult['skipped']): string[] {
  return [...new Set(skipped.map(({ reason }) => reason))].flatMap((reason) => {
    const changes = skipped
      .filter((each) => each.reason === reason)
      .map(({ step, change }) => `  step ${step}: ${change}`);
    const untold = changes.length - MAX_TOLD_SKIPS;
    return [`Skipped: ${reason}`, ...changes.slice(0, MAX_TOLD_SKIPS), ...(untold > 0 ? [`  and ${untold} more`] : [])];
  });
}

export function headline({ findings, accepted, tried, skipped, durationMs }: ShakeResult): string {
  const known = accepted.length ? ` (and ${accepted.length} accepted)` : '';
  return `Findings: ${findings.length}${known}. Changes tried: ${tried}, skipped: ${skipped.length}, in ${durationText(durationMs)}.`;
}

export function resultLines(result: ShakeResult, namesCapsules: boolean): string[] {
  const { findings, tried, skipped, errors, report } = result;
  const isEmpty = !tried && !skipped.length && !errors.length;
  return [
    headline(result),
    ...(isEmpty ? ['No action depends on a fetch or XHR request, so there was nothing to change.'] : []),
    ...findings.flatMap(({ kind, step, summary, source, capsule, from }) => [
      `${kind} at step ${step}${namesCapsules ? ` of ${from}` : ''}: ${summary}`,
      ...(source ? [`  Sent from: ${source}`] : []),
      `  Reproduce: ${capsule}`,
    ]),
    ...skippedLines(skipped),
    ...errors.map(({ from, message }) => `ERROR ${from}: ${message}`),
    ...(report ? [`Report: ${report}`] : []),
  ];
}

/** A shake that could try none of its changes has not shown that there is nothing to find. */
export function exitCodeOf({ findings, tried, skipped, errors }: ShakeResult): 0 | 1 | 2 {
  if (errors.length || (!tried && skipped.length)) return 2;
  return findings.length ? 1 : 0;
}
