import { REDACTED } from './format.js';

/** A credential is one word: what replaces it cannot reach into the markup or the field next to it. */
const ONE_WORD = /^[^\s"'<>&]*$/;

/** Whether a text is the stored one, with any word in the place of each credential that was taken out. */
export function fits(stored: string, text: string): boolean {
  const [first = '', ...pieces] = stored.split(REDACTED);
  if (!pieces.length) return stored === text;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const [index, piece] of pieces.entries()) {
    const isLast = index === pieces.length - 1;
    const next = isLast ? text.length - piece.length : text.indexOf(piece, position);
    if (next < position || !text.startsWith(piece, next) || !ONE_WORD.test(text.slice(position, next))) return false;
    position = next + piece.length;
  }
  return true;
}

/** The lines, with each that fits a stored line in that line's form. */
export function asStored(stored: string[], lines: string[]): string[] {
  const redacted = stored.filter((line) => line.includes(REDACTED));
  return lines.map((line) => redacted.find((each) => fits(each, line)) ?? line);
}
