/**
 * Finds a secret however a page or a server has encoded it. Encoders differ in which characters they escape and how,
 * so each character is matched in all its forms. Replies, the journal and capsules all search with this.
 */

export type Rewrite = (text: string) => string;

/** One place where a secret, or one piece of a long one, was found. */
export interface Echo {
  /** As it was spelt there. */
  text: string;
  /** The text on each side, as far as it may tell what the echo is. */
  before: string;
  after: string;
  /** Spells another text of the secret's shape as this echo is spelt. */
  respell(standIn: string): string;
}

const PLAIN = /^[a-z\d]+$/i;
/** A run of letters and digits, which no encoder changes, a run of backslashes, or one character. */
const UNIT = /[a-zA-Z\d]+|\\+|./gsu;
/** A longer secret is matched in pieces, since a regular expression has a greatest size. */
const LONGEST = 2000;
const CONTEXT_CHARS = 60;
const BACKSLASH = '(?:\\\\|%(?:25)?5[cC]|&#92;|&#x5[cC];)';
const ESCAPE_LETTERS: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't' };
const WORD_START = '(?<=^|[^a-zA-Z\\d]|%[\\da-fA-F]{2}|\\\\[nrt])';
const WORD_END = '(?![a-zA-Z\\d])';
/** What already stands for a secret is passed over, so that rewriting twice changes nothing. */
const MARKER = '\\{\\{secret:\\w+\\}\\}|\\[REDACTED\\]';

/** A card number or a code, whose digits a page may group as it likes. */
export function isGroupedNumber(secret: string): boolean {
  return /^\d([ -]?\d){5,18}$/.test(secret);
}

function hex(code: number, width: number): string {
  const digits = code.toString(16).padStart(width, '0');
  return digits.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
}

function literal(text: string): string {
  return text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Bodies are searched as Latin-1, so a character's UTF-8 bytes are one of its forms. */
function formsOf(unit: string): string {
  if (PLAIN.test(unit)) return unit;
  if (unit.startsWith('\\')) return [4, 2, 1].map((times) => `${BACKSLASH}{${times * unit.length}}`).join('|');
  const bytes = [...new TextEncoder().encode(unit)];
  const code = Number(unit.codePointAt(0));
  const percent = bytes.map((byte) => `%(?:25)?${hex(byte, 2)}`).join('');
  const forms = [
    `&(?:amp;)?(?:#0*${code}|#[xX]0*${hex(code, 1)}|[a-zA-Z]{2,8});`,
    unit.replace(/./gs, (half) => `${BACKSLASH}{1,2}u${hex(half.charCodeAt(0), 4)}`),
    percent,
  ];
  if (unit === ' ') forms.push('\\+');
  if (unit in ESCAPE_LETTERS) forms.push(`${BACKSLASH}{1,2}${ESCAPE_LETTERS[unit]}`);
  if (`"'/`.includes(unit)) forms.push(`(?:${BACKSLASH}{3}|${BACKSLASH})(?:${percent}|${literal(unit)})`);
  return [...forms, ...new Set([literal(String.fromCharCode(...bytes)), literal(unit)])].join('|');
}

interface Piece {
  source: string;
  /** Every spelling holds this, which spares most texts the pattern. */
  hint: string;
  /** @param groups what the pattern's groups matched */
  respell(standIn: string, groups: string[]): string;
}

/** Its groups are the separators between the digits. */
function numberPiece(secret: string): Piece {
  const digitsOf = (text: string): string[] => text.match(/\d/g) ?? [];
  return {
    source: digitsOf(secret).join(`(${formsOf(' ')}|${formsOf('-')}|\\u00a0|)`),
    hint: '',
    respell: (standIn, groups) =>
      digitsOf(standIn)
        .map((digit, index) => (index ? groups[index - 1] : '') + digit)
        .join(''),
  };
}

/** Its groups are the secret's `@` and `.`, the only characters of a stand-in that can need escaping. */
function textPiece(secret: string, start: number, end: number): Piece {
  const text = secret.slice(start, end);
  const [hint = ''] = (text.match(/[a-z\d]+/gi) ?? ['']).sort((a, b) => b.length - a.length);
  return {
    source: text.replace(UNIT, (unit) => `(${'@.'.includes(unit) ? '' : '?:'}${formsOf(unit)})`),
    hint,
    respell: (standIn, groups) => standIn.slice(start, end).replace(/[@.]/g, () => String(groups.shift())),
  };
}

function piecesOf(secret: string): Piece[] {
  if (isGroupedNumber(secret)) return [numberPiece(secret)];
  const count = Math.ceil(secret.length / LONGEST);
  const edge = (index: number): number => Math.round((index * secret.length) / count);
  return Array.from({ length: count }, (_, index) => textPiece(secret, edge(index), edge(index + 1)));
}

/** Replaces each echo of a secret in a text. */
export type EchoFinder = (text: string, replace: (echo: Echo) => string) => string;

/** @param asWord whether to pass over an echo that is part of a longer word */
export function echoesOf(secret: string, { asWord = false } = {}): EchoFinder {
  const pieces = piecesOf(secret).map((piece, index, { length }) => {
    const start = asWord && index === 0 && /^[a-z\d]/i.test(secret) ? WORD_START : '';
    const end = asWord && index === length - 1 && /[a-z\d]$/i.test(secret) ? WORD_END : '';
    return { ...piece, pattern: new RegExp(`${start}${piece.source}${end}|(${MARKER})`, 'g') };
  });
  return (given, replace) =>
    pieces.reduce((whole, { pattern, hint, respell }) => {
      if (!whole.includes(hint)) return whole;
      return whole.replace(pattern, (text, ...rest) => {
        const [marker, at] = rest.slice(-3);
        if (marker) return text;
        return replace({
          text,
          before: whole.slice(Math.max(0, at - CONTEXT_CHARS), at),
          after: whole.slice(at + text.length, at + text.length + CONTEXT_CHARS),
          respell: (standIn) => respell(standIn, rest.slice(0, -3)),
        });
      });
    }, given);
}
