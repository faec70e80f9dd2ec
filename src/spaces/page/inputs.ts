/** What each page operation takes. The SDK's types are inferred from these. */
import * as z from 'zod';
import { QUERY_FIELDS } from '../../actions/extras/query.js';
import { selector } from '../../actions/input.js';
import { resubmit } from '../../actions/navigating/resubmit.js';

const MAX_STEPS = 20;
const NEEDS_TARGET = 'Give ref, selector or find';
const flag = z.boolean().optional();
const text = z.string().optional();
const required = z.string().min(1);
const words = required.max(10_000).optional();
const key = required.max(100);
const ref = z.string().regex(/^e\d+(@f\d+)?$/, 'expected a ref such as e12');
const role = z.string().regex(/^[a-z]+$/, 'expected a role such as button');
const maxBody = z.int().min(1).max(10_000_000);
const timed = { timeout: z.number().min(0).max(300_000).optional() };
const inSnapshot = { ref: ref.optional(), snapshotId: z.string().max(20).optional() };

export const find = z
  .strictObject({ role, name: required.max(1000), nth: z.int().min(0), selector })
  .partial()
  .refine(({ role, name, selector }) => role ?? name ?? selector, 'Give role, name or selector');

const targetFields = { ...inSnapshot, selector: selector.optional(), find: find.optional() };
export const target = z.union([selector, z.strictObject(targetFields)]);

export function hasTarget({ ref, selector, find }: Partial<Record<keyof typeof targetFields, unknown>>): boolean {
  return Boolean(ref ?? selector ?? find);
}

const state = { checked: flag, value: text, text };

export const expectation = z.strictObject({
  ...state,
  /** `true` for the target itself, or a selector or text. */
  gone: z.union([z.boolean(), words]).optional(),
  /** A selector or text. */
  appears: words,
});

export const condition = z
  .strictObject({
    ...targetFields,
    ...state,
    urlContains: words,
    selectorExists: selector.optional(),
    textContains: words,
    not: flag,
  })
  .refine(
    (given) => given.urlContains ?? given.selectorExists ?? given.textContains ?? hasTarget(given),
    'Give urlContains, selectorExists, textContains or a target',
  );

/** `real` is accepted and ignored, since input is always real. */
const effect = { expect: expectation.optional(), real: flag };
const point = { x: z.number().optional(), y: z.number().optional() };
const click = { ...effect, ...point, dragTo: target.optional() };
const fill = { ...effect, text: z.string().max(1_000_000), clear: flag, submit: flag };
const select = { ...effect, value: z.string() };
const press = {
  ...effect,
  key: z.union([key, z.array(key).min(1).max(50)]),
  repeat: z.int().min(1).max(50).optional(),
};
const scroll = {
  ...inSnapshot,
  to: z.enum(['top', 'bottom']).optional(),
  times: z.int().min(1).max(50).optional(),
  /** The longest wait for more content between two scrolls. */
  wait: z.number().min(0).max(10_000).optional(),
};

export const formField = z
  .strictObject({ ...targetFields, ...state, clear: flag })
  .refine(hasTarget, NEEDS_TARGET)
  .refine(({ text, value, checked }) => (text ?? value ?? checked) !== undefined, 'Give text, value or checked');

/** Every operation and most steps take `timeout`, in milliseconds. */
function takes<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape & typeof timed, z.core.$strict> {
  return z.strictObject({ ...shape, ...timed });
}

const plainSteps = [
  takes({ do: z.literal('click'), ...targetFields, ...click }).refine(
    (step) => hasTarget(step) || (step.x !== undefined && step.y !== undefined),
    NEEDS_TARGET,
  ),
  takes({ do: z.literal('type'), ...targetFields, ...fill }).refine(hasTarget, NEEDS_TARGET),
  takes({ do: z.literal('select'), ...targetFields, ...select }).refine(hasTarget, NEEDS_TARGET),
  takes({ do: z.literal('fill'), fields: z.array(formField).min(1).max(50), ...effect }),
  takes({ do: z.literal('key'), ...targetFields, ...press }),
  takes({ do: z.literal('wait'), for: z.enum(['selector', 'text', 'idle']).optional(), value: words }).refine(
    (step) => step.value !== undefined || (step.for ?? 'idle') === 'idle',
    'value is required',
  ),
  takes({ do: z.literal('scroll'), ...scroll }),
  takes({ do: z.literal('navigate'), url: required }),
  takes({ do: z.literal('read'), ...targetFields, attr: required.regex(/^[\w:-]+$/).optional(), contains: text }),
  z.strictObject({ do: z.literal('assert'), cond: condition }),
] as const;

export const plainStep = z.discriminatedUnion('do', plainSteps, {
  error: 'expected click, type, select, fill, key, wait, scroll, navigate, read or assert; blocks do not nest',
});
const block = z.array(plainStep).max(MAX_STEPS);

function usesRef(value: unknown): boolean {
  if (!value || typeof value !== 'object') return false;
  return Object.entries(value).some(([name, each]) => (name === 'ref' && each !== undefined) || usesRef(each));
}

const step = z.discriminatedUnion('do', [
  ...plainSteps,
  z
    .strictObject({
      do: z.literal('repeat'),
      steps: block.min(1),
      until: condition.optional(),
      max: z.int().min(1).max(25).default(10),
    })
    .refine((repeat) => !usesRef(repeat), 'A repeat takes no refs: use find or selector'),
  // biome-ignore lint/suspicious/noThenProperty: the name is part of the SDK, and its value is never a function
  z.strictObject({ do: z.literal('if'), cond: condition, then: block.optional(), else: block.optional() }),
]);

export const inputs = {
  goto: takes({ url: required }),
  goBack: takes({ resubmit }),
  goForward: takes({ resubmit }),
  reload: takes({ resubmit }),
  snapshot: takes({}),
  readText: takes({ format: z.enum(['markdown', 'text']).default('markdown') }),
  screenshot: takes({ full: flag }),
  click: takes({ target: target.optional(), ...click }),
  hover: takes({ target: target.optional(), ...effect, ...point }),
  fill: takes({ target, ...fill }),
  select: takes({ target, ...select }),
  press: takes({ target: target.optional(), ...press }),
  scroll: takes(scroll),
  dialog: takes({ accept: flag, text, ...effect }),
  upload: takes({ target, paths: z.union([required, z.array(required)]), ...effect }),
  download: takes({ target }),
  query: takes(QUERY_FIELDS),
  evaluate: takes({ expr: required }),
  fetch: takes({
    url: required.max(100_000),
    init: z.record(z.string(), z.unknown()).optional(),
    maxBody: maxBody.default(200_000),
    binary: flag,
  }),
  network: takes({
    match: z.string().default(''),
    /** Part of the URL whose response body is wanted. */
    body: required.optional(),
    /** Which of the responses that `body` matches; 0 is the newest. */
    index: z.int().min(0).default(0),
    reload: flag,
    resubmit,
    maxBody: maxBody.default(120_000),
  }),
  act: takes({ steps: z.array(step).min(1).max(MAX_STEPS), snapshotId: text, allowSensitive: flag }),
  waitForSelector: takes({ selector }),
  waitForText: takes({ text: required }),
  waitForIdle: takes({}),
  waitForURL: takes({ url: z.union([required, z.strictObject({ source: z.string().max(1000), flags: text })]) }),
};

/** An operation's input once its defaults are filled in. */
export type Parsed<Name extends keyof typeof inputs> = z.output<(typeof inputs)[Name]>;
