import type { JSX } from 'preact';
import type { SavedOtherFile } from '../../protocol/saved-work/saved.js';
import { Picture } from '../comparison.js';

export function OtherFile({ file }: { file: SavedOtherFile }): JSX.Element {
  const { title, path, bytes, picture, text, isCut } = file;
  return (
    <>
      <h1>{title}</h1>
      <p class="muted">
        {path} · {bytes.toLocaleString()} bytes{isCut && ' · only its start is shown'}
      </p>
      <div class="card saved-pictures">
        {picture && <Picture caption="Picture" src={picture} />}
        {text !== undefined && <pre class="saved-text">{text || '(empty)'}</pre>}
        {!picture && text === undefined && <p class="muted">The viewer cannot draw this file.</p>}
      </div>
    </>
  );
}
