/** What a session's journal holds. */
import type { ScriptRun } from './debug.js';
import type { ErrorCode } from './error-codes.js';
import type { Locator, Reading } from './locator.js';
import type { Prompt } from './prompts.js';
import type { SentReceipt } from './receipts.js';
import type { ControlChange } from './viewer.js';

export interface RequestFacts {
  /** Such as `r12`. Replies and the network log name a request by it. */
  id?: string;
  method: string;
  url: string;
  resourceType: string;
  status?: number;
  statusText?: string;
  failure?: string;
  durationMs?: number;
  /** A route answered or failed it, and no server saw it. */
  isMocked?: boolean;
}

/** One call of an action. Recordings, exports, capsules and the viewer all work from this. */
export interface CallRecord {
  action: string;
  /** With a placeholder for each password. */
  input: Record<string, unknown>;
  timeoutMs?: number | undefined;
  firstMatch?: boolean | undefined;
  /** By the selector given. They are noted only during a recording or a capture. */
  locators?: Record<string, Locator> | undefined;
}

export interface ActionFacts extends CallRecord {
  /** A check's verdict. */
  passed?: boolean | undefined;
  /** Whether input reached the page, even if the call then failed. */
  acted: boolean;
  /** During a recording, by the place in `input` that holds a selector. */
  readings?: Record<string, Reading> | undefined;
  exportAs?: { action: string; input: Record<string, unknown> } | undefined;
  /** How many actions this one ran inside: 0 for a caller's own. */
  depth: number;
  durationMs: number;
  /** The journal's `seq` when it began: the page events that it caused lie between that and its own. */
  since: number;
  /** What it acted on: an element as replies name it, else the selector or URL given. */
  target?: string | undefined;
  /** The text that the agent got, and an estimate of its size. */
  reply: string;
  tokens: number;
  error?: ErrorCode;
  screenshotPath?: string;
}

export type PageEvent =
  /** `objects` is the number by which its tab can read the message's nested values. */
  | { kind: 'console'; level: string; text: string; stack?: string; objects?: number }
  | ({ kind: 'slow'; frameId: string } & ScriptRun)
  | { kind: 'exception'; message: string; stack: string }
  | ({ kind: 'request' | 'response' } & RequestFacts)
  | { kind: 'blocked'; url: string; reason: string }
  /** A route applied. A mock without a status is a failure. */
  | { kind: 'routed'; method: string; url: string; isMocked: boolean; status?: number | undefined; delayMs: number }
  | { kind: 'navigation'; url: string }
  | { kind: 'dialog'; type: string; message: string }
  | { kind: 'chooser' }
  | ({ kind: 'prompt' } & Prompt)
  | { kind: 'app-link'; url: string }
  | { kind: 'challenge'; origin: string; wasAnswered: boolean }
  /** With `isInBrowser`, it stays in the browser's own folder. */
  | { kind: 'download'; name: string; path?: string; isInBrowser?: boolean }
  /** Chrome took the tab from the extension for a while, because of these extensions' frames. */
  | { kind: 'reattached'; extensionIds: string[] }
  | { kind: 'tab'; change: 'opened' | 'popup' | 'closed' | 'crashed' };

export type JournalEvent =
  | (PageEvent & { tab?: string })
  | ({ kind: 'action' } & ActionFacts)
  | { kind: 'refused'; action: string; reply: string }
  | ({ kind: 'control' } & ControlChange)
  | { kind: 'session'; change: 'crashed' | 'closed' };

export type JournalEntry = JournalEvent & { seq: number; at: number };

export function isFailedRequest({
  status = 0,
  failure,
  url,
}: Pick<SentReceipt, 'status' | 'failure' | 'url'>): boolean {
  const failed = status >= 400 || (failure !== undefined && !/ABORTED|BLOCKED_BY_CLIENT/.test(failure));
  return failed && !url.endsWith('/favicon.ico');
}
