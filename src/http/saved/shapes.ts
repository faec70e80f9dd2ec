/** The requests and answers of `/v1/saved`, for its routes and its OpenAPI document. */
import * as z from 'zod';
import { SAVED_KINDS } from '../../protocol/saved-work/saved.js';

export const ListQuery = z.strictObject({
  offset: z.int().min(0).default(0),
  limit: z.int().min(1).max(100).default(25),
});

export const ExportQuery = z.strictObject({ format: z.enum(['scenario', 'playwright']).default('scenario') });

const text = z.string().optional();
const image = z.string().startsWith('data:image/');
const verdict = z.enum(['pass', 'fail', 'skip']);
const Images = z.object({ expected: image.optional(), actual: image.optional(), diff: image.optional() });

const Step = z.object({
  name: z.string(),
  action: z.string(),
  status: verdict,
  durationMs: z.number().optional(),
  input: text,
  findings: z.array(z.object({ kind: z.string(), details: z.string(), expected: text, actual: text })).optional(),
  error: text,
  expected: text,
  actual: text,
  screenshot: image.optional(),
  comparison: Images.optional(),
  consoleErrors: z.array(z.string()).optional(),
  failedRequests: z.array(z.string()).optional(),
  requests: z.array(z.string()).optional(),
  blockedRequests: z.array(z.string()).optional(),
  url: text,
  notes: z.array(z.string()).optional(),
});
const titled = { title: z.string(), steps: z.array(Step) };

export const CapsuleView = z.object({
  kind: z.literal('capsule'),
  ...titled,
  capturedAt: z.string(),
  browserBuild: z.string(),
  requests: z.int(),
  replayMs: z.number().optional(),
  warnings: z.array(z.string()),
});

const Scenario = z.object({
  name: z.string(),
  file: z.string(),
  status: z.enum([...verdict.options, 'flaky']),
  durationMs: z.number(),
  error: text,
  steps: z.array(Step),
  notes: z.array(z.string()).optional(),
  earlierAttempts: z.array(z.object({ error: text, steps: z.array(Step) })).optional(),
});
const Suite = z.object({
  kind: z.literal('suite'),
  title: z.string(),
  startedAt: z.string(),
  durationMs: z.number(),
  scenarios: z.array(Scenario),
});
export const ReportView = z.union([Suite, CapsuleView]);

const summary = {
  title: z.string(),
  detail: z.string(),
  status: z.enum(['pass', 'fail', 'damaged']).optional(),
  standing: z.enum(['open', 'accepted', 'outdated']).optional(),
};
const SavedList = z.object({
  kind: z.enum(SAVED_KINDS),
  total: z.int(),
  entries: z.array(z.object({ id: z.string(), savedAt: z.string(), ...summary })),
});
const Item = z.object({ savedAt: z.string(), picturesLeftOut: z.int(), damagedFiles: z.array(z.string()) });

export const SAVED_ANSWERS = {
  SavedOverview: z.object({ lists: z.array(SavedList) }),
  SavedList,
  SavedItem: z.union([
    Item.extend({ kind: z.literal('reports'), report: Suite }),
    Item.extend({ kind: z.literal('runs'), scenario: Scenario }),
    Item.extend({ kind: z.literal('diffs'), ...summary, images: Images, isBaseline: z.boolean(), obstacle: text }),
    Item.extend({ kind: z.literal('recordings'), ...titled, startedAt: z.string(), startUrl: text }),
    Item.extend({ kind: z.enum(['capsules', 'replays']), report: CapsuleView, replayCommand: text }),
    Item.extend({
      kind: z.literal('files'),
      title: z.string(),
      path: z.string(),
      bytes: z.int(),
      picture: image.optional(),
      text,
      isCut: z.boolean().optional(),
    }),
  ]),
  SavedExport: z.object({ fileName: z.string(), text: z.string(), warnings: z.array(z.string()) }),
};
