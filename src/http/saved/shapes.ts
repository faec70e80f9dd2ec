/** The requests and answers of `/v1/saved`, for its routes and its OpenAPI document. */
import * as z from 'zod';
import { CapsuleView, Images, image, Scenario, Step, Suite } from '../../protocol/saved-work/report-shapes.js';
import { SAVED_KINDS } from '../../protocol/saved-work/saved.js';

export const ListQuery = z.strictObject({
  offset: z.int().min(0).default(0),
  limit: z.int().min(1).max(100).default(25),
});

export const ExportQuery = z.strictObject({ format: z.enum(['scenario', 'playwright']).default('scenario') });

const text = z.string().optional();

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
    Item.extend({
      kind: z.literal('recordings'),
      title: z.string(),
      steps: z.array(Step),
      startedAt: z.string(),
      startUrl: text,
    }),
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
