// Runs a tool's commands as one call, and logs what a model would have written and read.
import { appendFileSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { execa } from 'execa';

const COMMAND_MS = 120_000;

export const quoted = (word) => (/^[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** A reply that links to snapshot files is read together with the last of them, at no cost in calls. */
function withSnapshot(reply, folder) {
  const file = [...reply.matchAll(/\[Snapshot\]\((.+?)\)/g)].at(-1)?.[1];
  return file ? `${reply}\n${readFileSync(resolve(folder, file), 'utf8')}` : reply;
}

/** @param setup `{ name, program, env, folder, log }`. With no `log`, the call is not kept. */
export async function call({ name, program: [file, ...first], env, folder, log }, commands) {
  const startedAt = performance.now();
  let output = '';
  let ok = true;
  for (const args of commands) {
    const options = { cwd: folder, env, extendEnv: false, stdin: 'ignore', all: true, reject: false };
    const { all, failed } = await execa(file, [...first, ...args], { ...options, timeout: COMMAND_MS });
    output += `${all}\n`;
    ok = !failed;
    if (failed) break;
  }
  const ms = Math.round(performance.now() - startedAt);
  const command = commands.map((args) => [name, ...args].map(quoted).join(' ')).join(' && ');
  const entry = { command, reply: withSnapshot(output, folder), ok, ms };
  if (log) appendFileSync(log, `${JSON.stringify(entry)}\n`);
  return entry;
}
