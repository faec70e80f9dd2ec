// Hands jobs to a model, one at a time, through a command that logs each of its turns.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { until } from '../scope.mjs';
import { putScript } from './call.mjs';

const JOB_MS = 3_600_000;
const COMMAND = fileURLToPath(new URL('model-command.mjs', import.meta.url));

const instructions = (
  command,
  tool,
) => `Do some jobs in web apps with the shell tool \`${tool}\`, knowing only its help.
\`${command} job\` prints the first job. Take a turn like this:

${command} turn <<'END'
${tool} --help
END

A turn is any shell script, so you may chain commands and filter their output. You may look at pictures that they save.
Use as few turns as you can, and read and write as few tokens. A turn that only reads help is free.
Work through the app's pages as a person would: do not call its API, touch its files, or guess addresses.
When you have seen that the job is done, run \`${command} done\`, with the answer if there is one. It prints the next job.`;

/** Prints the words to give to the model. */
export function inviteModel(folder, tool) {
  mkdirSync(folder);
  console.log(instructions(putScript(join(folder, 'jobs'), [process.execPath, COMMAND, folder]), tool));
  const jobFile = join(folder, 'job.json');
  function offer(job) {
    writeFileSync(`${jobFile}.tmp`, JSON.stringify(job));
    renameSync(`${jobFile}.tmp`, jobFile);
  }
  return {
    /** Resolves to the model's answer. */
    async doJob(setup, app, job) {
      offer({ setup, words: `The browser is open and signed in. Start at ${app.url}\n${job.words}` });
      await until('the model to finish', () => !existsSync(jobFile), JOB_MS);
      return readFileSync(join(folder, 'answer.txt'), 'utf8');
    },
    dismiss: () => offer({ words: 'There are no more jobs.' }),
  };
}
