import * as z from 'zod';
import { defineAction } from '../actions/action.js';
import { selector } from '../actions/input.js';
import { clearedUpTo } from '../actions/logs.js';
import { expectedWithSecrets } from '../actions/secrets.js';
import { type Inspection, inspect } from '../browser/inspect.js';
import type { Turn } from '../browser/turn.js';
import { poll } from '../browser/waiting.js';
import type { ElementFacts } from '../protocol/page.js';
import { quote, shorten } from '../protocol/text.js';
import { assertionCode } from './assertion-code.js';
import { consoleErrors } from './page-faults.js';

const ACTUAL_CHARS = 1000;

const Fields = z.strictObject({
  type: z.enum([
    'exists',
    'notExists',
    'textContains',
    'textEquals',
    'hasAttribute',
    'hasClass',
    'isVisible',
    'isEnabled',
    'urlContains',
    'urlEquals',
    'countEquals',
    'consoleNoErrors',
  ]),
  selector: selector.optional(),
  expected: z.union([z.string(), z.number()]).optional(),
  attribute: z.string().min(1).optional(),
});
export type Assertion = z.output<typeof Fields>;

interface Finding {
  pass: boolean;
  actual: string | number;
}

export interface Verdict extends Finding {
  message: string;
  expected: string | number;
}

interface Question {
  turn: Turn;
  selector: string;
  expected: string;
  attribute: string;
  /** Whether `text` is, or contains, what is expected. */
  equals(text: string): Finding;
  contains(text: string): Finding;
}

interface Rule {
  needs: ('selector' | 'expected' | 'attribute')[];
  /** Completes "<subject> should". */
  claim: string;
  /** What is expected, for a rule that is not told. */
  wants?: string;
  look(question: Question): Promise<Finding>;
}

const ofMatches =
  (judge: (found: Inspection, question: Question) => Finding): Rule['look'] =>
  async (question) =>
    judge(await inspect(question.turn, question.selector, 1), question);

const ofFirst = (judge: (element: ElementFacts, question: Question) => Finding): Rule['look'] =>
  ofMatches(({ elements: [first] }, question) =>
    first ? judge(first, question) : { pass: false, actual: '(no element matches)' },
  );

const RULES: Record<Assertion['type'], Rule> = {
  exists: {
    needs: ['selector'],
    claim: 'exist',
    wants: 'a match',
    look: ofMatches(({ count }) => ({ pass: count > 0, actual: count })),
  },
  notExists: {
    needs: ['selector'],
    claim: 'not exist',
    wants: 'no match',
    look: ofMatches(({ count }) => ({ pass: count === 0, actual: count })),
  },
  countEquals: {
    needs: ['selector', 'expected'],
    claim: 'have a count of',
    look: ofMatches(({ count }, { expected }) => ({ pass: count === Number(expected), actual: count })),
  },
  textContains: {
    needs: ['selector', 'expected'],
    claim: 'contain the text',
    look: ofFirst(({ text }, { contains }) => contains(text)),
  },
  textEquals: {
    needs: ['selector', 'expected'],
    claim: 'have the text',
    look: ofFirst(({ text }, { equals }) => equals(text.trim())),
  },
  hasAttribute: {
    needs: ['selector', 'attribute'],
    claim: 'have the attribute',
    look: ofFirst(({ attributes }, { attribute, equals }) => {
      const [, value] = Object.entries(attributes).find(([name]) => name.toLowerCase() === attribute) ?? [];
      return value === undefined ? { pass: false, actual: '(no such attribute)' } : equals(value);
    }),
  },
  hasClass: {
    needs: ['selector', 'expected'],
    claim: 'have the class',
    look: ofFirst(({ className }, { expected }) => ({
      pass: expected.split(/\s+/).every((name) => className.split(/\s+/).includes(name)),
      actual: className,
    })),
  },
  isVisible: {
    needs: ['selector'],
    claim: 'be visible',
    wants: 'visible',
    look: ofFirst(({ visible }) => ({ pass: visible, actual: visible ? 'visible' : 'hidden' })),
  },
  isEnabled: {
    needs: ['selector'],
    claim: 'be enabled',
    wants: 'enabled',
    look: ofFirst(({ enabled }) => ({ pass: enabled, actual: enabled ? 'enabled' : 'disabled' })),
  },
  urlContains: { needs: ['expected'], claim: 'contain', look: async ({ turn, contains }) => contains(turn.tab.url) },
  urlEquals: {
    needs: ['expected'],
    claim: 'be',
    async look({ turn: { tab }, expected, equals }) {
      return URL.parse(expected)?.href === tab.url ? { pass: true, actual: tab.url } : equals(tab.url);
    },
  },
  consoleNoErrors: {
    needs: [],
    claim: 'have no errors',
    wants: 'no errors',
    async look({ turn }) {
      // Events that the page has already sent arrive before its answer.
      await inspect(turn, 'html', 0);
      const errors = consoleErrors(turn.session, turn.session.state(clearedUpTo).console);
      return { pass: !errors.length, actual: errors.join('\n') || 'no errors' };
    },
  },
};

