import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { expect } from 'vitest';
import { loadPageScripts } from '../../src/browser/page-scripts.js';
import type { CapsuleArchive } from '../../src/capsule/file/format.js';
import { ReplayBrowser } from '../../src/capsule/replay/replay-browser.js';
import { runReplay } from '../../src/capsule/replay/run-replay.js';
import { verdictLines, verdictOf } from '../../src/capsule/replay/verdict.js';
import { loadConfig } from '../../src/config.js';
import { Policy } from '../../src/policy/policy.js';
import { testFolder } from '../support/folders.js';
import { serverEnv } from '../support/mcp.js';

const REPLAYS = Number(process.env.CAPSULE_REPLAYS ?? 25);
const BUSY_THREADS = Number(process.env.CAPSULE_BUSY_THREADS ?? availableParallelism());

/** Gives `work` what replays a capsule, offline or against an origin, and words the verdict. */
export function withReplays<Value>(
  work: (replay: (archive: CapsuleArchive, against?: string) => Promise<string>) => Promise<Value>,
): Promise<Value> {
  const config = loadConfig(serverEnv(), testFolder());
  const host = { config, policy: new Policy(config), scripts: loadPageScripts() };
  return ReplayBrowser.use(host, { live: [], signal: new AbortController().signal }, (browser) =>
    work(async (archive, against) => {
      const run = await runReplay(browser, archive, against);
      return verdictLines(verdictOf('', run), archive, run.isNewBuild).join('\n');
    }),
  );
}

/** The second half of the replays run with every core busy. */
export async function expectExactReplays(archive: CapsuleArchive): Promise<void> {
  const load: Worker[] = [];
  const verdicts: string[] = [];
  await withReplays(async (replay) => {
    for (let count = 0; count < REPLAYS; count++) {
      while (count >= REPLAYS / 2 && load.length < BUSY_THREADS) load.push(new Worker('for (;;);', { eval: true }));
      verdicts.push(await replay(archive));
    }
  }).finally(() => Promise.all(load.map((worker) => worker.terminate())));
  const failed = verdicts.filter((verdict) => !verdict.startsWith('PASS'));
  console.log(`${REPLAYS - failed.length} of ${REPLAYS} replays matched. The first: ${verdicts[0]?.split('\n')[0]}`);
  expect(failed).toEqual([]);
}
