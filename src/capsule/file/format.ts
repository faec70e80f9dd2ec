/** What a capsule holds. `docs/reference/capsules.md` describes it for users. */

import { createHash } from 'node:crypto';
import * as z from 'zod';
import { browserActions } from '../../actions/index.js';

export const FORMAT_VERSION = '1.1.0';
export const MANIFEST_PATH = 'capsule.json';
export const REDACTED = '[REDACTED]';

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

const hash = z.string().regex(/^[\da-f]{64}$/, 'expected a SHA-256 hash');
const count = z.int().min(0);
const time = z.number().min(0).max(8.64e15);
const side = z.int().min(1).max(10_000);
const headers = z.record(z.string(), z.string());
const entries = z.array(z.object({ name: z.string(), value: z.string() }));

const Environment = z.object({
  browserBuild: z.string().min(1),
  /** A hash of how the machine draws text. */
  fonts: z.string().optional(),
  browserFlags: z.array(z.string()),
  locale: z.string(),
  timezone: z.string(),
  viewport: z.object({ width: side, height: side }),
  deviceScaleFactor: z.number().positive().max(10),
  mobile: z.boolean(),
  colorScheme: z.enum(['light', 'dark']),
  userAgent: z.string().min(1),
  offline: z.boolean(),
});
export type Environment = z.output<typeof Environment>;

const Cookie = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string(),
  path: z.string(),
  expires: z.number(),
  httpOnly: z.boolean(),
  secure: z.boolean(),
  sameSite: z.enum(['Strict', 'Lax', 'None']).optional(),
});

const InitialState = z.object({
  url: z.string(),
  cookies: z.array(Cookie),
  localStorage: z.array(z.object({ origin: z.string(), entries })),
  sessionStorage: z.array(z.object({ origin: z.string(), entries })),
  /** `databases` is JSON, which only a page decodes. */
  indexedDB: z.array(z.object({ origin: z.string(), databases: z.string() })),
  /** Kinds of state that the page had and that the capsule lacks. */
  unsupportedState: z.array(z.string()),
});
export type InitialState = z.output<typeof InitialState>;

/** One hop of one request. With neither `response` nor `error`, the page was never given an answer. */
const Exchange = z.object({
  index: count,
  url: z.string(),
  method: z.string(),
  resourceType: z.string(),
  headers,
  /** The path of the request's body. */
  postData: z.string().optional(),
  requestHash: hash,
  occurrenceIndex: count,
  timestamp: time,
  /** Whether a credential was taken out of the URL or the body, so that any text matches in its place. */
  redacted: z.boolean().optional(),
  /** Whether the page gets the body in the pieces that the log gives. */
  streamed: z.boolean().optional(),
  /** The step whose network digest holds it. */
  step: count.optional(),
  response: z
    .object({
      status: z.int().min(100).max(999),
      statusText: z.string(),
      headers,
      body: z.string(),
      bodyHash: hash,
      /** The `Set-Cookie` lines that are not `HttpOnly`, kept only if the page read `document.cookie`. */
      cookies: z.array(z.string()).optional(),
    })
    .optional(),
  error: z.object({ errorText: z.string() }).optional(),
});
export type Exchange = z.output<typeof Exchange>;

const SocketEvent = z.object({
  type: z.string(),
  channel: z.string().optional(),
  data: z.string().optional(),
  binary: z.boolean().optional(),
  lastEventId: z.string().optional(),
  protocol: z.string().optional(),
  code: z.number().optional(),
  reason: z.string().optional(),
  wasClean: z.boolean().optional(),
  readyState: z.number(),
});

/**
 * The actions that a capsule may hold. None of them writes a file, and an upload reads only the capsule's own.
 * @internal
 */
export const LOGGED_ACTIONS = new Map(
  browserActions
    .filter(({ replay }) => replay.as === 'input' && replay.capsule === 'logged')
    .map((action) => [action.name, action]),
);

/** A popup, counted from 1 in the order of opening. Without it, the capsule's own tab. */
const tab = count.optional();
const UploadedFile = z.object({
  /** In a folder, the path from that folder's name on. */
  name: z
    .string()
    .refine((name) => name.split('/').every((part) => /^(?![. ]*$)[^\\\0]+$/.test(part)), 'expected a file name'),
  modified: time,
  /** Base64. */
  data: z.string(),
});

/** Each entry happens at a time of the page's clock, once the page is quiet after the one before. */
const Entry = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('tick'), at: time }),
  z.object({ kind: z.literal('response'), at: time, request: count }),
  z.object({
    kind: z.literal('chunk'),
    at: time,
    request: count,
    bytes: count,
    end: z.enum(['done', 'error']).optional(),
  }),
  z.object({ kind: z.literal('socket'), at: time, tab, frame: z.array(count), socket: count, event: SocketEvent }),
  z.object({
    kind: z.literal('act'),
    at: time,
    tab,
    action: z.enum([...LOGGED_ACTIONS.keys()]),
    input: z.record(z.string(), z.unknown()),
    firstMatch: z.boolean().optional(),
    /** Seeds the page's randomness anew, so that a build that draws one number more differs only until here. */
    seed: count.optional(),
    /** For each of an upload's paths, its files. */
    uploads: z.array(z.array(UploadedFile).min(1)).optional(),
    /** The code of the error that it ended in. */
    failed: z.string().optional(),
    /** Done by the caller of the library, not by the engine. */
    outside: z.boolean().optional(),
  }),
  /** The action before it goes on after one of its waits. */
  z.object({ kind: z.literal('resume'), at: time }),
  z.object({ kind: z.literal('answer'), at: time, accept: z.boolean(), text: z.string() }),
  /** The agent closes a popup. */
  z.object({ kind: z.literal('close'), at: time, tab: count }),
  z.object({ kind: z.literal('step'), at: time, tab }),
]);
export type Entry = z.output<typeof Entry>;
export type ActEntry = Entry & { kind: 'act' };

