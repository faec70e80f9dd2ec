/** What a capture gathers, before its secrets are taken out and it is hashed. */
import type { Entry, Manifest, Observed } from './format.js';
import type { SentRequest } from './request-key.js';

export interface RecordedResponse {
  status: number;
  statusText: string;
  headers: Record<string, string>;
  body: Buffer;
  cookies: string[];
}

export interface Recorded extends SentRequest {
  index: number;
  timestamp: number;
  step?: number;
  redacted?: boolean;
  streamed?: boolean;
  response?: RecordedResponse;
  error?: { errorText: string };
}

export interface PageReading extends Omit<Observed, 'network'> {
  warnings: string[];
}

export interface Draft {
  id: string;
  startedAt: number;
  start: Pick<Manifest, 'environment' | 'seeds' | 'initialState' | 'screenshotMasks' | 'features'>;
  requests: Recorded[];
  log: Entry[];
  steps: (PageReading & { label: string | undefined; sent: string[]; captureMs: number })[];
  warnings: string[];
  /** By name: those of the settings, and the passwords that were typed. */
  secrets: Map<string, string>;
  isCookieRead: boolean;
  /** Whether starting cookies and tokens stay as they are, for a replay against a live server. */
  keepCredentials?: boolean | undefined;
}
