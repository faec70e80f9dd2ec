/** A recording is a saved journal: `sessions/<id>/session.json` under the data directory. */

import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { checkExtent } from '../../actions/input-limits.js';
import { messageOf, TabwrightError } from '../../errors.js';
import { dataFolder } from '../../files/data-directory.js';
import { readJson, writeAtomically } from '../../files.js';
import { type Locator, READINGS } from '../../protocol/locator.js';
import { quote, shorten } from '../../protocol/text.js';
import { migrated } from './migration.js';

const MAX_FILE_BYTES = 100_000_000;

/** Glance writes a time as milliseconds since 1970. */
const Time = z.union([
  z.string(),
  z
    .number()
    .min(0)
    .max(8.64e15)
    .transform((ms) => new Date(ms).toISOString()),
]);

const pattern = z.literal(true).optional();
const LocatorSchema: z.ZodType<Locator> = z.object({
  steps: z.array(
    z.union([
      z.object({ by: z.literal('role'), role: z.string(), name: z.string().optional(), pattern }),
      z.object({ by: z.enum(['label', 'placeholder', 'text']), value: z.string(), pattern }),
      z.object({ by: z.enum(['testid', 'css', 'xpath', 'selector']), value: z.string() }),
      z.object({ by: z.literal('row'), tag: z.string(), text: z.string() }),
    ]),
  ),
  frames: z.array(z.string()),
  inputType: z.string().optional(),
  overlaid: z.literal(true).optional(),
});

const RecordedAction = z.object({
  index: z.number(),
  tool: z.string(),
  args: z.record(z.string(), z.unknown()),
  timestamp: Time,
  duration: z.number(),
  result: z.enum(['success', 'error']),
  /** The first line of the reply. */
  summary: z.string().default(''),
  /** By the selector that the agent gave. */
  locators: z.record(z.string(), LocatorSchema).optional(),
  /** What the page took each selector for, by its place in `args`. */
  readings: z.record(z.string(), z.enum(READINGS)).optional(),
  screenshotPath: z.string().optional(),
  error: z.string().optional(),
  errorCode: z.string().optional(),
  /** A check's verdict. */
  passed: z.boolean().optional(),
  /** Whether input reached the page although the call failed. */
  acted: z.boolean().optional(),
  /** The caller's own. */
  timeout: z.number().min(0).optional(),
  firstMatch: z.boolean().optional(),
  /** The index of the action that ran this one. */
  partOf: z.number().optional(),
  /** A call that says better what this one achieved, such as a checkbox's state for a click. */
  exportAs: z.object({ action: z.string(), input: z.record(z.string(), z.unknown()) }).optional(),
  /** The tab that took over when the one in use closed itself. */
  returnedTo: z.string().optional(),
});

const Recording = z.object({
  version: z.literal(1, 'expected the number 1; a later version needs a newer Tabwright').default(1),
  id: z.string().regex(/^[\w-]+$/),
  name: z.string().optional(),
  startedAt: Time,
  endedAt: Time.optional(),
  /** The page that was open when the recording began. */
  startUrl: z.string().optional(),
  screenshotPaths: z.array(z.string()).default([]),
  actions: z.array(RecordedAction),
});

export type RecordedAction = z.output<typeof RecordedAction>;
export type Recording = z.output<typeof Recording>;

export const StoredRecording = Recording.transform(migrated);

export function recordingPath(dataDir: string, id: string): string {
  return join(dataDir, 'sessions', id, 'session.json');
}

export async function saveRecording(dataDir: string, recording: Recording): Promise<void> {
  await dataFolder(dataDir, 'sessions');
  await writeAtomically(recordingPath(dataDir, recording.id), `${JSON.stringify(recording, null, 2)}\n`);
}

export async function readRecording(path: string): Promise<Recording> {
  const json = await readJson(path, MAX_FILE_BYTES);
  try {
    const recording = StoredRecording.parse(json);
    for (const { args } of recording.actions) checkExtent(args);
    return recording;
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error).replace(/\s+/g, ' ') : messageOf(error);
    throw new TabwrightError('BAD_INPUT', `${path} is not a recording that can be read: ${shorten(cause, 1000)}`);
  }
}

function recordingIds(dataDir: string): Promise<string[]> {
  // The folder does not exist until the first recording.
  return readdir(join(dataDir, 'sessions')).then(
    (names) => names.filter((name) => !name.startsWith('.')),
    () => [],
  );
}

/** Newest first. One damaged file does not hide the others. */
export async function listRecordings(dataDir: string): Promise<{ recordings: Recording[]; unreadable: string[] }> {
  const found = { recordings: [] as Recording[], unreadable: [] as string[] };
  for (const id of await recordingIds(dataDir)) {
    await readRecording(recordingPath(dataDir, id)).then(
      (recording) => found.recordings.push(recording),
      (error) => found.unreadable.push(messageOf(error)),
    );
  }
  found.recordings.sort((a, b) => b.startedAt.localeCompare(a.startedAt));
  return found;
}

/** By its id, or else the newest with that name, or else by the start of its id. */
export async function findRecording(dataDir: string, wanted: string): Promise<Recording> {
  const ids = (await recordingIds(dataDir)).filter((id) => id.startsWith(wanted));
  if (ids.includes(wanted)) return readRecording(recordingPath(dataDir, wanted));
  const named = (await listRecordings(dataDir)).recordings.find(({ name }) => name === wanted);
  if (named) return named;
  if (ids.length > 1)
    throw new TabwrightError(
      'AMBIGUOUS',
      `${ids.length} recordings start with ${quote(wanted)}.`,
      'Give more of the id.',
    );
  if (ids[0]) return readRecording(recordingPath(dataDir, ids[0]));
  throw new TabwrightError(
    'NOT_FOUND',
    `Session not found: ${quote(wanted)}.`,
    `Recordings are kept in ${join(dataDir, 'sessions')}.`,
  );
}
