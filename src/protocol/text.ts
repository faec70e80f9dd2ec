/** The size of a view, in estimated tokens. Replies add a few lines around it. */
export const VIEW_BUDGET = 2300;
export const FULL_VIEW_CHARS = 2_000_000;
/** Leaves room for the cursor to what follows. */
export const FULL_LINE_CHARS = 1_900_000;

/** Stands on each side of a frame's id where that frame's Markdown belongs. It is a noncharacter, which no text holds. */
export const FRAME_MARK = '\ufdd3';

function tokenShare(code: number): number {
  if (code === 32 || (code >= 97 && code <= 122)) return 0.25;
  return code < 128 ? 0.7 : 1;
}

/** Errs on the high side of common tokenizers, for prose, numbers and other scripts alike. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (let index = 0; index < text.length; index++) tokens += tokenShare(text.charCodeAt(index));
  return tokens;
}

/** How many characters from the start of `text` fit in `budget` tokens. */
export function charsWithin(text: string, budget: number): number {
  let index = 0;
  for (let tokens = 0; index < text.length && tokens < budget; index++) tokens += tokenShare(text.charCodeAt(index));
  return index;
}

export function tidy(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ').trim();
}

/** A page's text must not drive the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

export function shorten(text: string, chars: number): string {
  // Joining copies. A slice, even in a template, would keep the whole of a huge text alive.
  return text.length > chars ? [text.slice(0, chars).replace(/[\ud800-\udbff]$/, ''), '…'].join('') : text;
}

/** Page text as one quoted line, so that it cannot pose as a line of a reply. */
export function quote(text: string, chars = 200): string {
  return JSON.stringify(shorten(text, chars));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function refNumber(selector: string): number | undefined {
  const digits = /^\s*(?:@|\[?ref=)?e(\d+)\]?\s*$/.exec(selector)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
