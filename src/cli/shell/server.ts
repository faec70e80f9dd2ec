/** The background server. It inherits the working directory and settings of the command that starts it. */
import { createServer, type Socket } from 'node:net';
import * as z from 'zod';
import { parseLeniently } from '../../actions/input.js';
import { readVariables, whole } from '../../config.js';
import { toTabwrightError } from '../../errors.js';
import { viewerOnDemand } from '../../http/viewer/on-demand.js';
import { Runtime } from '../../runtime.js';
import { exitAfter } from '../lifetime.js';
import { ChosenBrowsers } from './chosen-browsers.js';
import { claim, release } from './claim.js';
import { readManifest } from './manifest.js';
import { recordPath } from './registry.js';
import { ShellSessions } from './sessions.js';
import { type Answer, failure, lineOf, MAX_REQUEST_CHARS, nextLine, type Request } from './wire.js';

/** However short the idle time, the command that started the server gets this long to reach it. */
const FIRST_CALL_MS = 10_000;

export const Variables = z.object({
  TABWRIGHT_IDLE_MS: whole(1, 86_400_000)
    .default(1_800_000)
    .describe('How long the background server outlives the last command'),
});
const session = z.string().regex(/^[\p{L}\p{N}_.-]{1,64}$/u, 'expected 1 to 64 letters, digits, dots or dashes');
const browser = z.union([
  z.object({ flag: z.literal('extension') }),
  z.object({ flag: z.enum(['cdp', 'profile']), value: z.string() }),
]);
const Requests: z.ZodType<Request> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('run'), session, action: z.string(), input: z.unknown(), browser: browser.optional() }),
  z.object({ kind: z.literal('close'), session }),
  z.object({ kind: z.literal('stop') }),
]);

async function listen(): Promise<void> {
  const idleMs = readVariables(Variables, process.env).TABWRIGHT_IDLE_MS;
  const runtime = new Runtime();
  runtime.viewerOf = viewerOnDemand;
  const browsers = new ChosenBrowsers(runtime);
  const sessions = new ShellSessions(runtime, browsers);
  const greeting = lineOf({ build: readManifest().build, pid: process.pid });
  const cwd = process.cwd();
  const path = recordPath();
  const server = createServer();
  const exit = exitAfter(async () => {
    release(server, path);
    await runtime.close();
    await browsers.close();
  });

  async function answer(socket: Socket, signal: AbortSignal): Promise<Answer | undefined> {
    const line = await nextLine(socket, MAX_REQUEST_CHARS);
    if (!line) return undefined;
    const request = parseLeniently(Requests, JSON.parse(line));
    if (request.kind === 'stop') return void exit();
    if (request.kind === 'close') return sessions.close(request.session);
    // The folder may have been removed and made again since the last call.
    process.chdir(cwd);
    idleAfterMs = idleMs;
    return sessions.run(request, signal);
  }

  let callers = 0;
  let idleAfterMs = Math.max(idleMs, FIRST_CALL_MS);
  let idle: NodeJS.Timeout | undefined;
  const rest = (): void => {
    clearTimeout(idle);
    if (!callers) idle = setTimeout(exit, idleAfterMs);
  };
  server.on('connection', async (socket) => {
    const gone = new AbortController();
    callers++;
    rest();
    socket.on('close', () => {
      gone.abort();
      callers--;
      rest();
    });
    socket.write(greeting);
    const reply = await answer(socket, gone.signal).catch((error) => failure(toTabwrightError(error)));
    if (reply) socket.end(lineOf(reply));
  });
  if (await claim(server, path)) rest();
}

/** The callback takes the error of a starter that has gone, which is no reason to stop serving. */
const tellStarter = (answer: Answer): unknown => process.send?.(answer, () => undefined);

export async function serveShell(): Promise<void> {
  try {
    await listen();
    tellStarter({ ok: true, text: '' });
  } catch (error) {
    tellStarter(failure(toTabwrightError(error)));
    throw error;
  }
}
