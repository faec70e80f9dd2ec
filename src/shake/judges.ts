/** Whether a changed run shows a bug, going by the good run. In doubt it does not. */
import type { Observed } from '../capsule/file/format.js';
import { isScripted } from '../capsule/file/request-key.js';
import { isLacking } from '../capsule/replay/accept.js';
import { isReported, type Played } from '../capsule/replay/traffic-player.js';
import { describeAct } from '../capsule/tab/logged-actions.js';
import type { FlowAction, FlowRequest } from './flow.js';
import {
  excerpt,
  isBlank,
  linesOf,
  loadingSigns,
  looksAlike,
  messagesOf,
  readsAlike,
  shared,
  textsOf,
  without,
} from './page-content.js';
import {
  atAnyTime,
  endpointOf,
  holdsTyped,
  isNamedAfter,
  isSafeToRepeat,
  isWrite,
  keyOf,
  looksLikeTelemetry,
  requestName,
} from './requests.js';
import { lookAt, pageAt, playedOf, type VariantRun } from './run-variant.js';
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

const isData = (sent: Played['sent']): boolean =>
  (isScripted(sent) || sent.resourceType === 'Document') && !looksLikeTelemetry(sent);

const sentAfter = ({ trace }: VariantRun, played: Played): Played[] =>
  trace.played.slice(trace.played.indexOf(played) + 1);

function retriesOf(run: VariantRun, played: Played): Played[] {
  const nameOf = ({ sent }: Played): string => requestName({ ...sent, url: atAnyTime(sent.url) });
  return sentAfter(run, played).filter((each) => nameOf(each) === nameOf(played));
}

/** Whether a write carries out what the user asked for, even if the page ignores its answer. */
function carriesIntent({ sent, isWrite, isPrompt, action }: FlowRequest): boolean {
  if (!isWrite || looksLikeTelemetry(sent)) return false;
  const isAimedAt = sent.method !== 'POST' || isNamedAfter(sent, String(action.act.input.selector ?? ''));
  return holdsTyped(sent, action.typed) || (isPrompt && isAimedAt);
}

/** With a watched run as `good`, a timer's doing cannot pass for the answer's. */
function isAnswerShown(good: VariantRun, plain: VariantRun): boolean {
  const waiting = pageAt(good, LOOKS.waiting);
  const answered = pageAt(plain, LOOKS.answered);
  return !readsAlike(waiting, answered) || without(loadingSigns(waiting), loadingSigns(answered)).length > 0;
}

/** Whether the page shows the answer, or the request carries out what the user did. */
export function matters(request: FlowRequest, good: VariantRun): boolean {
  const waiting = pageAt(good, LOOKS.waiting);
  const isShown = isAnswerShown(good, good);
  // The page may have changed by a timer, which is no reason to suspect analytics.
  if (looksLikeTelemetry(request.sent) && request.sent.method !== 'GET')
    return isShown && request.action.requests.length === 1 && loadingSigns(waiting).length > 0;
  return isShown || carriesIntent(request);
}

function lackingIn({ trace }: VariantRun): string[] {
  return trace.played
    .filter((each) => isLacking(each) && isReported(each) && !looksLikeTelemetry(each.sent))
    .map(({ sent }) => endpointOf(requestName(sent)));
}

/** The app took a path that was not captured, so what a user would see is unknown. */
function unanswerable(run: VariantRun, good: VariantRun): Judgement {
  const [name] = without(lackingIn(run), lackingIn(good));
  return name ? { undecided: `The app then asks for ${name}, which the capsule cannot answer.` } : undefined;
}

function swallowed(run: VariantRun, good: VariantRun, played: Played): Judgement {
  const isAsOnSuccess = [LOOKS.answered, LOOKS.settled].every(
    (look) => looksAlike(pageAt(run, look), pageAt(good, look)) !== false,
  );
  if (!isAsOnSuccess || retriesOf(run, played).length) return undefined;
  const known = run.trace.played.slice(0, run.trace.played.indexOf(played)).map(({ sent }) => keyOf(sent));
  const isFirstRead = ({ sent, answer }: Played): boolean =>
    answer?.from === 'capsule' && isData(sent) && !isWrite(sent) && !known.includes(keyOf(sent));
  const read = sentAfter(run, played).find(isFirstRead);
  if (read)
    return { undecided: `The capsule knows ${requestName(read.sent)} only as it was after the write succeeded.` };
  const appeared = without(linesOf(pageAt(run, LOOKS.answered)), linesOf(pageAt(run, LOOKS.waiting)));
  const success = appeared.filter((line) => line.startsWith('text '));
  const effect = `the page shows just what it shows on success${success.length ? `: ${excerpt(success)}` : ''}`;
  return { kind: 'swallowed-failure', effect, look: LOOKS.answered };
}

