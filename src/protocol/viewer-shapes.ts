/** What a viewer sends and is told, as schemas. Code that runs in a browser imports only their types. */
import * as z from 'zod';

const pixels = z.number().min(-100_000).max(100_000);
const modifiers = z.int().min(0).max(15).optional();
const word = z.string().max(1000);
const text = z.string().max(100_000);

/** Answers to the open chooser. Files come in pieces, followed by `confirm`. */
const ChooserInput = z.union([
  z.object({ type: z.literal('value'), value: word }),
  z.object({
    type: z.literal('file'),
    index: z.int().min(0).max(9999),
    name: word,
    mimeType: word,
    base64: z.base64(),
  }),
  z.object({ type: z.literal('credentials'), username: word, password: text }),
  z.object({ type: z.literal('confirm') }),
  z.object({ type: z.literal('cancel') }),
]);
export type ChooserInput = z.output<typeof ChooserInput>;

/** `modifiers` is a sum of Alt 1, Control 2, Meta 4 and Shift 8. The other fields are as in DOM events. */
const PersonInput = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('mouse'),
    action: z.enum(['move', 'down', 'up']),
    x: pixels,
    y: pixels,
    button: z.enum(['left', 'middle', 'right']).optional(),
    buttons: z.int().min(0).max(31).optional(),
    clickCount: z.int().min(0).max(1000).optional(),
    modifiers,
  }),
  z.object({ type: z.literal('wheel'), x: pixels, y: pixels, deltaX: pixels, deltaY: pixels, modifiers }),
  z.object({
    type: z.literal('key'),
    action: z.enum(['down', 'up']),
    key: z.string().min(1).max(40),
    code: z.string().max(40).optional(),
    keyCode: z.int().min(0).max(255).optional(),
    modifiers,
  }),
  // Pasted or composed text.
  z.object({ type: z.literal('text'), text }),
  z.object({ type: z.literal('dialog'), accept: z.boolean(), text: text.optional() }),
  // Chooses from the open dropdown.
  z.object({ type: z.literal('option'), index: z.int().min(0) }),
  z.object({ type: z.literal('tab'), tab: z.string() }),
  z.object({ type: z.literal('navigate'), url: text }),
  z.object({ type: z.literal('history'), move: z.enum(['back', 'forward', 'reload']) }),
  ...ChooserInput.options,
]);
export type PersonInput = z.output<typeof PersonInput>;
export type HistoryMove = Extract<PersonInput, { type: 'history' }>['move'];

/** `hold` only shows the token, so that the screen hears of choosers before its first input. */
export type ViewerMessage = { type: 'ack' } | (({ type: 'hold' } | PersonInput) & { token: string });
export const ViewerMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ack') }),
  z.object({ type: z.literal('hold'), token: z.string() }),
  ...PersonInput.options.map((input: z.ZodObject) => input.extend({ token: z.string() })),
]) as z.ZodType<ViewerMessage>;

export const SessionSummary = z.object({
  id: z.string(),
  createdAt: z.string(),
  lastUsedAt: z.string(),
  /** Calls that are running or queued. */
  calls: z.int(),
  /** Outermost first. `target` is the selector given. */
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
    /** Where the person took control, which is the only place to give it back. */
    via: z.enum(['viewer', 'extension']).optional(),
    /** Counts the times that a viewer has taken control, so that an earlier holder can tell that it has lost it. */
    grant: z.int().optional(),
    /** What the agent asks a person to do. */
    request: z.string().optional(),
  }),
});
export type SessionSummary = z.output<typeof SessionSummary>;
export type RunningCall = SessionSummary['running'][number];
export type TabSummary = SessionSummary['tabs'][number];
export type SessionControl = SessionSummary['control'];
