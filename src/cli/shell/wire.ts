/**
 * One connection carries one call, as lines of JSON: the server's greeting, a request, an answer.
 * The greeting and `stop` must keep their shape, since they are how one version replaces another.
 */
import { connect, type Socket } from 'node:net';
import { type ErrorCode, TabwrightError } from '../../errors.js';

export const MAX_REQUEST_CHARS = 8_000_000;
const GREETING_MS = 15_000;

export interface Greeting {
  build: string;
  pid: number;
}

/** A profile is an absolute path. */
export type BrowserChoice = { flag: 'extension' } | { flag: 'cdp' | 'profile'; value: string };

export type Request =
  | { kind: 'run'; session: string; action: string; input: unknown; browser?: BrowserChoice | undefined }
  | { kind: 'close'; session: string }
  | { kind: 'stop' };

export interface Answer {
  /** False for an error, and for a check that ran and did not pass. */
  ok: boolean;
  text: string;
  data?: unknown;
  error?: { code: ErrorCode; message: string };
}

export interface Connection extends Greeting {
  socket: Socket;
}

export function failure({ code, message }: TabwrightError, text = `tabwright: ${message} [${code}]`): Answer {
  return { ok: false, text, error: { code, message } };
}

export const lineOf = (message: Greeting | Request | Answer): string => `${JSON.stringify(message)}\n`;

/** Undefined if the socket closes first. The two sides take turns, so nothing follows a line. */
export function nextLine(socket: Socket, limit = Number.POSITIVE_INFINITY): Promise<string | undefined> {
  return new Promise((resolve) => {
    let line = '';
    const onData = (chunk: string): void => {
      line += chunk;
      if (line.length > limit) socket.destroy();
      else if (chunk.endsWith('\n')) {
        socket.off('data', onData);
        resolve(line);
      }
    };
    if (socket.destroyed) resolve(undefined);
    socket.setEncoding('utf8').on('data', onData);
    socket.on('error', () => resolve(undefined)).on('close', () => resolve(undefined));
  });
}

/** Undefined if no server is there. One that has greeted does not go idle while the connection lasts. */
export async function reach(server: { address: string; pid: number } | undefined): Promise<Connection | undefined> {
  if (!server) return undefined;
  const socket = connect(server.address);
  let silent = false;
  const timer = setTimeout(() => {
    silent = true;
    socket.destroy();
  }, GREETING_MS);
  const line = await nextLine(socket);
  clearTimeout(timer);
  if (silent)
    throw new TabwrightError('TIMEOUT', 'The background server does not answer.', `End process ${server.pid}.`);
  return line === undefined ? undefined : { ...(JSON.parse(line) as Greeting), socket };
}
