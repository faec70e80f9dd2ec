/** Picks the part of a long text that is worth printing. */
import { shorten } from '../../../protocol/text.js';
import type { Writing } from '../fields/editor-text.js';

const WHOLE_CHARS = 200;
const CHANGE_CHARS = 500;

/** About `chars` characters around the caret, from the start of a line where one is near. */
export function aroundCaret({ text, caret }: Writing, chars: number): string {
  const from = Math.min(caret - Math.floor(chars * 0.7), text.length - chars);
  if (from <= 0) return shorten(text, chars);
  const rest = text.slice(from).replace(/^[^\n]{0,40}(?=\n)|^[\udc00-\udfff]/, '');
  return `…${shorten(rest, chars)}`;
}

/** The lines that are new, each with its neighbours. With none, the place where lines went, or else the caret's. */
export function changedPart(writing: Writing, before: string): string {
  const { text, caret } = writing;
  if (text.length <= WHOLE_CHARS) return text;
  const [lines, earlier] = [text.split('\n'), before.split('\n')];
  const known = new Set(earlier);
  const changed = new Set(lines.flatMap((line, index) => (known.has(line) ? [] : index)));
  if (!changed.size) {
    const differing = lines.findIndex((line, index) => line !== earlier[index]);
    const moved = differing < 0 ? lines.length - 1 : differing;
    changed.add(text === before || writing.isPartial ? text.slice(0, caret).split('\n').length - 1 : moved);
  }
  const isNear = (index: number): boolean => [-1, 0, 1].some((step) => changed.has(index + step));
  const part = lines
    .flatMap((line, index) => (isNear(index) ? line : index === 0 || isNear(index - 1) ? '…' : []))
    .join('\n');
  return part.length > CHANGE_CHARS ? aroundCaret(writing, CHANGE_CHARS) : part;
}
