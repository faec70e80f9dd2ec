// The command that a model is given in place of the tool's own. `--done ANSWER` ends the job.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { call } from './call.mjs';

const [setupFile, ...args] = process.argv.slice(2);
const setup = JSON.parse(readFileSync(setupFile, 'utf8'));

if (args[0] === '--done') {
  writeFileSync(`${setup.answerFile}.tmp`, args.slice(1).join(' '));
  renameSync(`${setup.answerFile}.tmp`, setup.answerFile);
} else {
  const { reply, ok } = await call(setup, [args]);
  process.stdout.write(reply);
  process.exitCode = ok ? 0 : 1;
}
