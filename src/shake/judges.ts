/** Whether a changed run shows a bug, going by the good run. In doubt it does not. */
import { isScripted, requestHash } from '../capsule/file/request-key.js';
import { isLacking } from '../capsule/replay/accept.js';
import { isReported, type Played } from '../capsule/replay/traffic-player.js';
import { describeAct } from '../capsule/tab/logged-actions.js';
import type { FlowAction, FlowRequest } from './flow.js';
import { excerpt, isBlank, linesOf, loadingSigns, looksAlike, readsAlike, shared, without } from './page-content.js';
import { carriesIntent, isSafeToRepeat, isWrite, looksLikeTelemetry, requestName } from './requests.js';
import { pageAt, type VariantRun } from './run-variant.js';
import { LOOKS, SETTLED_SECONDS } from './variants.js';

export const KINDS = ['race', 'swallowed-failure', 'crash', 'stuck', 'double-submit'] as const;
export type Kind = (typeof KINDS)[number];

export interface Bug {
  kind: Kind;
  /** What happens, as the end of a sentence that begins with the change. */
  effect: string;
  /** The label of the step that shows it. */
  look: string;
}

/** Undefined if the app is sound. */
export type Judgement = Bug | { undecided: string } | undefined;

/** An app that still asks again after this long has not given up. */
const RETRYING_MS = 30_000;

export function playedOf({ trace }: VariantRun, { exchange }: FlowRequest): Played | undefined {
  return trace.played.find((each) => each.exchange?.index === exchange.index && each.answer?.from === 'capsule');
}

const sentAfter = ({ trace }: VariantRun, played: Played): Played[] =>
  trace.played.slice(trace.played.indexOf(played) + 1);

function retriesOf(run: VariantRun, played: Played): Played[] {
  const name = requestName(played.sent);
  return sentAfter(run, played).filter(({ sent }) => requestName(sent) === name);
}

/** Whether the page shows the answer, or the request carries out what the user did. */
export function matters(request: FlowRequest, good: VariantRun): boolean {
  const { typed, act } = request.action;
  const waiting = pageAt(good, LOOKS.waiting);
  const answered = pageAt(good, LOOKS.answered);
  const isShown = !readsAlike(waiting, answered) || without(loadingSigns(waiting), loadingSigns(answered)).length > 0;
  // The page may have changed by a timer, which is no reason to suspect analytics.
  if (looksLikeTelemetry(request.sent) && request.sent.method !== 'GET')
    return isShown && request.action.requests.length === 1 && loadingSigns(waiting).length > 0;
  return isShown || carriesIntent(request.sent, typed, String(act.input.selector ?? ''));
}

/** The app took a path that was not captured, so what a user would see is unknown. */
function unanswerable(run: VariantRun, good: VariantRun): Judgement {
  const lacking = ({ trace }: VariantRun): string[] =>
    trace.played
      .filter((each) => isLacking(each) && isReported(each) && !looksLikeTelemetry(each.sent))
      .map(({ sent }) => requestName(sent));
  const [name] = without(lacking(run), lacking(good));
  return name ? { undecided: `The app then asks for ${name}, which the capsule cannot answer.` } : undefined;
}

function swallowed(run: VariantRun, good: VariantRun, played: Played): Judgement {
  const isAsOnSuccess = [LOOKS.answered, LOOKS.settled].every((look) =>
    looksAlike(pageAt(run, look), pageAt(good, look)),
  );
  if (!isAsOnSuccess || retriesOf(run, played).length) return undefined;
  const known = run.trace.played.slice(0, run.trace.played.indexOf(played)).map(({ sent }) => requestHash(sent));
  const isFirstRead = ({ sent, answer }: Played): boolean =>
    answer?.from === 'capsule' &&
    (isScripted(sent) || sent.resourceType === 'Document') &&
    !isWrite(sent) &&
    !looksLikeTelemetry(sent) &&
    !known.includes(requestHash(sent));
  const read = sentAfter(run, played).find(isFirstRead);
  if (read)
    return { undecided: `The capsule knows ${requestName(read.sent)} only as it was after the write succeeded.` };
  const appeared = without(linesOf(pageAt(run, LOOKS.answered)), linesOf(pageAt(run, LOOKS.waiting)));
  const success = appeared.filter((line) => line.startsWith('text '));
  const effect = `the page shows just what it shows on success${success.length ? `: ${excerpt(success)}` : ''}`;
  return { kind: 'swallowed-failure', effect, look: LOOKS.answered };
}

