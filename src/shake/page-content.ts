/** What a user can tell from a page at one step. */
import type { Observed } from '../capsule/file/format.js';
import { shorten } from '../protocol/text.js';

const LOADING_LINE = /^progressbar|^\w+ "[^"]{0,60}(\b(loading|saving|sending|submitting|please wait)\b|(…|\.\.\.)")/i;
const LOADING_TAG = /aria-busy="true"|\b(class|id)="[^"]*(spinner|(?<!up|down|lazy|not?-)load(er|ing)|skeleton)/i;
const ERROR_TAG = /\bclass="[^"]*(error|invalid|danger|fail|warn)/i;
const HIDDEN_TAG = /\shidden\b|display:\s*none/;
const MAX_TOLD = 4;

/** The accessibility tree's lines, without their depth. */
export function linesOf({ accessibility }: Observed): string[] {
  return accessibility.split('\n').map((line) => line.replace(/^\s*- /, ''));
}

const tagsOf = ({ dom }: Observed): string[] => dom.match(/<[a-z][^<>]*>/gi) ?? [];

/** The document's texts. An open dialog hides the others from the accessibility tree, though not from the eye. */
export function textsOf({ dom }: Observed): string[] {
  const texts = dom.replace(/<(script|style|title)\b.*?<\/\1>/gs, '').split(/<[^<>]*>/);
  return texts.map((text) => text.trim()).filter(Boolean);
}

/** All by which a page may tell a user something. */
export function messagesOf(page: Observed): string[] {
  return [...linesOf(page), ...textsOf(page), ...tagsOf(page).filter((tag) => ERROR_TAG.test(tag))];
}

export function without(lines: string[], ...others: string[][]): string[] {
  const known = new Set(others.flat());
  return lines.filter((line) => !known.has(line));
}

export function shared(lines: string[], others: string[]): string[] {
  return without(lines, without(lines, others));
}

export function isBlank(page: Observed): boolean {
  return !linesOf(page).some((line) => line.includes('"') && !line.startsWith('RootWebArea'));
}

export function readsAlike(one: Observed, other: Observed): boolean {
  return one.url === other.url && one.accessibility === other.accessibility;
}

/** Undefined where only pictures could tell, and none were taken. */
export function looksAlike(one: Observed, other: Observed): boolean | undefined {
  if (!readsAlike(one, other)) return false;
  return one.screenshot.length && other.screenshot.length ? one.screenshot.equals(other.screenshot) : undefined;
}

/** Lines and tags that say that something is under way. */
export function loadingSigns(page: Observed): string[] {
  return [
    ...linesOf(page).filter((line) => LOADING_LINE.test(line)),
    ...tagsOf(page).filter((tag) => LOADING_TAG.test(tag) && !HIDDEN_TAG.test(tag)),
  ];
}

/** The first few lines, for a sentence. */
export function excerpt(lines: string[]): string {
  const named = lines.filter((line) => line.includes('"'));
  const brief = (line: string): string =>
    shorten(line.replace(/^text | \[(?!checked|selected|pressed)\w+=(\w+|".*")\]/g, ''), 80);
  const all = [...new Set((named.length ? named : lines).map(brief))];
  // A heading or a button is followed by its own text.
  const texts = all.filter((text, index) => !all[index - 1]?.endsWith(` ${text}`));
  const more = texts.length > MAX_TOLD ? ` and ${texts.length - MAX_TOLD} more` : '';
  return texts.slice(0, MAX_TOLD).join(', ') + more;
}
