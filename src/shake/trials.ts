/** The changes worth trying on a capsule, likeliest first. */
import type { ActEntry, CapsuleArchive } from '../capsule/file/format.js';
import { bodyOf } from '../capsule/replay/new-build/recorded-code.js';
import { describeAct } from '../capsule/tab/logged-actions.js';
import { type FlowAction, type FlowRequest, flowOf, opensPage } from './flow.js';
import { hasToldUser, isOrderKept, type Judgement, judgeFailure, judgeRace, judgeRepeat, repeatsOf } from './judges.js';
import { isSafeToRepeat, looksLikeTelemetry, pathOf } from './requests.js';
import type { VariantRun } from './run-variant.js';
import { type Failure, failing, racing, repeating } from './variants.js';

export interface Trial {
  request: FlowRequest;
  /** What is changed, as a clause. */
  change: string;
  /** Trials that share it would find the same bug. */
  cause: string;
  /** Lower is tried sooner. */
  rank: number;
  /** A race's own good run. The others are judged by the request's. */
  good?(): CapsuleArchive;
  changed(isConfirming: boolean): CapsuleArchive;
  /** Whether the changed run, as far as it has come, shows the app to be sound. */
  isCleared(run: VariantRun, plain: VariantRun): boolean;
  judge(run: VariantRun, good: VariantRun, plain: VariantRun): Judgement;
}

const FAILURES: { failure: Failure; words: string; rank: number }[] = [
  { failure: 500, words: 'gets a 500', rank: 0 },
  { failure: 'network', words: 'meets a network error', rank: 2 },
  { failure: 401, words: 'gets a 401', rank: 4 },
];
/** How many later actions an answer may be held over. */
const RACE_REACH = 4;

/** Such as a translation: it is there for anyone, and seldom fails. */
const isStartUpFile = ({ action, exchange }: FlowRequest): boolean =>
  opensPage(action) && 'last-modified' in (exchange.response?.headers ?? {});

function failureTrials(archive: CapsuleArchive, request: FlowRequest): Trial[] {
  return FAILURES.filter(({ failure }) => failure !== 401 || !isStartUpFile(request)).map(
    ({ failure, words, rank }) => ({
      request,
      change: `${request.name} ${words}`,
      cause: `failure ${request.endpoint}`,
      rank,
      isCleared: hasToldUser,
      changed: (isConfirming) => failing(archive, request, failure, isConfirming),
      judge: (run, good, plain) => judgeFailure(request, run, good, plain),
    }),
  );
}

function pressOf({ act }: FlowAction): ActEntry | undefined {
  if (act.action === 'browser_click' || (act.action === 'browser_press_key' && act.input.key === 'Enter')) return act;
  const isSubmit = act.action === 'browser_type' && act.input.submit;
  return isSubmit ? { ...act, action: 'browser_press_key', input: { key: 'Enter' } } : undefined;
}

function repeatTrials(archive: CapsuleArchive, request: FlowRequest): Trial[] {
  const press = pressOf(request.action);
  if (!press || isSafeToRepeat(request.sent, request.exchange.response?.status)) return [];
  return [
    {
      request,
      change: `${describeAct(press)} is repeated while ${request.name} is under way`,
      cause: `repeat ${request.endpoint}`,
      rank: 1,
      changed: () => repeating(archive, request, press),
      isCleared: (run) => !repeatsOf(request, run),
      judge: (run, good, plain) => judgeRepeat(request, run, good, plain),
    },
  ];
}

function raceTrials(archive: CapsuleArchive, request: FlowRequest, flow: FlowAction[]): Trial[] {
  const next = flow.indexOf(request.action) + 1;
  const following = flow.slice(next, next + RACE_REACH);
  const leaving = following.findIndex(opensPage);
  const later = leaving < 0 ? following : following.slice(0, leaving);
  const asksAlike = ({ requests }: FlowAction): boolean =>
    requests.some(({ endpoint }) => endpoint === request.endpoint);
  // A write's answer can be out of date only if it holds a list, or the same thing is written again.
  const mayBeOutdated = ({ requests }: FlowAction): boolean =>
    !request.isWrite ||
    (requests.length > 0 && bodyOf(archive, request.exchange).includes('[')) ||
    requests.some(({ sent }) => sent.method !== 'POST' && pathOf(sent) === pathOf(request.sent));
  const rivals = new Set([later.find(asksAlike), later.find(({ requests }) => requests.length), later[0]]);
  return [...rivals]
    .filter((newer) => newer !== undefined)
    .filter(mayBeOutdated)
    .map((newer) => ({
      request,
      change: `${request.name} is answered after ${describeAct(newer.act)} (step ${newer.step})`,
      cause: `race ${request.endpoint}`,
      rank: asksAlike(newer) ? 1 : 3,
      good: () => racing(archive, request, newer, false),
      changed: () => racing(archive, request, newer, true),
      isCleared: (run) => isOrderKept(request, run),
      judge: (run, good) => judgeRace(request, newer, run, good),
    }));
}

export function trialsOf(archive: CapsuleArchive): Trial[] {
  const flow = flowOf(archive);
  const requests = flow.flatMap((action) => action.requests);
  const trials = requests.flatMap((request) => {
    const isFirst = requests.find(({ endpoint }) => endpoint === request.endpoint) === request;
    const isAside = looksLikeTelemetry(request.sent) || isStartUpFile(request);
    const delay = (isFirst ? 0 : 5) + (request.isPrompt ? 0 : 2.5) + (isAside ? 10 : 0);
    const own = [
      ...failureTrials(archive, request),
      ...repeatTrials(archive, request),
      ...raceTrials(archive, request, flow),
    ];
    return own.map((trial) => ({ ...trial, rank: trial.rank + delay }));
  });
  return trials.sort((a, b) => a.rank - b.rank);
}
