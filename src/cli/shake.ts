import { statSync } from 'node:fs';
import * as z from 'zod';
import { loadPageScripts } from '../browser/page-scripts.js';
import { capsulesIn } from '../capsule/replay/replay-folder.js';
import { loadConfig, readVariables, whole } from '../config.js';
import { Policy } from '../policy/policy.js';
import { printable } from '../protocol/text.js';
import { exitCodeOf, resultLines } from '../shake/result.js';
import { shakeFiles } from '../shake/shake-files.js';
import { interruptible } from './lifetime.js';

interface ShakeFlags {
  against?: string;
  budget?: string;
  workers?: string;
  json?: boolean;
}

const Flags = z.object({ '--budget': whole(1, 86_400).optional(), '--workers': whole(1, 64).optional() });

export async function shake(path: string, { against, budget, workers, json }: ShakeFlags): Promise<number> {
  const limits = readVariables(Flags, { '--budget': budget, '--workers': workers });
  const config = loadConfig(process.env, process.cwd());
  const host = { config, policy: new Policy(config), scripts: loadPageScripts() };
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  const files = isFolder ? await capsulesIn(path) : [path];
  const result = await interruptible('The shake', (signal) =>
    shakeFiles(host, files, {
      against,
      budgetSeconds: limits['--budget'],
      workers: limits['--workers'],
      signal,
      onProgress: (line) => console.error(printable(line)),
    }),
  );
  console.log(json ? JSON.stringify(result, null, 2) : resultLines(result, isFolder).map(printable).join('\n'));
  return exitCodeOf(result);
}