/** What `read` finds in the changed run since the action, and never in the good one. */
function newIn(run: VariantRun, good: VariantRun, read: (page: Observed) => string[]): string[] {
  const seen = (each: VariantRun): string[] =>
    each.steps.flatMap(({ actual }) => (actual === lookAt(each, LOOKS.before) ? [] : read(actual)));
  return without(seen(run), seen(good));
}

/** Whether a run that is still under way has shown the user something of the failure. */
export function hasToldUser(run: VariantRun, good: VariantRun): boolean {
  const answered = lookAt(run, LOOKS.answered);
  return Boolean(answered && !isBlank(answered) && !unanswerable(run, good) && newIn(run, good, messagesOf).length);
}

export function judgeFailure(request: FlowRequest, run: VariantRun, good: VariantRun, plain: VariantRun): Judgement {
  if (run.obstacle) return { undecided: `The flow does not replay: ${run.obstacle}` };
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
  if (isBlank(settled) && !isBlank(expected) && !loadingSigns(settled).length && !newIn(run, good, textsOf).length)
    return { kind: 'crash', effect: `the page is blank${thrown}${instead}`, look };

  if (newIn(run, good, messagesOf).length) return undefined;
  // A label such as "Save as…" was there before the action.
  const usual = [expected, lookAt(run, LOOKS.before) ?? expected].flatMap(loadingSigns);
  const signs = without(shared(loadingSigns(settled), loadingSigns(waiting)), usual);
  const isUnharmed = looksAlike(settled, expected) === true;
  if (signs.length && !isUnharmed) {
    const effect = `the page still shows ${excerpt(signs.slice(0, 1))} after ${SETTLED_SECONDS} s${thrown}${instead}`;
    return { kind: 'stuck', effect, look };
  }
  const isAwaited = request.isPrompt && isAnswerShown(good, plain);
  const isMeant = request.isWrite && (isAwaited || carriesIntent(request));
  const silent = isMeant ? swallowed(run, good, played) : undefined;
  const isRolledBack = request.isWrite && shared(missing, linesOf(waiting)).length > 0;
  if (silent || !error || isUnharmed || isRolledBack) return silent;
  return { kind: 'crash', effect: `the page throws an error${thrown} and tells the user nothing${instead}`, look };
}

/** Whether the app blocked the newer action, gave the older request up, or ignored its answer. */
export function isOrderKept(request: FlowRequest, run: VariantRun): boolean {
  const settled = lookAt(run, LOOKS.settled);
  if (!settled) return Boolean(run.obstacle);
  return Boolean(run.obstacle) || !playedOf(run, request)?.wasHeld || readsAlike(pageAt(run, LOOKS.waiting), settled);
}

export function judgeRace(request: FlowRequest, newer: FlowAction, run: VariantRun, good: VariantRun): Judgement {
  if (isOrderKept(request, run)) return undefined;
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
  const own = run.trace.played.filter(({ sent }) => isData(sent));
  const hasWritten = own.some(({ sent, timestamp }) => isWrite(sent) && timestamp >= request.action.act.at);
  const late = own.find(({ timestamp }) => timestamp >= answeredAt);
  if (hasWritten && late)
    return { undecided: `The capsule does not know what ${requestName(late.sent)} would answer by then.` };
  const shows = stale.length ? `shows the older ${excerpt(stale)}` : 'goes back to the older result';
  const loses = lost.length ? `, and loses ${excerpt(lost)}` : ` after ${describeAct(newer.act)}`;
  return unanswerable(run, good) ?? { kind: 'race', effect: `the page ${shows}${loses}`, look: LOOKS.settled };
}

/** How often the write was sent again. One that is safe to repeat does not count. */
export function repeatsOf(request: FlowRequest, run: VariantRun): number {
  const played = playedOf(run, request);
  if (!played || isSafeToRepeat(played.sent, request.exchange.response?.status)) return 0;
  return sentAfter(run, played).filter(({ sent }) => keyOf(sent) === keyOf(played.sent)).length;
}

export function judgeRepeat(request: FlowRequest, run: VariantRun, good: VariantRun, plain: VariantRun): Judgement {
  if (!isAnswerShown(good, plain) && !carriesIntent(request)) return undefined;
  if (repeatsOf(request, run) <= repeatsOf(request, good)) return undefined;
  return {
    kind: 'double-submit',
    effect: 'the same write is sent twice, with no idempotency key',
    look: LOOKS.answered,
  };
}
