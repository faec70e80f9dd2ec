/** How what a person can read and use differs between two builds, in the words of an action's reply. */
import { shorten } from '../../protocol/text.js';
import type { Finding, Observed } from '../file/format.js';
import { aroundDifference, sharedStart, surplus } from './excerpts.js';

/** Roles that only group what is in them. Unless one has a name, nobody notices which it is. */
const GROUPING =
  /^(paragraph|list|listitem|group|section\w*|region|article|main|banner|contentinfo|complementary|navigation|form|search|figure|figcaption|blockquote|strong|emphasis|code|mark|time|rowgroup|LabelText|Layout\w+|Pre|Div|Ruby|Iframe\w*)( \[level=\d+\])?$/i;
const TEXT = /^text ("(?:[^"\\]|\\.)*")$/;
const NAMED = /^(\w+) ("(?:[^"\\]|\\.)*")/;
const CONTROL =
  /^(button|link|textbox|searchbox|combobox|checkbox|radio|switch|tab|menuitem\w*|option|spinbutton|slider)$/;
const MAX_LINES = 12;

export interface Renaming {
  from: string;
  to: string;
}

const textOf = (line: string | undefined): string | undefined => {
  const quoted = TEXT.exec(line ?? '')?.[1];
  return quoted && JSON.parse(quoted);
};
const nameOf = (line = ''): string | undefined => JSON.parse(NAMED.exec(line)?.[2] ?? 'null') ?? undefined;
const roleOf = (line: string): string => line.split(/[ :]/, 1)[0] ?? '';
const squeezed = (text: string): string => text.replace(/\s+/g, '');

/** A line for each control, heading and run of text, without the text that only spells out its parent's name. */
function itemsOf(accessibility: string): string[] {
  const nodes: { depth: number; line: string }[] = [];
  for (const row of accessibility.split('\n')) {
    const depth = row.length - row.trimStart().length;
    const line = row
      .trimStart()
      .replace(/^- /, '')
      .replace(/ \[(invalid|required|readonly|multiline)=false]/g, '');
    const last = nodes.at(-1);
    const earlier = last?.depth === depth ? textOf(last.line) : undefined;
    const text = textOf(line);
    if (last && earlier !== undefined && text !== undefined) last.line = `text ${JSON.stringify(earlier + text)}`;
    else nodes.push({ depth, line });
  }
  const parents: typeof nodes = [];
  const items: string[] = [];
  for (const node of nodes) {
    while ((parents.at(-1)?.depth ?? -1) >= node.depth) parents.pop();
    const text = textOf(node.line)?.trim();
    const isSpelled = (line: string): boolean => squeezed(line).includes(squeezed(JSON.stringify(text).slice(1, -1)));
    const isTold =
      text !== undefined &&
      parents.some(({ line }) => (/^heading /.test(line) || CONTROL.test(roleOf(line)) ? isSpelled(line) : false));
    if (!isTold && text !== '' && !GROUPING.test(node.line))
      items.push(text ? `text ${JSON.stringify(text)}` : node.line);
    parents.push(node);
  }
  return items;
}

/** Equal for two views that read alike, however their text is cut into elements. */
function reading(items: string[]): string {
  return items.map((item) => (TEXT.test(item) ? squeezed(textOf(item) ?? '') : `\n${item}\n`)).join('');
}

function changed(was: string, is: string): Finding {
  const { expected, actual } = aroundDifference(was, is);
  return { type: 'accessibility_mismatch', details: `Changed: ${expected} → ${actual}` };
}

function linksOf({ dom }: Observed): string[] {
  const markup = dom.replace(/<(script|style|template)\b(?![^>]*shadowrootmode).*?<\/\1>/gs, '');
  return [...markup.matchAll(/<a\b(?:[^">]|"[^"]*")*? href="([^"]*)"/g)].map(([, href = '']) => href);
}

/** The view holds no addresses. Links that came or went are told by their names already. */
function linkChanges(expected: Observed, actual: Observed): Finding[] {
  const [before, after] = [linksOf(expected), linksOf(actual)];
  if (before.length !== after.length || !surplus(before, after).length) return [];
  const target = (href: string, { url }: Observed): string | undefined => URL.parse(href, url)?.href;
  return before.flatMap((was, index) => {
    const is = after[index] ?? '';
    const isSame = was === is || target(was, expected) === target(is, expected) || /^blob:/.test(was);
    return isSame ? [] : changed(`link to ${was}`, `link to ${is}`);
  });
}

export function viewChanges(expected: Observed, actual: Observed): { findings: Finding[]; renamed: Renaming[] } {
  const type = 'accessibility_mismatch';
  const before = itemsOf(expected.accessibility);
  const after = itemsOf(actual.accessibility);
  const findings: Finding[] = [];
  const renamed: Renaming[] = [];
  if (expected.url !== actual.url)
    findings.push({ type, details: `URL: ${shorten(actual.url, 200)}, not ${shorten(expected.url, 200)}` });
  if (reading(before) !== reading(after)) {
    const gone = surplus(before, after);
    const added = surplus(after, before);
    const at = sharedStart(before, after);
    if (!gone.length && !added.length)
      findings.push({
        type,
        details: `Moved: ${shorten(after[at] ?? '', 160)} now comes before ${shorten(before[at] ?? '', 160)}`,
      });
    for (const was of gone) {
      const ofRole = (items: string[]): string[] => items.filter((each) => roleOf(each) === roleOf(was));
      const namesake = ofRole(added).find((each) => nameOf(each) === nameOf(was));
      const is = namesake ?? (ofRole(before).length === ofRole(after).length ? ofRole(added)[0] : undefined);
      findings.push(is ? changed(was, is) : { type, details: `Gone: ${shorten(was, 160)}` });
      if (!is) continue;
      added.splice(added.indexOf(is), 1);
      const [from, to] = [nameOf(was), nameOf(is)];
      if (from && to && from !== to && CONTROL.test(roleOf(was)) && !after.some((each) => nameOf(each) === from))
        renamed.push({ from, to });
    }
    for (const is of added) findings.push({ type, details: `New: ${shorten(is, 160)}` });
  }
  findings.push(...linkChanges(expected, actual));
  const more = findings.splice(MAX_LINES).length;
  if (more) findings.push({ type, details: `And ${more} more changes` });
  return { findings, renamed };
}
