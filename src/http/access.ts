/** Who may talk to a server: by bind address, Host, Origin, and API key or OS user. The same rules hold for WebSockets. */
import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type AccessSettings, isLoopbackName, urlOfHost } from '../policy/address.js';
import { hostOf, isLoopback } from '../policy/url-pattern.js';
import { callerOf } from './caller.js';

export interface Denial {
  status: 401 | 403;
  cause: 'host' | 'origin' | 'key' | 'user';
  /** Names the setting that would allow the request. */
  message: string;
}

export function isSameSecret(given: string | undefined, secret: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return given !== undefined && timingSafeEqual(digest(given), digest(secret));
}

export function bearerOf({ headers }: IncomingMessage): string | undefined {
  return /^Bearer\s+(.+)$/i.exec(headers.authorization ?? '')?.[1];
}

export function checkHost({ host, allowedHosts }: AccessSettings, { headers }: IncomingMessage): Denial | undefined {
  const url = /[@/\\]/.test(headers.host ?? '') ? null : urlOfHost(headers.host ?? '');
  const takesAny = !isLoopbackName(host) && !allowedHosts.length;
  if (url && (takesAny || isLoopback(url) || allowedHosts.includes(hostOf(url)))) return undefined;
  return {
    status: 403,
    cause: 'host',
    message: 'Forbidden: invalid Host header. Add the name to TABWRIGHT_ALLOWED_HOSTS.',
  };
}

export function checkOrigin({ headers }: IncomingMessage): Denial | undefined {
  if (headers.origin === undefined || URL.parse(headers.origin)?.host === headers.host?.toLowerCase()) return undefined;
  return {
    status: 403,
    cause: 'origin',
    message: 'Forbidden: cross-origin request rejected. No setting allows pages of another origin.',
  };
}

const USER_DENIALS = {
  other: { status: 403, fact: 'Forbidden: with no API key, this server serves only the OS user who started it.' },
  unknown: { status: 401, fact: 'Unauthorized: this system cannot tell which OS user is calling.' },
} as const;

/** Admits the server's own OS user, root, and whoever has that user's key. `identifyCaller` comes first. */
export function checkUser(request: IncomingMessage, key = bearerOf(request)): Denial | undefined {
  const { user, userKey } = callerOf(request);
  if (user === 'own' || (userKey && isSameSecret(key, userKey))) return undefined;
  const { status, fact } = USER_DENIALS[user];
  const remedy =
    "Start it with TABWRIGHT_API_KEY and send that as a bearer token, or send its user's ~/.tabwright/key.";
  return { status, cause: 'user', message: `${fact} ${remedy}` };
}

/** For what needs no API key where there is one. */
export function checkPublic(settings: AccessSettings, request: IncomingMessage): Denial | undefined {
  return checkHost(settings, request) ?? checkOrigin(request) ?? (settings.apiKey ? undefined : checkUser(request));
}

export function checkKey(
  { apiKey }: AccessSettings,
  request: IncomingMessage,
  key = bearerOf(request),
): Denial | undefined {
  if (!apiKey) return checkUser(request, key);
  if (isSameSecret(key, apiKey)) return undefined;
  return { status: 401, cause: 'key', message: 'Unauthorized. Send TABWRIGHT_API_KEY as a bearer token.' };
}

export function checkAccess(settings: AccessSettings, request: IncomingMessage, key?: string): Denial | undefined {
  return checkHost(settings, request) ?? checkOrigin(request) ?? checkKey(settings, request, key);
}

/** Answers a WebSocket handshake with an HTTP error. */
export function refuseUpgrade(socket: Duplex, { status, message }: { status: number; message: string }): void {
  socket.on('error', () => socket.destroy());
  socket.end(`HTTP/1.1 ${status} Refused\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\n${message}`);
}
