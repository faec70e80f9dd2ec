/** Runs a capsule's trials side by side within a time budget, and confirms what they find. */
import { hasCode, messageOf } from '../errors.js';
import type { FlowRequest } from './flow.js';
import { type Bug, type Judgement, matters } from './judges.js';
import { lookAt, playedOf, runVariant, type Subject, type VariantRun } from './run-variant.js';
import type { Trial } from './trials.js';
import { failing, LOOKS } from './variants.js';

export interface Confirmed extends Bug {
  trial: Trial;
  run: VariantRun;
  good: VariantRun;
}

export interface Shaken {
  confirmed: Confirmed[];
  tried: number;
  skipped: { trial: Trial; reason: string }[];
}

const OUT_OF_TIME = 'The time budget ran out.';

export class Shaker {
  readonly #shaken: Shaken = { confirmed: [], tried: 0, skipped: [] };
  readonly #plainRuns = new Map<FlowRequest, Promise<VariantRun>>();
  /** A cause's trials run in their order, so that it is reported as the same kind each time. */
  readonly #busyCauses = new Set<string>();
  #queue: Trial[];

  /** @param budget ends every replay but those that confirm a finding */
  constructor(
    private readonly subject: Subject,
    private readonly trials: Trial[],
    private readonly budget: AbortSignal,
  ) {
    this.#queue = trials;
  }

  async run(workers: number): Promise<Shaken> {
    await Promise.all(Array.from({ length: workers }, () => this.#work()));
    for (const trial of this.#queue) this.#skip(trial, OUT_OF_TIME);
    const confirmed = this.#shaken.confirmed.filter((each) => !this.#isKnown(each.trial, each));
    confirmed.sort(
      ({ trial: a }, { trial: b }) =>
        a.request.exchange.index - b.request.exchange.index || a.cause.localeCompare(b.cause),
    );
    return { ...this.#shaken, confirmed };
  }

  async #work(): Promise<void> {
    const { signal, onProgress } = this.subject.browser.options;
    while (!this.budget.aborted) {
      const trial = this.#queue.find(({ cause }) => !this.#busyCauses.has(cause));
      if (!trial) return;
      this.#queue = this.#queue.filter((each) => each !== trial);
      this.#busyCauses.add(trial.cause);
      onProgress?.(`Trying: ${trial.change} (${this.#queue.length} left)`);
      await this.#try(trial).catch((error) => {
        if (!signal.aborted && !hasCode(error, 'LAUNCH_FAILED', 'BAD_INPUT', 'BLOCKED'))
          return this.#skip(trial, this.budget.aborted ? OUT_OF_TIME : `The replay failed: ${messageOf(error)}`);
        this.#queue = [];
        throw error;
      });
      this.#busyCauses.delete(trial.cause);
    }
  }

  #skip(trial: Trial, reason: string): void {
    this.#shaken.skipped.push({ trial, reason });
  }

  /** Requests that one action sends in a row often break the page in one way, for want of one handler. */
  #isKnown(trial: Trial, { kind, effect }: Bug): boolean {
    if (kind !== 'crash' && kind !== 'stuck') return false;
    return this.#shaken.confirmed.some(
      (other) =>
        other.effect === effect &&
        other.trial.request.action === trial.request.action &&
        this.trials.indexOf(other.trial) < this.trials.indexOf(trial),
    );
  }

  /** The run in which the request is only held for a moment. */
  #plainRunOf(request: FlowRequest): Promise<VariantRun> {
    const { subject, budget: signal } = this;
    const until = (run: VariantRun): boolean => Boolean(lookAt(run, LOOKS.answered)) && !matters(request, run);
    const run =
      this.#plainRuns.get(request) ?? runVariant(subject, failing(subject.archive, request), { until, signal });
    this.#plainRuns.set(request, run);
    return run;
  }

  async #try(trial: Trial): Promise<void> {
    const { request } = trial;
    if (request.exchange.streamed) return this.#skip(trial, 'Its answer is a stream.');
    const plain = await this.#plainRunOf(request);
    if (plain.obstacle) return this.#skip(trial, `The flow does not replay: ${plain.obstacle}`);
    if (!playedOf(plain, request)) return this.#skip(trial, 'The page does not wait for this answer of the capsule.');
    if (!matters(request, plain)) {
      this.#queue = this.#queue.filter((each) => each.request !== request);
      return;
    }
    const judgement = await this.#judge(trial, plain);
    if (judgement && !isBug(judgement)) return this.#skip(trial, judgement.undecided);
    this.#shaken.tried++;
    if (judgement) this.#queue = this.#queue.filter(({ cause }) => cause !== trial.cause);
  }

  /** A first replay is as short as can be and takes no pictures. Only a suspicion gets a closer watch. */
  async #judge(trial: Trial, plain: VariantRun): Promise<Judgement> {
    const { subject } = this;
    const until = (run: VariantRun): boolean => trial.isCleared(run, plain);
    const first = await runVariant(subject, trial.changed(false), { until, signal: this.budget });
    if (until(first)) return undefined;
    const early = trial.good ? undefined : trial.judge(first, plain, plain);
    if (!trial.good && (!isBug(early) || this.#isKnown(trial, early))) return early;

    const watched = trial.good?.() ?? failing(subject.archive, trial.request, undefined, true);
    const good = await runVariant(subject, watched, { hasPictures: true });
    if (good.obstacle) return { undecided: `The flow does not replay: ${good.obstacle}` };
    let judgement = early ?? trial.judge(first, good, plain);
    // Pictures may turn a suspicion into one of another kind, which needs a second replay of its own.
    for (let replays = 0; isBug(judgement); replays++) {
      const { kind } = judgement;
      if (replays === 2) return { undecided: `A second replay did not confirm a finding of kind ${kind}.` };
      const run = await runVariant(subject, trial.changed(true), { hasPictures: true, traced: trial.request });
      judgement = trial.judge(run, good, plain);
      if (!isBug(judgement) || judgement.kind !== kind) continue;
      this.#shaken.confirmed.push({ ...judgement, trial, run, good });
      break;
    }
    return judgement;
  }
}

function isBug(judgement: Judgement): judgement is Bug {
  return judgement !== undefined && 'kind' in judgement;
}
