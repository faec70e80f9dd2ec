import * as z from 'zod';
import { type ActionContext, defineAction } from '../actions/action.js';
import { selector } from '../actions/input.js';
import { type Inspection, inspect } from '../browser/inspect.js';
import { poll } from '../browser/waiting.js';
import { hasCode, TabwrightError, toTabwrightError } from '../errors.js';
import { SECRET_PLACEHOLDER } from '../policy/redactor.js';
import { quote } from '../protocol/text.js';
import { pictureOf } from './page-faults.js';

const FIELD_MS = 5000;
const SIGN_IN_MS = 15_000;
const GROUP_LIMIT = 200;

const Field = z.strictObject({
  selector,
  value: z.string(),
  type: z.enum(['text', 'select', 'checkbox', 'radio']).optional(),
});
type Field = z.output<typeof Field>;

async function toggle(context: ActionContext, { selector, value, type }: Field, timeout: number): Promise<void> {
  const turn = await context.turn();
  const until = (target: string, holds: (found: Inspection) => boolean): Promise<Inspection> =>
    poll(() => inspect(turn, target, GROUP_LIMIT), holds, timeout, context.signal);
  const { elements } = await until(selector, ({ count }) => count > 0);
  const isGroup = type === 'radio' && elements.length > 1;
  const index = isGroup ? elements.findIndex(({ attributes }) => attributes.value === value) : 0;
  const element = elements[index];
  if (!element)
    throw new TabwrightError('NOT_FOUND', isGroup ? `No radio has the value ${quote(value)}.` : 'Nothing matches.');
  if (elements.length > 1 && !isGroup) throw new TabwrightError('AMBIGUOUS', `${elements.length} elements match.`);
  const wanted = type === 'radio' || value.trim().toLowerCase() === 'true';
  const target = isGroup ? `${selector} >> nth=${index}` : selector;
  await context.run('browser_check', { selector: target, checked: wanted, timeout });
}

async function fill(context: ActionContext, field: Field, timeout: number): Promise<void> {
  const { type, ...input } = field;
  if (type === 'checkbox' || type === 'radio') return toggle(context, field, timeout);
  await context.run(type === 'select' ? 'browser_select_option' : 'browser_type', { ...input, timeout });
}

export const fillForm = defineAction({
  name: 'test_fill_form',
  description: 'Fill fields. "true" checks a checkbox.',
  manual: { fields: '[The fields](../testing.md#forms)' },
  input: z.strictObject({ fields: z.array(Field).min(1).max(200) }),
  effect: 'act',
  verdict: { of: ({ pass, message }) => ({ pass, message }) },
  selectors: ['fields.selector'],
  replay: { as: 'steps' },
  timing: 'open',
  async run(context, { fields }) {
    context.journalAs({ fields: fields.map(({ selector }) => selector) });
    const errors: string[] = [];
    for (const field of fields) {
      await fill(context, field, context.timeoutMs ?? FIELD_MS).catch((error) => {
        context.signal.throwIfAborted();
        errors.push(`Failed: ${quote(field.selector)}: ${toTabwrightError(error).message}`);
      });
    }
    const filled = fields.length - errors.length;
    const message = [`Filled ${filled}/${fields.length} fields.`, ...errors].join('\n');
    return { pass: !errors.length, filled, total: fields.length, message };
  },
  render: ({ message }) => message,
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
      message = toTabwrightError(error).message;
    }
    const picture = await pictureOf(context);
    if (picture) context.attach({ data: picture, mimeType: 'image/png' });
    return { pass: !message, message, url: session.active?.url ?? 'about:blank' };
  },
  render: ({ pass, message, url }) =>
    `Auth Flow: ${pass ? 'SUCCESS' : 'FAILED'}\nFinal URL: ${url}${pass ? '' : `\nError: ${message}`}`,
});
