/** The capsule that reproduces a finding. Its id names its trial and its good run, which is copied beside it. */
import { existsSync } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { openCapsule, saveCapsule } from '../capsule/file/archive.js';
import { type CapsuleArchive, sha256 } from '../capsule/file/format.js';
import { capsuleOfRun } from '../capsule/replay/accept.js';
import { TabwrightError } from '../errors.js';
import type { Confirmed } from './shaker.js';
import { type Trial, trialsOf } from './trials.js';

export interface Plan {
  /** The path of the good run's capsule. */
  path: string;
  archive: CapsuleArchive;
  trials: Trial[];
  /** For a finding's capsule, the trial that found it. */
  found?: Trial;
}

const FINDING_ID = /^finding-(\w+)-(\w+)$/;

const digest = (text: string): string => sha256(Buffer.from(text)).slice(0, 12);
const trialId = ({ request, change }: Trial): string => digest(`${request.exchange.index} ${change}`);
const goodBeside = (finding: string, goodId: string): string => join(dirname(finding), `good-${goodId}.capsule`);

export async function saveFindingCapsule(path: string, { trial, run }: Confirmed, plan: Plan): Promise<void> {
  const goodId = digest(JSON.stringify(plan.archive.manifest));
  const manifest = { ...run.variant.manifest, id: `finding-${trialId(trial)}-${goodId}` };
  await mkdir(dirname(path), { recursive: true });
  await copyFile(plan.path, goodBeside(path, goodId));
  await saveCapsule(path, capsuleOfRun({ ...run.variant, manifest }, run));
}

/** A good run gets every trial. A finding's capsule gets those that could show its cause. */
export async function planFor(path: string): Promise<Plan> {
  const archive = await openCapsule(path);
  const [, id, goodId] = FINDING_ID.exec(archive.manifest.id) ?? [];
  if (!goodId) return { path, archive, trials: trialsOf(archive) };
  const goodPath = goodBeside(path, goodId);
  const good = existsSync(goodPath) ? await openCapsule(goodPath) : undefined;
  const trials = good ? trialsOf(good) : [];
  const found = trials.find((each) => trialId(each) === id);
  if (!good || !found) {
    const reason = `This capsule reproduces a finding, and its good run is not at ${goodPath}.`;
    throw new TabwrightError('BAD_INPUT', reason, 'Keep the two together, or shake the capsule that it came from.');
  }
  const alike = trials.filter((each) => each !== found && each.cause === found.cause && each.request === found.request);
  return { path: goodPath, archive: good, trials: [found, ...alike], found };
}
