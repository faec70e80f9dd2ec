/** Tells what will be the same in the next run or build from what will not. */

/** Parts of a text that differ from run to run, each with a pattern for whatever may stand in its place. */
const CHANGING: [RegExp, string][] = [
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/, '[\\da-f-]+'],
  [/\b\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?|\b\d\d?[/.]\d\d?[/.]\d{4}\b/, '[\\dTZ:./-]+'],
  [/\b\d\d?:\d\d(?::\d\d)?(?: ?[AP]M\b)?/, '[\\d:]+( ?[AP]M)?'],
  [/\b(?:(?:\d+|an?|a few) (?:second|minute|hour|day|week|month|year)s? ago|just now)\b/, '.+'],
  [/\b(?:\d+\.)?\d{6,}\b/, '[\\d.]+'],
  [/\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,}\b/, '[\\da-f]+'],
];
/** A count beside a name, as in "Inbox (3)" and "Inbox 3". */
const COUNTS: Record<'bracketed' | 'badge', [RegExp, string]> = {
  bracketed: [/(?<=\p{L} ?\()\d+(?=\)$)/u, '\\d+'],
  badge: [/(?<=\p{L} ?)\d+$/u, '\\d+'],
};

/** Quotes and `>` are written as codes, since they would end a part of a selector. */
export function escapePattern(text: string): string {
  const code = (char: string): string => `\\x${char.charCodeAt(0).toString(16)}`;
  return text.replace(/[.*+?^${}()|[\]\\/]/g, '\\$&').replace(/["'`>]/g, code);
}

/** A pattern for a text whose changing parts may be anything of their kind. Undefined if it has none. */
export function steadyPattern(text: string, count: keyof typeof COUNTS | false): string | undefined {
  const kinds = count ? [...CHANGING, COUNTS[count]] : CHANGING;
  const any = new RegExp(kinds.map(([kind]) => `(${kind.source})`).join('|'), 'giu');
  let pattern = '';
  let end = 0;
  for (const match of text.matchAll(any)) {
    const kind = match.slice(1).findIndex((group) => group !== undefined);
    pattern += escapePattern(text.slice(end, match.index)) + kinds[kind]?.[1];
    end = match.index + match[0].length;
  }
  return pattern
    ? `^\\s*${pattern}${escapePattern(text.slice(end))}\\s*$`.replaceAll(' ?', '\\s?').replaceAll(' ', '\\s+')
    : undefined;
}

/** Whether an id or a class was made by a counter or a hash. */
export function isGenerated(name: string): boolean {
  const isHash = (part: string): boolean =>
    part.length >= 5 && (/\d[a-z]|[a-z]\d{2}/i.test(part) || /[A-Z][a-z]?[A-Z]/.test(part.slice(1)));
  const isCounted = /\d{3}|[:«]|^_[rR]_|\b(?:id|uid|ui|v|ng|el|ember|mui|jss|input|select)[-_]?(?:[a-z]-?)?\d/.test(
    name,
  );
  return isCounted || /^(css|sc)-/.test(name) || name.split(/[^a-z\d]+/i).some(isHash);
}

/** Whether a selector that a caller wrote holds an id, class or text that the next run will not have. */
export function isFleeting(selector: string): boolean {
  const unquoted = selector.replace(/"[^"]*"|'[^']*'/g, '');
  const names = [...unquoted.matchAll(/[#.]((?:[\w-]|\\.)+)/g), ...selector.matchAll(/\bid=["']?([^"'\]\s]+)/g)];
  return names.some(([, name = '']) => isGenerated(name)) || steadyPattern(selector, false) !== undefined;
}

export function isPositional(selector: string): boolean {
  return /:(nth|first|last)-|\bnth=|\[\d+\]|[+~](?!=)/.test(selector);
}
