/** Capsules, and the last replay of each. */
import { stat } from 'node:fs/promises';
import { basename, relative } from 'node:path';
import * as z from 'zod';
import { createdAtOf, openCapsule } from '../../capsule/file/archive.js';
import { lastReplayPath } from '../../capsule/replay/last-replay.js';
import { capsuleReport } from '../../capsule/replay/report.js';
import { messageOf } from '../../errors.js';
import { type CapsuleReport, durationText } from '../../protocol/saved-work/report.js';
import { CapsuleView } from '../../protocol/saved-work/report-shapes.js';
import { counted } from '../../protocol/text.js';
import { Version } from '../../testing/suite/stored.js';
import type { FileScope } from './file-scope.js';
import { type Reader, readAs } from './reader.js';
import { shellWord } from './shell-word.js';
import { headOf, timeInJson } from './times.js';

const LastReplay = z.object({
  version: Version,
  capsule: z.string(),
  live: z.array(z.string()),
  against: z.string().optional(),
  report: CapsuleView,
});
const readReplay = (path: string): Promise<z.output<typeof LastReplay>> => readAs(LastReplay, 'a replay', path);
const replayTime = async (path: string): Promise<Date | undefined> => timeInJson(await headOf(path), 'replayedAt');

function replayCommand(capsule: string, live: string[], against?: string): string {
  const near = relative(process.cwd(), capsule);
  const words = [
    /^(\.\.|-)/.test(near) ? capsule : near,
    ...live.flatMap((pattern) => ['--live', pattern]),
    ...(against ? ['--against', against] : []),
  ];
  return `tabwright replay ${words.map((word) => shellWord(word)).join(' ')}`;
}

async function withReplay(
  captured: CapsuleReport,
  places: string[],
  scope: FileScope,
): Promise<{ report: CapsuleReport; live?: string[]; against?: string | undefined }> {
  let newest: { path: string; time: Date } | undefined;
  for (const path of places) {
    if (!(await scope.allows(path))) continue;
    const time = (await replayTime(path)) ?? (await stat(path)).mtime;
    if (!newest || time > newest.time) newest = { path, time };
  }
  if (!newest) return { report: captured };
  try {
    const { report, live, against } = await readReplay(newest.path);
    const steps = report.steps.map((step, index) =>
      step.comparison || step.status === 'skip' ? step : { ...step, screenshot: captured.steps[index]?.screenshot },
    );
    return { report: { ...report, steps }, live, against };
  } catch (error) {
    return { report: { ...captured, warnings: [...captured.warnings, messageOf(error)] } };
  }
}

export const capsules: Reader = {
  folder: 'capsules',
  names: /\.capsule$/,
  timeOf: createdAtOf,
  summarize: async (path) => ({
    title: basename(path),
    detail: `${Math.ceil((await stat(path)).size / 1000).toLocaleString('en')} kB`,
  }),
  async read(path, scope) {
    const archive = await openCapsule(path);
    const places = scope.roots.map((root) => lastReplayPath(root, archive));
    const { report, live = [], against } = await withReplay(capsuleReport(basename(path), archive), places, scope);
    for (const step of report.steps) {
      if (!step.screenshot || scope.fits(step.screenshot.length)) continue;
      step.screenshot = undefined;
      scope.picturesLeftOut++;
    }
    return { kind: 'capsules', report, replayCommand: replayCommand(path, live, against) };
  },
};

export const replays: Reader = {
  folder: 'replays',
  names: /\.json$/,
  timeOf: replayTime,
  async summarize(path) {
    const { title, steps, replayMs = 0 } = (await readReplay(path)).report;
    const status = steps.some((step) => step.status === 'fail') ? 'fail' : 'pass';
    return { title, status, detail: `${counted(steps.length, 'step')} · ${durationText(replayMs)}` };
  },
  async read(path) {
    const { capsule, live, against, report } = await readReplay(path);
    return { kind: 'replays', report, replayCommand: replayCommand(capsule, live, against) };
  },
};
