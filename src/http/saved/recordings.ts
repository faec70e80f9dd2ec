import { readableStem } from '../../files/names.js';
import type { StepView } from '../../protocol/saved-work/report.js';
import type { SavedExport } from '../../protocol/saved-work/saved.js';
import { counted, shorten } from '../../protocol/text.js';
import { Runtime } from '../../runtime.js';
import { type ExportFormat, exportRecording } from '../../testing/recording/export.js';
import { type Recording, StoredRecording } from '../../testing/recording/recording.js';
import { type Reader, readAs } from './reader.js';
import { headOf, timeInJson } from './times.js';

const readRecording = (path: string): Promise<Recording> => readAs(StoredRecording, 'a recording', path);
const titleOf = ({ name, id }: Recording): string => name || `Recording ${id.slice(0, 8)}`;

export const recordings: Reader = {
  folder: 'sessions',
  names: /^[^.]/,
  inside: 'session.json',
  timeOf: async (path) => timeInJson(await headOf(path), 'startedAt'),
  async summarize(path) {
    const recording = await readRecording(path);
    const detail = counted(recording.actions.length, 'action') + (recording.endedAt ? '' : ' · not ended');
    return { title: titleOf(recording), detail };
  },
  async read(path, scope) {
    const recording = await readRecording(path);
    const steps: StepView[] = [];
    for (const { tool, args, summary, result, passed, duration, error, screenshotPath } of recording.actions) {
      const fields = Object.entries(args).map(([name, value]) => `${name}: ${shorten(JSON.stringify(value), 200)}`);
      steps.push({
        name: error ? 'Failed' : summary,
        action: tool,
        status: result === 'success' && passed !== false ? 'pass' : 'fail',
        durationMs: duration,
        input: fields.join(', ') || undefined,
        error,
        screenshot: screenshotPath && (await scope.inline(scope.find(screenshotPath))),
      });
    }
    const { startedAt, startUrl } = recording;
    return { kind: 'recordings', title: titleOf(recording), startedAt, startUrl, steps };
  },
};

export async function exportOf(path: string, format: ExportFormat): Promise<SavedExport> {
  const recording = await readRecording(path);
  const { text, extension, warnings } = exportRecording(recording, format, new Runtime({ env: {} }).runner.actions);
  return { fileName: `${readableStem(recording.name ?? 'recording')}.${extension}`, text, warnings };
}