const Input = Fields.superRefine((input, context) => {
  const refuse = (field: string, message: string): void => context.addIssue({ code: 'custom', path: [field], message });
  const { type, expected } = input;
  for (const field of RULES[type].needs) if (input[field] === undefined) refuse(field, `${type} needs it`);
  if (expected === undefined) return;
  const text = String(expected).trim();
  if (type === 'countEquals' && !/^\d+$/.test(text)) refuse('expected', 'countEquals needs a whole number');
  if (/Contains|Class/.test(type) && !text) refuse('expected', `${type} needs some text`);
});

function messageFor({ type, selector = '', expected, attribute = '' }: Assertion): string {
  const { needs, claim, wants } = RULES[type];
  const subject = needs.includes('selector') ? quote(selector) : type.startsWith('url') ? 'The URL' : 'The console';
  const value = type === 'countEquals' ? String(expected) : quote(String(expected));
  const objects = [
    ...(needs.includes('attribute') ? [quote(attribute)] : []),
    ...(wants || expected === undefined ? [] : [value]),
  ];
  return `${subject} should ${claim} ${objects.join(' = ')}`.trim();
}

export const actualLine = (actual: string | number): string => `Actual: ${JSON.stringify(actual)}`;

export const assert = defineAction({
  name: 'test_assert',
  aliases: ['assert'],
  description: 'Check the page, retrying until timeout.',
  manual: {
    type: '[The assertion](../testing.md#assertions)',
    selector: 'The element',
    expected: 'The text, class, URL, count or value',
    attribute: 'For `hasAttribute`',
  },
  input: Input,
  effect: 'read',
  verdict: { of: (verdict: Verdict) => verdict },
  selectors: ['selector'],
  replay: {
    as: 'check',
    checks({ type, attribute = '' }) {
      if (type === 'countEquals' || type === 'notExists') return 'matches';
      if (type === 'textContains' || type === 'textEquals') return 'text';
      return type === 'hasClass' ? '@class' : type === 'hasAttribute' ? `@${attribute.toLowerCase()}` : undefined;
    },
    title: messageFor,
    playwright: assertionCode,
  },
  addressField: ({ type }) => (type === 'urlEquals' ? 'expected' : undefined),
  timing: 'waits',
  async run(context, input): Promise<Verdict> {
    const { type, selector = '', attribute = '' } = input;
    const { redactor } = context.session;
    const given = String(input.expected ?? '');
    const expected = type === 'textEquals' || type === 'hasClass' ? given.trim() : given;
    // A stored step holds a secret's placeholder where the page holds its value.
    const filled = expectedWithSecrets(context.session, expected);
    const holds = (actual: string, fits: (text: string, wanted: string) => boolean): boolean =>
      fits(actual, filled) || (expected.includes('{{secret:') && fits(redactor.text(actual), expected));
    const question: Question = {
      turn: await context.turn(),
      selector,
      expected,
      attribute: attribute.toLowerCase(),
      equals: (actual) => ({ pass: input.expected === undefined || holds(actual, Object.is), actual }),
      contains: (actual) => ({ pass: holds(actual, (text, wanted) => text.includes(wanted)), actual }),
    };
    const rule = RULES[type];
    // An error that has been logged stays logged, so waiting could not help.
    const waitMs = type === 'consoleNoErrors' ? 0 : context.waitMs;
    const { pass, actual } = await poll(
      () => rule.look(question),
      (finding) => finding.pass,
      waitMs,
      context.signal,
    );
    return {
      pass,
      message: messageFor(input),
      expected: rule.wants ?? input.expected ?? 'any value',
      // Cut after redacting, or the start of a secret could be left.
      actual: typeof actual === 'string' ? shorten(redactor.text(actual), ACTUAL_CHARS) : actual,
    };
  },
  render: ({ pass, message, actual }) => `[${pass ? 'PASS' : 'FAIL'}] ${message}\n${actualLine(actual)}`,
});
