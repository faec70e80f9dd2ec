import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { makeFolder, removeFolder } from './folders.js';
import { BIN, type Input, type ServerOptions, serverEnv } from './mcp.js';

export type Served = Awaited<ReturnType<typeof startServe>>;

/** `tabwright serve` on a free port. Rejects with its error output if it does not start. */
export async function startServe({ args = [], env, cwd: given }: ServerOptions = {}) {
  const cwd = given ?? makeFolder();
  const child = spawn(process.execPath, [BIN, 'serve', '--port', '0', ...args], { cwd, env: serverEnv(env) });
  const stderr = text(child.stderr);
  const exited = once(child, 'close').then(async ([code]) => {
    if (!given) await removeFolder(cwd);
    return code as number | null;
  });
  const lines: string[] = [];
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      lines.push(line);
      if (line.startsWith('Listening on ')) resolve(line.slice('Listening on '.length));
    });
    void exited.then(async () => reject(new Error(await stderr)));
  });
  async function post(path: string, input: Input = {}, extra: Record<string, string> = {}) {
    const headers = { 'content-type': 'application/json', ...extra };
    const response = await fetch(url + path, { method: 'POST', headers, body: JSON.stringify(input) });
    return { status: response.status, body: JSON.parse(await response.text()) };
  }
  return {
    url,
    pid: Number(child.pid),
    /** What it has printed so far. */
    lines,
    post,
    act: (session: string, name: string, input?: Input) => post(`/v1/actions/${name}?session=${session}`, input),
    get: async (path: string) => JSON.parse(await (await fetch(url + path)).text()),
    stop(): Promise<number | null> {
      child.kill();
      return exited;
    },
  };
}

/** A server for the current test alone. */
export async function testServe(options?: ServerOptions): Promise<Served> {
  const served = await startServe(options);
  onTestFinished(async () => void (await served.stop()));
  return served;
}
