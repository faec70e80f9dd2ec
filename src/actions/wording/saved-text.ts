/** Long results go to a file, since clients cap a reply at about 25,000 tokens. */
import type { Session } from '../../browser/session.js';
import { saveFile } from '../../files/data-directory.js';
import { generatedStem } from '../../files/names.js';

export interface SavedText {
  path: string;
  chars: number;
}

/** The name is always new, so an action that only reads replaces nothing. */
export async function saveText(session: Session, label: string, text: string, extension: string): Promise<SavedText> {
  const redacted = session.redactor.text(text);
  const { path } = await saveFile(session.config.dataDir, 'texts', generatedStem(label) + extension, redacted);
  return { path, chars: redacted.length };
}

export function savedTextLines({ path, chars }: SavedText): string {
  return `Wrote ${chars} characters.\nSaved: ${path}`;
}
