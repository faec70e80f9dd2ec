import type { IncomingMessage } from 'node:http';
import type { WebSocket } from 'ws';
import type { AccessSettings } from '../../policy/address.js';
import type { Cluster } from '../../relay/cluster/index.js';
import type { ConnectedBrowsers } from '../../relay/connected-browsers.js';
import type { RelaySettings } from '../../relay/settings.js';
import type { UserIds } from '../../relay/user-ids.js';
import type { Traffic } from './traffic.js';

/** What the relay's routes share. */
export interface RelayParts {
  /** Its `apiKey` is the bearer that agents must send. */
  access: AccessSettings;
  settings: RelaySettings;
  browsers: ConnectedBrowsers;
  userIds: UserIds;
  traffic: Traffic;
  cluster: Cluster | undefined;
}

export interface Refusal {
  status: number;
  message: string;
}

export function notConnected({ mode }: RelaySettings, userId: string): Refusal {
  const whose = mode === 'multi' ? ` for user ${JSON.stringify(userId)}` : '';
  return { status: 503, message: `Browser extension not connected${whose}` };
}

/** A blank parameter counts as absent. */
export function queryOf(target = ''): Record<string, string> {
  const query = new URLSearchParams(/\?(.*)/s.exec(target)?.[1]);
  return Object.fromEntries([...query].filter(([, value]) => value));
}

export function badRequest({ issues: [issue] }: { issues: { path: PropertyKey[]; message: string }[] }): Refusal {
  return { status: 400, message: `Invalid ${String(issue?.path[0])}: ${issue?.message}` };
}

/** Refuses a WebSocket handshake, or says what to do with its socket. */
export type Door = (request: IncomingMessage) => Promise<Refusal | ((socket: WebSocket) => void)>;
