// Runs a tool's commands as one call, and logs what a model would have written and read.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { execa } from 'execa';

const CALL_MS = 240_000;

const quoted = (word) => (/^[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

export function putScript(path, words) {
  writeFileSync(path, `#!/bin/sh\nexec ${words.map(quoted).join(' ')} "$@"\n`, { mode: 0o755 });
  return path;
}

/** A reply that links to snapshot files is read together with the last of them, at no cost in calls. */
function withSnapshot(reply, folder) {
  const file = [...reply.matchAll(/\[Snapshot\]\((.+?)\)/g)].at(-1)?.[1];
  return file ? `${reply}\n${readFileSync(resolve(folder, file), 'utf8')}` : reply;
}

/** @param setup `{ name, env, folder, log }`, with the tool on its PATH. With no `log`, the call is not kept. */
export async function shellCall({ env, folder, log }, command, read = (output) => output) {
  const startedAt = performance.now();
  const options = { cwd: folder, env, extendEnv: false, stdin: 'ignore', all: true, reject: false, timeout: CALL_MS };
  const { all, failed } = await execa('bash', ['-c', command], options);
  const entry = {
    command,
    reply: read(`${all}\n`, folder),
    ok: !failed,
    ms: Math.round(performance.now() - startedAt),
  };
  if (log) appendFileSync(log, `${JSON.stringify(entry)}\n`);
  return entry;
}

export function call(setup, commands) {
  const command = commands.map((args) => [setup.name, ...args].map(quoted).join(' ')).join(' && ');
  return shellCall(setup, command, withSnapshot);
}