const Observables = z.object({
  domSnapshotHash: hash,
  accessibilityHash: hash,
  screenshotHash: hash,
  networkDigest: hash,
});
export type Observables = z.output<typeof Observables>;

const Step = z.object({
  index: count,
  label: z.string().optional(),
  url: z.string(),
  observables: Observables,
  /** Paths. Each file's hash is in `observables`. */
  artifacts: z.object({ domSnapshot: z.string(), accessibilityYaml: z.string(), screenshot: z.string() }),
  /** The sockets that the page opened what it sent on them and what it downloaded, a line each. */
  sent: z.array(z.string()),
  warnings: z.array(z.string()),
});
export type Step = z.output<typeof Step>;

export const Manifest = z.object({
  version: z.enum(['1.0.0', FORMAT_VERSION]),
  capsuleProfile: z.literal('replay'),
  id: z.string(),
  createdAt: z.string(),
  environment: Environment,
  seeds: z.object({ initialTime: time, rngSeed: z.string() }),
  initialState: InitialState,
  /** What a replay types for each `{{secret:NAME}}`. It stands wherever the secret did. */
  standIns: z.record(z.string(), z.string().min(1)),
  screenshotMasks: z.array(z.string()),
  /** What the capture could follow beyond its own tab. A replay compares no more than that. */
  features: z.array(z.enum(['popups', 'downloads'])).optional(),
  networkTranscript: z.object({ orderingPolicy: z.literal('recorded'), entries: z.array(Exchange) }),
  log: z.array(Entry),
  steps: z.array(Step),
  /** Where the captured scenario first failed. `assertion` is the input of `test_assert`, if that is what failed. */
  failure: z
    .object({ step: count, message: z.string(), assertion: z.record(z.string(), z.unknown()).optional() })
    .optional(),
  /** What the capture saw and a replay cannot repeat. */
  warnings: z.array(z.string()),
  metrics: z.object({
    totalSteps: count,
    totalNetworkRequests: count,
    unsupportedRequestCount: count,
    captureOverheadMs: z.number(),
    /** From the capture's start to its end. */
    durationMs: z.number(),
    capsuleSizeBytes: count,
  }),
});
export type Manifest = z.output<typeof Manifest>;

export interface CapsuleArchive {
  manifest: Manifest;
  /** By path: `capsule.json`, `network/<hash>` and `snapshots/<step>/…`. */
  files: Map<string, Buffer>;
}

/** A page at one step. */
export interface Observed {
  url: string;
  /** Each frame's HTML, with open shadow roots. A frame's starts with the line `<!-- frame 0.1 -->`. */
  dom: string;
  /** A line for each node, indented by depth. */
  accessibility: string;
  /** A PNG. It is empty while a dialog is open, and where it would show a secret. */
  screenshot: Buffer;
  /** Sorted. `METHOD url request-hash outcome` for each request since the last step, and the lines of `Step.sent`. */
  network: string[];
}

/** Which images and fonts are fetched again depends on the browser's memory, so they stay out of the digest. */
export const DIGESTED_TYPES = new Set(['Document', 'Script', 'Stylesheet', 'XHR', 'Fetch']);

export function digestOf(network: string[]): string {
  return sha256(network.join('\n'));
}

export function observablesOf({ dom, accessibility, screenshot, network }: Observed): Observables {
  return {
    domSnapshotHash: sha256(dom),
    accessibilityHash: sha256(accessibility),
    screenshotHash: sha256(screenshot),
    networkDigest: digestOf(network),
  };
}

export function digestLine({ method, url, requestHash, response, error }: Exchange): string {
  return `${method} ${url} ${requestHash} ${response?.bodyHash ?? error?.errorText}`;
}

export function networkLines(exchanges: Exchange[], sent: string[]): string[] {
  return [...exchanges.map(digestLine), ...sent].sort();
}

export interface Divergence {
  step: number;
  type:
    | 'action_failed'
    | 'scenario_failed'
    | 'dom_mismatch'
    | 'accessibility_mismatch'
    | 'network_digest_mismatch'
    | 'unmatched_request'
    | 'unsupported_traffic'
    | 'quiescence_timeout'
    | 'cdp_session_lost'
    | 'screenshot_mismatch'
    | 'console_error'
    | 'failed_request'
    | 'recorded_code';
  expected?: string | undefined;
  actual?: string | undefined;
  /** Which element, request or action, in words. */
  details?: string | undefined;
}

export type Finding = Omit<Divergence, 'step'>;
