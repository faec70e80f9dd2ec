import { delimiter } from 'node:path';
import { execa } from 'execa';
import { until } from '../../bench/scope.mjs';
import { CONDA_BIN } from '../../scripts/setup/conda.mjs';

const START_MS = 180_000;

/** Runs a program with `folder` as its home, so that it neither reads the developer's settings nor writes there. */
export function runIn(folder: string, command: string, args: string[], env: Record<string, string> = {}) {
  const PATH = [process.env.PATH, CONDA_BIN].join(delimiter);
  const options = { cwd: folder, env: { PATH, HOME: folder, LANG: 'C.UTF-8', ...env }, extendEnv: false };
  return execa(command, args, { ...options, stdin: 'ignore', all: true });
}

/** Waits until a server answers at `url`, and returns what stops it. Fails with its output if it exits first. */
export async function whenServing(server: ReturnType<typeof runIn>, url: string): Promise<() => Promise<void>> {
  let hasExited = false;
  const output = server
    .then(
      ({ all }) => all,
      (error) => error.message,
    )
    .finally(() => {
      hasExited = true;
    });
  const stop = async () => {
    server.kill();
    await output;
  };
  try {
    await until(url, () => hasExited || fetch(url, { method: 'HEAD', redirect: 'manual' }), START_MS);
  } catch {
    // It never answered, and its output below says why.
    await stop();
  }
  if (hasExited) throw new Error(`Nothing answered at ${url}:\n${await output}`);
  return stop;
}

/** A client of an app's own JSON API. A body makes the request a POST unless a method is given. */
export function jsonApi(base: string, headers: Record<string, string> = {}) {
  return async (path: string, body?: unknown, method = body === undefined ? 'GET' : 'POST') => {
    const response = await fetch(base + path, {
      method,
      headers: { accept: 'application/json', 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  };
}

export type JsonApi = ReturnType<typeof jsonApi>;
