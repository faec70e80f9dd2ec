/** What each assertion takes. A field that it would ignore is refused, since the check would not be the one meant. */
import * as z from 'zod';
import { selector } from '../../actions/input.js';
import { messageOf } from '../../errors.js';

const Fields = z.strictObject({
  type: z.enum([
    'exists',
    'notExists',
    'textContains',
    'textEquals',
    'textMatches',
    'valueEquals',
    'hasAttribute',
    'hasClass',
    'isVisible',
    'isHidden',
    'isEnabled',
    'isDisabled',
    'isChecked',
    'urlContains',
    'urlEquals',
    'countEquals',
    'consoleNoErrors',
    'requestSent',
  ]),
  selector: selector.optional(),
  expected: z.string().optional(),
  attribute: z.string().min(1).optional(),
  method: z
    .string()
    .trim()
    .regex(/^[a-z-]+$/i, 'expected a method such as POST')
    .optional(),
  status: z.number().int().min(100).max(599).optional(),
  count: z.number().int().min(0).optional(),
});

export type Assertion = z.output<typeof Fields>;
export type AssertionType = Assertion['type'];
type Field = Exclude<keyof Assertion, 'type'>;

interface Shape {
  needs: Field[];
  takes?: Field[];
  /** For a claim that is true or false: the word for it, and what `expected: "false"` turns it into. */
  claim?: { word: string; opposite?: AssertionType };
}

const yesOrNo = (word: string, opposite: AssertionType): Shape => ({ needs: ['selector'], claim: { word, opposite } });
const COMPARISON: Shape = { needs: ['selector', 'expected'] };

const SHAPES: Record<AssertionType, Shape> = {
  exists: yesOrNo('a match', 'notExists'),
  notExists: yesOrNo('no match', 'exists'),
  isVisible: yesOrNo('visible', 'isHidden'),
  isHidden: yesOrNo('hidden', 'isVisible'),
  isEnabled: yesOrNo('enabled', 'isDisabled'),
  isDisabled: yesOrNo('disabled', 'isEnabled'),
  isChecked: yesOrNo('checked', 'isChecked'),
  countEquals: COMPARISON,
  textContains: COMPARISON,
  textEquals: COMPARISON,
  textMatches: COMPARISON,
  valueEquals: COMPARISON,
  hasClass: COMPARISON,
  hasAttribute: { needs: ['selector', 'attribute'], takes: ['expected'] },
  urlContains: { needs: ['expected'] },
  urlEquals: { needs: ['expected'] },
  consoleNoErrors: { needs: [], claim: { word: 'no errors' } },
  requestSent: { needs: ['expected'], takes: ['method', 'status', 'count'] },
};

const NEEDS_TEXT: AssertionType[] = ['textContains', 'textMatches', 'hasClass', 'urlContains', 'requestSent'];

const wordOf = (expected = ''): string => expected.trim().toLowerCase();

/** `pattern`, or `/pattern/flags`. */
export function patternOf(expected: string): RegExp {
  const [, source = expected, flags = ''] = /^\/(.+)\/([gimsu]*)$/s.exec(expected) ?? [];
  return new RegExp(source, flags.replace('g', ''));
}

function faultInExpected(type: AssertionType, expected: string): string | undefined {
  const { claim } = SHAPES[type];
  const word = wordOf(expected);
  if (claim) {
    const isUnderstood = ['', 'true', claim.word].includes(word) || (word === 'false' && claim.opposite);
    return isUnderstood ? undefined : `${type} takes ${claim.opposite ? 'true, false or nothing' : 'none'}`;
  }
  if (type === 'countEquals' && !/^\d+$/.test(word)) return 'countEquals needs a whole number';
  if (NEEDS_TEXT.includes(type) && !word) return `${type} needs some text`;
  try {
    if (type === 'textMatches') patternOf(expected);
  } catch (error) {
    return messageOf(error);
  }
  return undefined;
}

export const AssertionInput = Fields.superRefine((input, context) => {
  const refuse = (field: string, message: string): void => context.addIssue({ code: 'custom', path: [field], message });
  const { type, expected, ...others } = input;
  const { needs, takes = [] } = SHAPES[type];
  for (const field of needs) if (input[field] === undefined) refuse(field, `${type} needs it`);
  for (const [field, value] of Object.entries(others))
    if (value !== undefined && ![...needs, ...takes].includes(field as Field))
      refuse(field, `${type} does not take it`);
  const fault = expected !== undefined && faultInExpected(type, expected);
  if (fault) refuse('expected', fault);
});

/** The assertion with a true or false `expected` worked in. Each claim's `expected` is then its word. */
export function resolved(input: Assertion): Assertion {
  const { claim } = SHAPES[input.type];
  if (!claim) return input;
  if (wordOf(input.expected) !== 'false') return { ...input, expected: claim.word };
  if (input.type === 'isChecked') return { ...input, expected: 'unchecked' };
  return resolved({ ...input, type: claim.opposite ?? input.type, expected: undefined });
}
