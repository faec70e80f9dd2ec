/** What an agent may ask of its spaces, whichever face it asks through. The extension clamps and cuts the values. */
import * as z from 'zod';
import { parseLeniently } from '../actions/input.js';
import { toTabwrightError } from '../errors.js';
import { inputs } from './page/inputs.js';
import { refusal } from './refusal.js';

const pageLabel = z.string().regex(/^[A-Za-z0-9_-]{1,64}$/, 'expected 1 to 64 letters, digits, _ or -');
const text = z.string().max(100_000);
const waitMs = (max: number, usual: number): z.ZodDefault<z.ZodNumber> => z.number().min(0).max(max).default(usual);

export const FIELDS = {
  profileId: z.string().min(1).max(200).describe('Needed when several profiles are connected'),
  spaceId: z.string().min(1).max(200),
  url: text.refine((url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ''), 'expected an http or https URL'),
  label: text,
  leaseMs: z.number(),
  notifications: z.boolean(),
  reportIntervalMs: z.number(),
  pageLabel,
  tabId: z.int(),
  userConfirmed: z.boolean().describe('The person said so'),
  message: text,
  needsConfirmation: z.boolean().describe('Pause for review'),
  after: z.int().min(0).describe('An event sequence number'),
  keep: z.union([z.literal('all'), z.array(pageLabel).max(100)]),
  operation: z.object(inputs).keyof(),
  params: z.record(z.string(), z.unknown()),
};

const maybe = z.object(FIELDS).partial().shape;
const { profileId, label, leaseMs, notifications, reportIntervalMs, userConfirmed, after } = maybe;
const inSpace = z.strictObject({ spaceId: FIELDS.spaceId, profileId });
const onPage = inSpace.extend({ pageLabel: pageLabel.default('main') });

export const REQUESTS = {
  profiles: z.strictObject({}),
  open: z.strictObject({ url: FIELDS.url, profileId, label, leaseMs, notifications, reportIntervalMs }),
  list: z.strictObject({ profileId }),
  status: inSpace,
  claim: inSpace.extend({ userConfirmed }),
  pages: inSpace,
  'new-page': inSpace.extend({ pageLabel, url: FIELDS.url }),
  adopt: inSpace.extend({ pageLabel, tabId: FIELDS.tabId, userConfirmed }),
  'release-page': inSpace.extend({ pageLabel }),
  'close-page': inSpace.extend({ pageLabel, userConfirmed }),
  report: inSpace.extend({ message: text, needsConfirmation: maybe.needsConfirmation }),
  handoff: inSpace,
  resume: inSpace.extend({ userConfirmed }),
  stop: inSpace,
  events: inSpace.extend({ after }),
  finish: inSpace.extend({ keep: maybe.keep }),
  'wait-for-control': inSpace.extend({
    timeout: waitMs(3_600_000, 300_000),
    interval: z.number().min(1).max(60_000).default(500),
  }),
  'wait-for-popup': onPage.extend({ after, timeout: waitMs(300_000, 10_000) }),
  page: onPage.extend({ operation: FIELDS.operation, params: FIELDS.params.default({}) }),
};

export type RequestName = keyof typeof REQUESTS;
export type Request<Name extends RequestName> = z.output<(typeof REQUESTS)[Name]>;

export function parseRequest<Name extends RequestName>(name: Name, given: object): Request<Name> {
  const schema = REQUESTS[name];
  const fields = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  try {
    return parseLeniently(schema, fields) as Request<Name>;
  } catch (error) {
    const hint = `${name} takes ${Object.keys(schema.shape).join(', ') || 'no input'}.`;
    throw refusal('bad-input', toTabwrightError(error).reason, hint);
  }
}
