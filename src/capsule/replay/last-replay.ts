/** What a capsule's last replay found, as `replays/<hash>.json` under the data directory. */
import { join, resolve } from 'node:path';
import { dataFolder } from '../../files/data-directory.js';
import { writeAtomically } from '../../files.js';
import type { CapsuleReport } from '../../protocol/saved-work/report.js';
import { type CapsuleArchive, sha256 } from '../file/format.js';

/** By content, so that a capsule that was moved keeps its result, and one captured again does not. */
export function lastReplayPath(dataDir: string, { manifest }: CapsuleArchive): string {
  return join(dataDir, 'replays', `${sha256(Buffer.from(JSON.stringify(manifest))).slice(0, 32)}.json`);
}

export async function saveLastReplay(
  dataDir: string,
  archive: CapsuleArchive,
  capsule: string,
  build: { live: string[]; against: string | undefined },
  report: CapsuleReport,
): Promise<void> {
  await dataFolder(dataDir, 'replays');
  await writeAtomically(
    lastReplayPath(dataDir, archive),
    JSON.stringify({ version: 1, replayedAt: new Date().toISOString(), capsule: resolve(capsule), ...build, report }),
  );
}
