import { defineAction } from '../actions/action.js';
import { poll } from '../async/waiting.js';
import type { Checked } from '../protocol/locator.js';
import { quote, shorten } from '../protocol/text.js';
import { type Assertion, AssertionInput, resolved } from './assertions/input.js';
import { assertionCode } from './assertions/playwright.js';
import { RULES } from './assertions/rules.js';

const ACTUAL_CHARS = 1000;

export interface Verdict {
  pass: boolean;
  message: string;
  expected: string | number;
  actual: string | number;
}

function subjectOf({ type, selector, method, status, count }: Assertion): string {
  if (selector) return quote(selector);
  if (type !== 'requestSent') return type === 'consoleNoErrors' ? 'The console' : 'The URL';
  const noun = count === undefined || count === 1 ? 'request' : 'requests';
  return [count ?? 'A', method?.toUpperCase(), noun, status && `with status ${status}`]
    .filter((word) => word !== undefined)
    .join(' ');
}

function objectOf({ type, expected, attribute }: Assertion): string {
  if (type === 'exists' || type === 'notExists') return '';
  if (/^(is|count|console)/.test(type)) return expected ?? '';
  return [attribute, expected].flatMap((text) => (text === undefined ? [] : quote(text))).join(' = ');
}

function messageFor(input: Assertion): string {
  const assertion = resolved(input);
  return `${subjectOf(assertion)} should ${RULES[assertion.type].claim} ${objectOf(assertion)}`.trim();
}

function checkedBy(input: Assertion): Checked | undefined {
  const { type, attribute = '' } = resolved(input);
  if (type === 'countEquals' || type === 'notExists' || type === 'isHidden') return 'matches';
  if (type === 'textContains' || type === 'textEquals' || type === 'textMatches') return 'text';
  return type === 'hasClass' ? '@class' : type === 'hasAttribute' ? `@${attribute.toLowerCase()}` : undefined;
}

export const actualLine = (actual: string | number): string => `Actual: ${JSON.stringify(actual)}`;

export const assert = defineAction({
  name: 'test_assert',
  aliases: ['assert'],
  description: 'Check the page, retrying until timeout. requestSent: expected is the URL, since the last input.',
  manual: {
    type: '[The assertion](scenarios.md#assertions)',
    selector: 'The element',
    expected: 'The text, pattern, class, URL, count or value',
    attribute: 'For `hasAttribute`',
    method: 'For `requestSent`',
    status: 'For `requestSent`',
    count: 'For `requestSent`; by default, one or more',
  },
  input: AssertionInput,
  effect: 'read',
  verdict: { of: (verdict: Verdict) => verdict },
  selectors: ['selector'],
  replay: {
    as: 'check',
    checks: checkedBy,
    title: messageFor,
    playwright: (input, code) => assertionCode(resolved(input), code),
  },
  addressField: ({ type }) => (type === 'urlEquals' ? 'expected' : undefined),
  timing: 'waits',
  async run(context, input): Promise<Verdict> {
    const assertion = resolved(input);
    const { type, selector = '', expected = 'any value' } = assertion;
    const question = { ...assertion, selector, context, turn: await context.turn() };
    // An error that has been logged stays logged, so waiting could not help.
    const waitMs = type === 'consoleNoErrors' ? 0 : context.waitMs;
    const { pass, actual, note } = await poll(
      () => RULES[type].look(question),
      (finding) => finding.pass,
      waitMs,
      context.signal,
    );
    return {
      pass,
      message: messageFor(input) + (note && !pass ? `, but ${note}` : ''),
      expected: type === 'countEquals' ? Number(expected) : expected,
      // Cut after redacting, or the start of a secret could be left.
      actual: typeof actual === 'string' ? shorten(context.session.redactor.text(actual), ACTUAL_CHARS) : actual,
    };
  },
  render: ({ pass, message, actual }) => `[${pass ? 'PASS' : 'FAIL'}] ${message}\n${actualLine(actual)}`,
});
