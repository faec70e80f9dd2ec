// The command that a model is given: `job` prints its job, `turn` runs a shell script, and `done ANSWER` ends the job.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../scope.mjs';
import { shellCall } from './call.mjs';

const START_MS = 500_000;

const [folder, verb, ...words] = process.argv.slice(2);
const jobFile = join(folder, 'job.json');

async function currentJob() {
  await until('the next job', () => existsSync(jobFile), START_MS);
  return JSON.parse(readFileSync(jobFile, 'utf8'));
}

if (verb === 'turn') {
  const { reply, ok } = await shellCall((await currentJob()).setup, readFileSync(0, 'utf8').trim());
  process.stdout.write(reply);
  process.exitCode = ok ? 0 : 1;
} else if (verb === 'done') {
  writeFileSync(join(folder, 'answer.txt'), words.join(' '));
  renameSync(jobFile, join(folder, 'ended.json'));
  console.log((await currentJob()).words);
} else if (verb === 'job') {
  console.log((await currentJob()).words);
} else {
  console.error('Give job, turn or done.');
  process.exitCode = 2;
}