export function judgeFailure(request: FlowRequest, run: VariantRun, good: VariantRun): Judgement {
  const played = playedOf(run, request);
  if (!played) return { undecided: 'The page did not wait for the answer.' };
  const unknown = unanswerable(run, good);
  if (unknown) return unknown;
  if (retriesOf(run, played).some(({ timestamp }) => timestamp - played.timestamp > RETRYING_MS)) return undefined;

  const waiting = pageAt(run, LOOKS.waiting);
  const settled = pageAt(run, LOOKS.settled);
  const expected = pageAt(good, LOOKS.settled);
  const [error] = without(run.thrown, good.thrown);
  const thrown = error ? ` (${error})` : '';
  const missing = without(linesOf(expected), linesOf(settled));
  const instead = missing.length ? `. The good run shows ${excerpt(missing)}` : '';
  const look = LOOKS.settled;
  if (isBlank(settled) && !isBlank(expected) && !loadingSigns(settled).length)
    return { kind: 'crash', effect: `the page is blank${thrown}${instead}`, look };

  const seen = run.steps.flatMap(({ actual }) => linesOf(actual));
  const usual = good.steps.flatMap(({ actual }) => linesOf(actual));
  const hasToldUser = without(seen, usual).length > 0;
  if (hasToldUser) return undefined;
  const signs = without(shared(loadingSigns(settled), loadingSigns(waiting)), loadingSigns(expected));
  if (signs.length && !looksAlike(settled, expected)) {
    const effect = `the page still shows ${excerpt(signs.slice(0, 1))} after ${SETTLED_SECONDS} s${thrown}${instead}`;
    return { kind: 'stuck', effect, look };
  }
  const silent = request.isWrite ? swallowed(run, good, played) : undefined;
  if (silent || !error) return silent;
  return { kind: 'crash', effect: `the page throws an error${thrown} and tells the user nothing${instead}`, look };
}

export function judgeRace(request: FlowRequest, newer: FlowAction, run: VariantRun, good: VariantRun): Judgement {
  // The app blocked the newer action, or gave the older request up.
  if (run.obstacle || !playedOf(run, request)?.wasHeld) return undefined;
  const older = linesOf(pageAt(good, LOOKS.older));
  const expected = linesOf(pageAt(good, LOOKS.settled));
  const waiting = linesOf(pageAt(run, LOOKS.waiting));
  const settled = linesOf(pageAt(run, LOOKS.settled));
  const lost = without(shared(expected, waiting), settled, older);
  const gained = without(settled, expected, waiting);
  const stale = shared(gained, older);
  const { selector } = newer.act.input;
  const isSameControl = selector !== undefined && selector === request.action.act.input.selector;
  const isOverwritten = lost.length ? stale.length > 0 || !gained.length : stale.length > 0 && isSameControl;
  if (!isOverwritten) return undefined;

  const answeredAt = run.trace.log.findLast((entry) => entry.kind === 'response')?.at ?? 0;
  const own = run.trace.played.filter(({ sent }) => isScripted(sent) && !looksLikeTelemetry(sent));
  const hasWritten = own.some(({ sent, timestamp }) => isWrite(sent) && timestamp >= request.action.act.at);
  const late = own.find(({ timestamp }) => timestamp >= answeredAt);
  if (hasWritten && late)
    return { undecided: `The capsule does not know what ${requestName(late.sent)} would answer by then.` };
  const shows = stale.length ? `shows the older ${excerpt(stale)}` : 'goes back to the older result';
  const loses = lost.length ? `, and loses ${excerpt(lost)}` : ` after ${describeAct(newer.act)}`;
  return unanswerable(run, good) ?? { kind: 'race', effect: `the page ${shows}${loses}`, look: LOOKS.settled };
}

export function judgeRepeat(request: FlowRequest, run: VariantRun): Judgement {
  const played = playedOf(run, request);
  if (!played || isSafeToRepeat(played.sent)) return undefined;
  const pressedAt = run.trace.log.findLast(({ kind }) => kind === 'act')?.at ?? 0;
  const isAgain = ({ sent, timestamp }: Played): boolean =>
    timestamp >= pressedAt && requestHash(sent) === requestHash(played.sent);
  if (!sentAfter(run, played).some(isAgain)) return undefined;
  return {
    kind: 'double-submit',
    effect: 'the same write is sent twice, with no idempotency key',
    look: LOOKS.answered,
  };
}
