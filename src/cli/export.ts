import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from '../config.js';
import { TabwrightError } from '../errors.js';
import { writeAtomically } from '../files.js';
import { Runtime } from '../runtime.js';
import { type ExportFormat, exportRecording } from '../testing/recording/export.js';
import { findRecording, listRecordings, type Recording, readRecording } from '../testing/recording/recording.js';

export interface ExportOptions {
  format?: ExportFormat;
  output?: string;
  force?: boolean;
}

async function recordingNamed(wanted: string | undefined): Promise<Recording> {
  const { dataDir } = loadConfig(process.env, process.cwd());
  if (wanted?.endsWith('.json')) return readRecording(wanted);
  if (wanted && existsSync(join(wanted, 'session.json'))) return readRecording(join(wanted, 'session.json'));
  const recording = wanted ? await findRecording(dataDir, wanted) : (await listRecordings(dataDir)).recordings[0];
  if (recording) return recording;
  throw new TabwrightError(
    'NOT_FOUND',
    `There is no recording in ${dataDir}.`,
    'Make one with session_start and session_end.',
  );
}

export async function exportCommand(
  wanted: string | undefined,
  { format, output, force }: ExportOptions,
): Promise<void> {
  const implied = output && /\.[cm]?[jt]s$/.test(output) ? 'playwright' : 'scenario';
  const { text, warnings } = exportRecording(
    await recordingNamed(wanted),
    format ?? implied,
    new Runtime({ env: {} }).runner.actions,
  );
  if (output && existsSync(output) && !force)
    throw new TabwrightError('BAD_INPUT', `${output} exists.`, 'Add --force to replace it.');
  if (output) await writeAtomically(output, text);
  else process.stdout.write(text);
  for (const warning of warnings) console.error(warning);
}
