import { resolve } from 'node:path';
import * as z from 'zod';
import { loadPageScripts } from '../browser/page-scripts.js';
import { replayFile } from '../capsule/replay/replay-file.js';
import { flag, loadConfig, readVariables } from '../config.js';
import { TabwrightError } from '../errors.js';
import { checkWritable } from '../files.js';
import { Policy } from '../policy/policy.js';
import { printable } from '../protocol/text.js';
import { interruptible } from './lifetime.js';

export interface ReplayFlags {
  json?: boolean;
  live?: string[];
  report?: string;
}

export const Variables = z.object({
  DBAR_NO_SANDBOX: flag.default(false).describe('As `BROWSER_NO_SANDBOX`, for `tabwright replay`'),
});

export async function replay(file: string, flags: ReplayFlags): Promise<number> {
  const report = flags.report && resolve(flags.report);
  if (report === resolve(file))
    throw new TabwrightError('BAD_INPUT', '--report names the capsule itself.', 'Give it a file of its own.');
  if (report) await checkWritable(report);
  const config = loadConfig(process.env, process.cwd());
  if (readVariables(Variables, process.env).DBAR_NO_SANDBOX) config.sandbox = false;
  const host = { config, policy: new Policy(config), scripts: loadPageScripts() };
  const { verdict, lines } = await interruptible('The replay', (signal) =>
    replayFile(host, file, { live: flags.live ?? [], report, signal, onProgress: console.error }),
  );
  for (const warning of verdict.warnings) console.error(`Warning: ${printable(warning)}`);
  console.log(flags.json ? JSON.stringify(verdict, null, 2) : lines.map(printable).join('\n'));
  return verdict.success ? 0 : 1;
}
