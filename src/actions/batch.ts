import * as z from 'zod';
import { seeingNoPage, seeingOnlyLastPage } from '../browser/settling/repeated-landmarks.js';
import { hasCode, TabwrightError, toTabwrightError } from '../errors.js';
import { quote, shorten, VIEW_BUDGET } from '../protocol/text.js';
import { type Action, type ActionContext, defineAction } from './action.js';
import { briefTexts, controlNames } from './batch/brief.js';
import type { Done } from './batch/step-lines.js';
import { checkedPlaces, isMet, type StopRule, stateOf } from './batch/stop-rule.js';
import { stepTexts, transcript } from './batch/transcript.js';
import { parseInput, selector } from './input.js';
import { errorText } from './wording/error-text.js';

const DEFAULT_ROUNDS = 20;
const MAX_STEPS_RUN = 1000;
/** In estimated tokens, which err on the high side. */
const REPLY_BUDGET = 20_000;

interface Step {
  action: Action;
  input: Record<string, unknown>;
}

type Snapshot = { title: string; lines: string[] };

interface Ending {
  pass: boolean;
  /** Why a batch that repeats stopped. */
  ending?: string;
}

function parseSteps(context: ActionContext, actions: { action: string }[]): Step[] {
  return actions.map(({ action: name, ...input }, index) => {
    try {
      const action = context.actions.find(name);
      parseInput(action, input);
      return { action, input };
    } catch (error) {
      const { reason, hint } = toTabwrightError(error);
      const known = context.actions.get(name)?.name ?? shorten(name, 80);
      throw new TabwrightError('BAD_INPUT', `Nothing was run. Action ${index + 1} (${known}): ${reason}`, hint);
    }
  });
}

const inRounds = (count: number): string => `${count} round${count === 1 ? '' : 's'}`;

class BatchRun {
  readonly done: Done[] = [];
  #round = 0;

  constructor(
    private readonly context: ActionContext,
    private readonly steps: Step[],
    private readonly rounds: number,
    private readonly condition: StopRule | undefined,
    private readonly isBrief: boolean,
  ) {}

  get isRepeated(): boolean {
    return this.rounds > 1 || this.condition !== undefined;
  }

  /** With a condition, a further round runs up to its first check, which tells whether the last one was enough. */
  async run(): Promise<Ending> {
    const { condition, steps } = this;
    const checked = checkedPlaces(steps.map(({ action }) => action));
    for (; condition || this.#round < this.rounds; this.#round++) {
      for (let place = 0; place <= steps.length; place++) {
        const ending = condition && checked.includes(place) ? await this.#check(condition, place) : undefined;
        if (ending) return ending;
        const step = steps[place];
        if (step) await this.#perform(step, place);
      }
    }
    return { pass: true };
  }

