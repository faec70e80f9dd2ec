import { checkExtent } from '../../actions/input-limits.js';
import { TabwrightError } from '../../errors.js';
import { readRecord, recordPath, recordPaths } from './registry.js';
import { type Answer, type Connection, lineOf, MAX_REQUEST_CHARS, nextLine, type Request, reach } from './wire.js';

const STARTS = 3;

async function ask({ socket }: Connection, request: Request): Promise<Answer> {
  socket.write(lineOf(request));
  const line = await nextLine(socket);
  socket.destroy();
  if (line) return JSON.parse(line);
  throw new TabwrightError(
    'UNCERTAIN',
    'The background server ended during the call, which may or may not have taken effect.',
    'The next command starts a new browser.',
  );
}

/** The server closes the connection by exiting, after its browsers have gone. */
async function end({ socket }: Connection): Promise<void> {
  socket.write(lineOf({ kind: 'stop' }));
  await nextLine(socket);
  socket.destroy();
}

/** Healing comes before the request is sent, so no action is ever repeated. */
export async function send(build: string, request: Request, onStart: () => void): Promise<Answer> {
  checkExtent(request);
  if (lineOf(request).length > MAX_REQUEST_CHARS)
    throw new TabwrightError('LIMIT', `The input is longer than ${MAX_REQUEST_CHARS} characters.`);
  const path = recordPath();
  for (let starts = 0; ; starts++) {
    const server = await reach(readRecord(path));
    if (server?.build === build) {
      if (starts) onStart();
      return ask(server, request);
    }
    if (server) await end(server);
    if (starts === STARTS) throw new TabwrightError('LAUNCH_FAILED', 'The background server ends as it starts.');
    await (await import('./start.js')).startServer();
  }
}

export async function stop(scope: 'here' | 'everywhere', session: string | undefined): Promise<Answer> {
  let stopped = 0;
  for (const path of recordPaths(scope)) {
    const server = await reach(readRecord(path));
    if (!server) continue;
    if (session === undefined) await end(server);
    if (session === undefined || (await ask(server, { kind: 'close', session })).ok) stopped++;
  }
  const what = session === undefined ? 'background server' : `session named ${JSON.stringify(session)}`;
  const text = stopped ? `Stopped: ${what}${stopped > 1 ? ` (${stopped})` : ''}` : `No ${what} was running.`;
  return { ok: true, text, data: { stopped } };
}
