/** The requests and answers of `/v1`, for its routes and its OpenAPI document. */
import * as z from 'zod';
import { SessionSummary } from '../../protocol/viewer-shapes.js';
import { SAVED_ANSWERS } from '../saved/shapes.js';
import { SessionName } from './sessions.js';

const side = z.int().min(100).max(10_000);

export const NewSession = z.strictObject({
  id: SessionName.optional(),
  headless: z.boolean().optional(),
  viewport: z.strictObject({ width: side, height: side }).optional(),
});

export const ActionQuery = z.strictObject({ session: SessionName.default('default') });

export const JournalQuery = z.strictObject({ since: z.int().min(0).default(0) });

export const GiveBack = z.strictObject({ token: z.string().optional() });

const box = { x: z.number(), y: z.number(), width: z.number(), height: z.number() };

export const ANSWERS = {
  ...SAVED_ANSWERS,
  Reply: z.object({
    data: z.unknown(),
    text: z.string(),
    images: z.array(z.object({ mimeType: z.string(), base64: z.string() })),
    passed: z.boolean().optional().describe("A check's verdict"),
  }),
  Failure: z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
  Control: z.object({ token: z.string(), grant: z.int() }),
  Dropdown: z.object({
    options: z.array(z.object({ label: z.string(), selected: z.boolean(), group: z.string().optional() })),
  }),
  Refs: z.object({ refs: z.array(z.object({ ref: z.string(), label: z.string(), ...box })) }),
  Session: SessionSummary,
  Sessions: z.object({ sessions: z.array(SessionSummary), viewerOnly: z.boolean().optional() }),
};
