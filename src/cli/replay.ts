import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { loadPageScripts } from '../browser/page-scripts.js';
import type { ReplayHost } from '../capsule/replay/replay-browser.js';
import { type ReplayFileOptions, replayFile } from '../capsule/replay/replay-file.js';
import { type CapsuleOutcome, replayFolder } from '../capsule/replay/replay-folder.js';
import { flag, loadConfig, readVariables, whole } from '../config.js';
import { TabwrightError } from '../errors.js';
import { dataFolder } from '../files/data-directory.js';
import { checkWritable } from '../files.js';
import { Policy } from '../policy/policy.js';
import { durationText } from '../protocol/saved-work/report.js';
import { printable } from '../protocol/text.js';
import { tally } from '../testing/suite/wording.js';
import { interruptible } from './lifetime.js';

export interface ReplayFlags {
  json?: boolean;
  live?: string[];
  against?: string;
  accept?: boolean;
  report?: string;
  workers?: string;
}

export const Variables = z.object({
  DBAR_NO_SANDBOX: flag.default(false).describe('As `BROWSER_NO_SANDBOX`, for `tabwright replay`'),
});

const Flags = z.object({ '--workers': whole(1, 64).default(Math.min(availableParallelism(), 8)) });
const EXIT_CODES = { pass: 0, fail: 1, error: 2 };

async function replayOne(
  host: ReplayHost,
  file: string,
  options: ReplayFileOptions,
  flags: ReplayFlags,
): Promise<number> {
  const { verdict, lines } = await replayFile(host, file, options);
  for (const warning of verdict.warnings) console.error(`Warning: ${printable(warning)}`);
  console.log(flags.json ? JSON.stringify(verdict, null, 2) : lines.map(printable).join('\n'));
  return verdict.success || verdict.accepted ? 0 : 1;
}

async function replayAll(
  host: ReplayHost,
  folder: string,
  options: ReplayFileOptions,
  flags: ReplayFlags,
): Promise<number> {
  const workers = readVariables(Flags, { '--workers': flags.workers })['--workers'];
  const report = options.report ?? join(await dataFolder(host.config.dataDir, 'reports'), 'replay', 'report.html');
  const onOutcome = ({ outcome, replayed }: CapsuleOutcome): void => {
    for (const warning of replayed?.verdict.warnings ?? [])
      console.error(printable(`Warning: ${outcome.name}: ${warning}`));
    const [first, ...rest] = replayed?.lines ?? [`ERROR ${outcome.error}`];
    if (!flags.json)
      console.log([`${outcome.name}: ${first}`, ...rest.map((line) => `  ${line}`)].map(printable).join('\n'));
  };
  const { result, capsules } = await replayFolder(host, folder, { ...options, report, workers, onOutcome });
  const { passed, failed, errors, duration } = result;
  const verdicts = capsules.map(
    ({ outcome, replayed }) => replayed?.verdict ?? { capsule: outcome.file, success: false, error: outcome.error },
  );
  const summary = {
    success: result.status === 'pass',
    passed,
    failed,
    errors,
    durationMs: duration,
    report,
    capsules: verdicts,
  };
  console.log(
    flags.json
      ? JSON.stringify(summary, null, 2)
      : `\n${tally(result)} in ${durationText(duration)}\nReport: ${report}`,
  );
  return EXIT_CODES[result.status];
}

export async function replay(path: string, flags: ReplayFlags): Promise<number> {
  const report = flags.report && resolve(flags.report);
  if (report === resolve(path) || /\.capsule$/i.test(report ?? ''))
    throw new TabwrightError(
      'BAD_INPUT',
      '--report names the capsule itself, or another.',
      'Give it a file of its own.',
    );
  if (report) await checkWritable(report);
  const config = loadConfig(process.env, process.cwd());
  if (readVariables(Variables, process.env).DBAR_NO_SANDBOX) config.sandbox = false;
  const host = { config, policy: new Policy(config), scripts: loadPageScripts() };
  const { live = [], against, accept } = flags;
  const run = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? replayAll : replayOne;
  return interruptible('The replay', (signal) =>
    run(host, path, { live, against, accept, report: report || undefined, signal, onProgress: console.error }, flags),
  );
}
