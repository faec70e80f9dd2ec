/** Runs a capsule's trials side by side within a time budget, and confirms what they find. */
import { hasCode, messageOf } from '../errors.js';
import type { FlowRequest } from './flow.js';
import { type Bug, type Judgement, matters, playedOf } from './judges.js';
import { runVariant, type Subject, type VariantRun } from './run-variant.js';
import { type Trial, trialsOf } from './trials.js';
import { failing } from './variants.js';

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

export interface Limits {
  budgetMs: number;
  workers: number;
}

export class Shaker {
  readonly #shaken: Shaken = { confirmed: [], tried: 0, skipped: [] };
  readonly #goodRuns = new Map<FlowRequest, Promise<VariantRun>>();
  /** A cause's trials run in their order, so that it is reported as the same kind each time. */
  readonly #busyCauses = new Set<string>();
  #queue: Trial[];

  constructor(private readonly subject: Subject) {
    this.#queue = trialsOf(subject.archive);
  }

  async run({ budgetMs, workers }: Limits): Promise<Shaken> {
    const deadline = performance.now() + budgetMs;
    await Promise.all(Array.from({ length: workers }, () => this.#work(deadline)));
    for (const trial of this.#queue) this.#skip(trial, 'The time budget ran out.');
    this.#shaken.confirmed.sort(
      ({ trial: a }, { trial: b }) =>
        a.request.exchange.index - b.request.exchange.index || a.cause.localeCompare(b.cause),
    );
    return this.#shaken;
  }

  async #work(deadline: number): Promise<void> {
    const { signal, onProgress } = this.subject.browser.options;
    while (performance.now() < deadline) {
      const trial = this.#queue.find(({ cause }) => !this.#busyCauses.has(cause));
      if (!trial) return;
      this.#queue = this.#queue.filter((each) => each !== trial);
      this.#busyCauses.add(trial.cause);
      onProgress?.(`Trying: ${trial.change} (${this.#queue.length} left)`);
      await this.#try(trial).catch((error) => {
        if (!signal.aborted && !hasCode(error, 'LAUNCH_FAILED', 'BAD_INPUT', 'BLOCKED'))
          return this.#skip(trial, `The replay failed: ${messageOf(error)}`);
        this.#queue = [];
        throw error;
      });
      this.#busyCauses.delete(trial.cause);
    }
  }

  #skip(trial: Trial, reason: string): void {
    this.#shaken.skipped.push({ trial, reason });
  }

  #goodRunOf(request: FlowRequest): Promise<VariantRun> {
    const run = this.#goodRuns.get(request) ?? runVariant(this.subject, failing(this.subject.archive, request));
    this.#goodRuns.set(request, run);
    return run;
  }

  async #try(trial: Trial): Promise<void> {
    const { subject } = this;
    const { request } = trial;
    if (request.exchange.streamed) return this.#skip(trial, 'Its answer is a stream.');
    const plain = await this.#goodRunOf(request);
    if (plain.obstacle) return this.#skip(trial, `The flow does not replay: ${plain.obstacle}`);
    if (!playedOf(plain, request)) return this.#skip(trial, 'The page does not wait for this answer of the capsule.');
    if (!matters(request, plain)) {
      this.#queue = this.#queue.filter((each) => each.request !== request);
      return;
    }
    const good = trial.good ? await runVariant(subject, trial.good()) : plain;
    if (good.obstacle) return this.#skip(trial, `The flow does not replay: ${good.obstacle}`);

    const first = trial.judge(await runVariant(subject, trial.changed(false)), good);
    if (!isBug(first)) return this.#close(trial, first);
    const run = await runVariant(subject, trial.changed(true));
    const second = trial.judge(run, good);
    // The second replay watches more closely, and may see a message that the first missed.
    if (!isBug(second)) return this.#close(trial, second);
    if (second.kind !== first.kind)
      return this.#skip(trial, `A second replay did not confirm a finding of kind ${first.kind}.`);
    this.#shaken.tried++;
    this.#shaken.confirmed.push({ ...second, trial, run, good });
    this.#queue = this.#queue.filter(({ cause }) => cause !== trial.cause);
  }

  #close(trial: Trial, judgement: Exclude<Judgement, Bug>): void {
    if (judgement) this.#skip(trial, judgement.undecided);
    else this.#shaken.tried++;
  }
}

function isBug(judgement: Judgement): judgement is Bug {
  return judgement !== undefined && 'kind' in judgement;
}
