import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { SavedExport, SavedRecording } from '../../protocol/saved-work/saved.js';
import { explain, getJson } from '../app/api.js';
import { when } from '../controls.js';
import { StepList } from '../steps.js';

const FORMATS = { scenario: 'Export as a scenario', playwright: 'Export as a Playwright test' };

function download({ fileName, text }: SavedExport): void {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}

export function Recording({ recording, path }: { recording: SavedRecording; path: string }): JSX.Element {
  const { title, startedAt, startUrl, steps } = recording;
  const [notes, setNotes] = useState<string[]>([]);
  const exportAs = async (format: string): Promise<void> => {
    try {
      const file = await getJson<SavedExport>(`${path}/export?format=${format}`);
      download(file);
      setNotes([`Downloaded ${file.fileName}.`, ...file.warnings]);
    } catch (error) {
      setNotes([explain(error)]);
    }
  };
  return (
    <>
      <h1>{title}</h1>
      <p class="muted">
        Recorded {when(startedAt)}
        {startUrl && `, starting at ${startUrl}`}
      </p>
      <div class="saved-actions">
        {Object.entries(FORMATS).map(([format, label]) => (
          <button key={format} type="button" onClick={() => exportAs(format)}>
            {label}
          </button>
        ))}
      </div>
      <div role="status">{notes.length > 0 && <pre class="warnings">{notes.join('\n')}</pre>}</div>
      <div class="card">
        {steps.length ? <StepList steps={steps} /> : <p class="nothing muted">No action was recorded.</p>}
      </div>
    </>
  );
}
