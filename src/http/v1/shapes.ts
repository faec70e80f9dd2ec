/** The requests and answers of `/v1`, for its routes and its OpenAPI document. */
import * as z from 'zod';
import type * as Viewer from '../../protocol/viewer.js';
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

const token = z.string();
const pixels = z.number().min(-100_000).max(100_000);
const modifiers = z.int().min(0).max(15).optional();
const word = z.string().max(1000);
const text = z.string().max(100_000);

export const ViewerMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ack') }),
  z.object({
    type: z.literal('mouse'),
    token,
    action: z.enum(['move', 'down', 'up']),
    x: pixels,
    y: pixels,
    button: z.enum(['left', 'middle', 'right']).optional(),
    buttons: z.int().min(0).max(31).optional(),
    clickCount: z.int().min(0).max(1000).optional(),
    modifiers,
  }),
  z.object({ type: z.literal('wheel'), token, x: pixels, y: pixels, deltaX: pixels, deltaY: pixels, modifiers }),
  z.object({
    type: z.literal('key'),
    token,
    action: z.enum(['down', 'up']),
    key: z.string().min(1).max(40),
    code: z.string().max(40).optional(),
    keyCode: z.int().min(0).max(255).optional(),
    modifiers,
  }),
  z.object({ type: z.literal('text'), token, text }),
  z.object({ type: z.literal('dialog'), token, accept: z.boolean(), text: text.optional() }),
  z.object({ type: z.literal('option'), token, index: z.int().min(0) }),
  z.object({ type: z.literal('tab'), token, tab: z.string() }),
  z.object({ type: z.literal('hold'), token }),
  z.object({ type: z.literal('navigate'), token, url: text }),
  z.object({ type: z.literal('history'), token, move: z.enum(['back', 'forward', 'reload']) }),
  z.object({ type: z.literal('value'), token, value: word }),
  z.object({
    type: z.literal('file'),
    token,
    index: z.int().min(0).max(9999),
    name: word,
    mimeType: word,
    base64: z.base64(),
  }),
  z.object({ type: z.literal('credentials'), token, username: word, password: text }),
  z.object({ type: z.literal('confirm'), token }),
  z.object({ type: z.literal('cancel'), token }),
]) satisfies z.ZodType<Viewer.ViewerMessage>;

const box = { x: z.number(), y: z.number(), width: z.number(), height: z.number() };

const Session = z.object({
  id: z.string(),
  createdAt: z.string(),
  lastUsedAt: z.string(),
  calls: z.int(),
  running: z.array(z.object({ action: z.string(), target: z.string().optional(), startedAt: z.string() })),
  tabs: z.array(
    z.object({
      id: z.string(),
      url: z.string(),
      title: z.string(),
      active: z.boolean(),
      canGoBack: z.boolean(),
      canGoForward: z.boolean(),
    }),
  ),
  control: z.object({
    holder: z.enum(['agent', 'person']),
    via: z.enum(['viewer', 'extension']).optional(),
    grant: z.int().optional(),
    request: z.string().optional(),
  }),
});

export const ANSWERS = {
  ...SAVED_ANSWERS,
  Reply: z.object({
    data: z.unknown(),
    text: z.string(),
    images: z.array(z.object({ mimeType: z.string(), base64: z.string() })),
    passed: z.boolean().optional().describe("A check's verdict"),
  }),
  Failure: z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
  Control: z.object({ token, grant: z.int() }),
  Dropdown: z.object({
    options: z.array(z.object({ label: z.string(), selected: z.boolean(), group: z.string().optional() })),
  }),
  Refs: z.object({ refs: z.array(z.object({ ref: z.string(), label: z.string(), ...box })) }),
  Session,
  Sessions: z.object({ sessions: z.array(Session), viewerOnly: z.boolean().optional() }),
};
