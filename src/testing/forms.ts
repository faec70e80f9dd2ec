import * as z from 'zod';
import { type ActionContext, defineAction } from '../actions/action.js';
import { FormField, fillField } from '../actions/fields/fill.js';
import { selector } from '../actions/input.js';
import type { Frame } from '../browser/frames.js';
import { isInterruption } from '../browser/settling/settle.js';
import { DocumentGone } from '../browser/tab-call.js';
import { hasCode, toTabwrightError } from '../errors.js';
import { SECRET_PLACEHOLDER } from '../policy/redactor.js';
import type { FormReview } from '../protocol/fields.js';
import { quote } from '../protocol/text.js';
import { parseLine } from '../protocol/view-line.js';
import { pictureOf } from './page-faults.js';
import { withoutAdvice } from './runner/failure-text.js';

const FIELD_MS = 5000;
const SIGN_IN_MS = 15_000;

/** The frames that still show the document in which a field was filled. */
function unmoved(worlds: Map<Frame, Frame['world']>): Frame[] {
  return [...worlds].flatMap(([frame, world]) => (frame.world === world ? frame : []));
}

/** Asks each frame. One that has moved on, or is behind a dialog, has no form left to tell of. */
async function ask<Value>(frames: Frame[], question: (frame: Frame) => Promise<Value>): Promise<Value[]> {
  const answers = frames.map((frame) =>
    question(frame).then(
      (answer) => [answer],
      (error) => (isInterruption(error) || error instanceof DocumentGone ? [] : Promise.reject(error)),
    ),
  );
  return (await Promise.all(answers)).flat(1) as Value[];
}

/** Each reply told what its own field changed. Of the lines for one element, the last holds. */
function latest(changes: string[]): string[] {
  const subjectOf = (line: string): number | string => parseLine(line).ref ?? line;
  const last = new Map(changes.map((line, index) => [subjectOf(line), index]));
  return changes.filter((line, index) => last.get(subjectOf(line)) === index);
}

export const fillForm = defineAction({
  name: 'test_fill_form',
  description: 'Fill fields of any kind, by label or ref. "true" checks a box.',
  manual: { fields: '[The fields](tools.md#forms)' },
  input: z.strictObject({ fields: z.array(FormField).min(1).max(200) }),
  effect: 'act',
  verdict: { of: ({ pass, message }) => ({ pass, message }) },
  selectors: ['fields.selector'],
  replay: { as: 'steps' },
  timing: 'open',
  async run(context, { fields }) {
    context.journalAs({ fields: fields.map(({ selector }) => selector) });
    const failures: FormReview['undone'] = [];
    const changes: string[] = [];
    const worlds = new Map<Frame, Frame['world']>();
    for (const field of fields) {
      try {
        const { frame, ...filling } = await fillField(context, field, { timeout: context.timeoutMs ?? FIELD_MS });
        changes.push(...filling.changes);
        worlds.set(frame, frame.world);
        const turn = await context.turn();
        await ask([frame], () => turn.call(frame, 'noteFilled'));
      } catch (error) {
        context.signal.throwIfAborted();
        failures.push({ selector: field.selector, reason: withoutAdvice(toTabwrightError(error)) });
      }
    }
    const reviews = await ask(unmoved(worlds), async (frame) => (await context.turn()).call(frame, 'reviewForm'));
    failures.push(...reviews.flatMap(({ undone }) => undone));
    const filled = fields.length - failures.length;
    const errors = failures.map(({ selector, reason }) => `Failed: ${quote(selector)}: ${reason}`);
    const message = [`Filled ${filled}/${fields.length} fields.`, ...errors].join('\n');
    const invalid = reviews.flatMap((review) => review.invalid);
    return { pass: !errors.length, filled, total: fields.length, message, invalid, changes: latest(changes) };
  },
  render: ({ message, invalid, changes }) =>
    [message, ...invalid.map((field: string) => `Invalid: ${field}`), ...changes].join('\n'),
});

const SignIn = z.strictObject({
  url: z.string().min(1),
  usernameSelector: selector,
  usernameValue: z.string(),
  passwordSelector: selector,
  passwordValue: z.string(),
  submitSelector: selector,
  waitForUrl: z.string().min(1).optional(),
  waitForSelector: selector.optional(),
});

async function signIn(context: ActionContext, input: z.output<typeof SignIn>): Promise<void> {
  const { waitForUrl: url, waitForSelector, passwordSelector } = input;
  const timeout = context.timeoutMs ?? SIGN_IN_MS;
  await context.run('browser_navigate', { url: input.url });
  await context.run('browser_type', { selector: input.usernameSelector, value: input.usernameValue, timeout });
  // Its field may not be marked as a password's. The user name has gone first, since it may be the same word.
  if (!input.passwordValue.match(SECRET_PLACEHOLDER)) context.session.redactor.add(input.passwordValue);
  await context.run('browser_type', { selector: passwordSelector, value: input.passwordValue, timeout });
  await context.run('browser_click', { selector: input.submitSelector, timeout });
  // A quiet network would also follow a wrong password, so by default the form itself has to go.
  const sign = waitForSelector ? { selector: waitForSelector } : { selector: passwordSelector, gone: true };
  await context.run('browser_wait', { ...(url ? { url } : sign), timeout });
}

export const authFlow = defineAction({
  name: 'test_auth_flow',
  description: 'Sign in and check that it worked.',
  manual: {
    about:
      'It waits 15 s for `waitForUrl`, or else for `waitForSelector`. With neither, the password field must go away.',
    url: 'The sign-in page',
    usernameSelector: "The user name's field",
    usernameValue: 'The user name',
    passwordSelector: "The password's field",
    passwordValue: 'The password, or `{{secret:NAME}}`',
    submitSelector: 'What to click then',
    waitForUrl: 'A glob or a substring',
    waitForSelector: 'An element that shows success',
  },
  input: SignIn,
  effect: 'act',
  verdict: { of: ({ pass, message }) => ({ pass, message }) },
  selectors: ['usernameSelector', 'passwordSelector', 'submitSelector', 'waitForSelector'],
  replay: { as: 'steps' },
  timing: 'open',
  async run(context, input) {
    const { session } = context;
    const isPlaceholder = /^\{\{secret:\w+\}\}$/.test(input.passwordValue);
    if (!isPlaceholder) {
      context.journalAs({ ...input, passwordValue: '••••' });
    }
    let message = '';
    try {
      await signIn(context, input);
    } catch (error) {
      context.signal.throwIfAborted();
      if (hasCode(error, 'BLOCKED', 'RATE_LIMITED', 'MISSING_SECRET', 'BAD_INPUT')) throw error;
      message = withoutAdvice(toTabwrightError(error));
    }
    const picture = await pictureOf(context);
    if (picture) context.attach({ data: picture, mimeType: 'image/png' });
    return { pass: !message, message, url: session.active?.url ?? 'about:blank' };
  },
  render: ({ pass, message, url }) =>
    `Auth Flow: ${pass ? 'SUCCESS' : 'FAILED'}\nFinal URL: ${url}${pass ? '' : `\nError: ${message}`}`,
});