  async #check(condition: StopRule, place: number): Promise<Ending | undefined> {
    const met = await isMet(this.context, condition).catch(async (error) => {
      throw await this.#failure(`Checking ${condition.kind}`, toTabwrightError(error).message);
    });
    const rounds = this.#round + Number(place === this.steps.length);
    const state = stateOf(condition, met);
    if (met) return { pass: true, ending: `Stopped after ${inRounds(rounds)}: ${state}.` };
    if (rounds < this.rounds) return undefined;
    return { pass: false, ending: `[FAIL] Reached the limit of ${inRounds(rounds)}: ${state}. Raise repeat to go on.` };
  }

  async #perform({ action, input }: Step, place: number): Promise<void> {
    const { context, steps } = this;
    const subject = `Action ${place + 1} of ${steps.length} (${action.name})`;
    context.progress(action.name, this.done.length, this.condition ? undefined : steps.length * this.rounds);
    const reply = await context.run(action, input, { isBrief: this.isBrief }).catch(async (error) => {
      throw await this.#failure(subject, errorText(action.name, toTabwrightError(error)), !hasCode(error, 'AMBIGUOUS'));
    });
    if (reply.verdict?.pass === false) throw await this.#failure(subject, reply.text);
    this.done.push(reply);
    for (const image of reply.images) context.attach(image);
  }

  transcript(hasFailed: boolean): Promise<string> {
    const texts = this.isBrief ? briefTexts(this.done, hasFailed) : stepTexts(this.done, this.isRepeated);
    return transcript(this.context.session, texts, hasFailed ? VIEW_BUDGET : REPLY_BUDGET);
  }

  /** A brief batch has shown no page, and the agent needs one to choose another step. */
  async #pageNow(): Promise<string[]> {
    // A page that cannot be read, such as one behind a dialog, is explained by the failure itself.
    const view = await this.context.run<Snapshot>('browser_snapshot', {}).catch(() => undefined);
    return view ? [`Now on ${quote(view.data.title)}, with:`, ...controlNames(view.data.lines)] : [];
  }

  async #failure(subject: string, cause: string, needsPage = true): Promise<TabwrightError> {
    const round = this.isRepeated ? ` in round ${this.#round + 1}` : '';
    const earlier = await this.transcript(true);
    const lines = [
      `${subject}${round}: ${cause}`,
      ...(earlier ? ['Done before it:', earlier] : []),
      ...(this.isBrief && needsPage ? await this.#pageNow() : []),
    ];
    return new TabwrightError('BATCH_FAILED', lines.join('\n'), 'Later actions were not run.');
  }
}

export const batch = defineAction({
  name: 'browser_batch',
  description:
    'Several tools in one turn, to the first failure: [{action:"click",selector:"Next"}]. Repeats while, or until, a selector or text shows.',
  manual: {
    about: 'All input is checked first. A check that fails is a failure. [More](tools.md#batches).',
    actions: "Each has a tool's name, and that tool's input",
    while: 'Repeat while this is shown and enabled',
    until: 'Repeat until this is shown',
    brief: "Tell only writes, messages, warnings, reads and the last step. A failure lists the page's controls",
    repeat: `How many rounds to run; with \`while\` or \`until\`, the most (${DEFAULT_ROUNDS})`,
  },
  input: z
    .strictObject({
      actions: z
        .array(z.looseObject({ action: z.string() }))
        .min(1)
        .max(100),
      while: selector.optional(),
      until: selector.optional(),
      repeat: z.int().min(1).max(MAX_STEPS_RUN).optional(),
      brief: z.boolean().optional().describe('Messages, not pages'),
    })
    .refine((input) => !(input.while && input.until), 'Give while or until, not both')
    .refine(
      ({ actions, repeat = 1 }) => actions.length * repeat <= MAX_STEPS_RUN,
      `A batch repeats ${MAX_STEPS_RUN} actions at most`,
    ),
  effect: 'act',
  verdict: { of: ({ pass, ending }: Ending) => ({ pass, message: pass ? undefined : ending }) },
  selectors: ['while', 'until'],
  replay: { as: 'steps' },
  timing: 'open',
  async run(context, { actions, repeat, brief = false, ...conditions }) {
    context.journalAs({ actions: actions.map(({ action }) => context.actions.get(action)?.name ?? action) });
    const given = conditions.while ?? conditions.until;
    const kind = conditions.while ? 'while' : 'until';
    const condition: StopRule | undefined = given ? { kind, selector: given } : undefined;
    const rounds = repeat ?? (condition ? DEFAULT_ROUNDS : 1);
    const run = new BatchRun(context, parseSteps(context, actions), rounds, condition, brief);
    const ending = await (brief ? seeingNoPage : seeingOnlyLastPage)(context.session, () => run.run());
    const { done } = run;
    return {
      ...ending,
      text: await run.transcript(false),
      replies: done.map(({ text }) => text),
      results: done.map(({ data }) => data),
    };
  },
  render: ({ ending, text }: Ending & { text: string }) => [ending, text].filter(Boolean).join('\n'),
  unbounded: () => true,
});
