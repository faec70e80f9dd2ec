/** Finds the first element in which two documents differ. It reads HTML as a browser writes it, with every tag closed. */
import { shorten } from '../../protocol/text.js';
import { aroundDifference, type Excerpts, surplus } from './excerpts.js';

interface Parent {
  tag: string;
  /** Its place among the siblings of its name, from 1. */
  nth: number;
  children: Map<string, number>;
}

const TOKEN = /<!--.*?-->|<[^">]*(?:"[^"]*"[^">]*)*>|[^<]+|</sy;
const VOID = /^(area|base|basefont|bgsound|br|col|embed|frame|hr|img|input|keygen|link|meta|param|source|track|wbr)$/;
const RAW_TEXT = /^(script|style|xmp|iframe|noembed|noframes|noscript)$/;
const PATH_LENGTH = 4;
const MAX_FRAMES = 5;
const CONTENT_CHARS = 160;

const nameOf = (tag: string): string | undefined => /^<([a-z][^\s>]*)/i.exec(tag)?.[1];
const attributesOf = (tag: string): string[] => tag.match(/(?<= )[^\s=]+="[^"]*"/g) ?? [];

function tokenAt(html: string, position: number, parent: string): string {
  const end = RAW_TEXT.test(parent) ? html.indexOf(`</${parent}>`, position) : -1;
  if (end > position) return html.slice(position, end);
  const token = new RegExp(TOKEN);
  token.lastIndex = position;
  return token.exec(html)?.[0] ?? '';
}

function segment({ tag, nth }: Parent): string {
  if (tag.startsWith('<template shadowrootmode=')) return '::shadow';
  const id = / id="([^"]+)"/.exec(tag)?.[1];
  const className = / class="\s*([^"\s]+)/.exec(tag)?.[1];
  const mark = id ? `#${id}` : className ? `.${className}` : '';
  return `${shorten(`${nameOf(tag)}${mark}`, 60)}${nth > 1 && !id ? `:nth-of-type(${nth})` : ''}`;
}

/** From the nearest element with an id, or the last few. */
function pathOf(parents: Parent[]): string {
  const segments = parents.slice(1).slice(-PATH_LENGTH).map(segment);
  const start = segments.findLastIndex((each) => each.includes('#') || each.startsWith('body'));
  return segments.slice(Math.max(0, start)).join(' > ') || 'the document';
}

function enter(parents: Parent[], tag: string, name: string): void {
  const siblings = parents.at(-1)?.children;
  const nth = (siblings?.get(name) ?? 0) + 1;
  siblings?.set(name, nth);
  parents.push({ tag, nth, children: new Map() });
}

/** The start of `html`, as far as the end of the element that it lies in. */
function restOfParent(html: string): string {
  const open: string[] = [];
  let end = 0;
  while (end < html.length && end <= CONTENT_CHARS) {
    const token = tokenAt(html, end, open.at(-1) ?? '');
    if (token.startsWith('</') && !open.pop()) break;
    const name = nameOf(token);
    if (name && !VOID.test(name)) open.push(name);
    end += token.length;
  }
  return shorten(html.slice(0, end), CONTENT_CHARS);
}

type Found = Excerpts & { what: string };

/** Each side is its token and the HTML from there on. */
function describe(parents: Parent[], [was, wasRest]: [string, string], [is, isRest]: [string, string]): Found {
  const name = nameOf(was);
  if (name && name === nameOf(is)) {
    enter(parents, was, name);
    const [before, after] = [attributesOf(was), attributesOf(is)];
    const changed = [...surplus(before, after), ...surplus(after, before)].map((each) => each.split('=')[0]);
    const names = shorten([...new Set(changed)].join(', '), 80) || 'their order';
    return { what: `The attributes (${names}) of ${pathOf(parents)} differ`, ...aroundDifference(was, is) };
  }
  const inside = (text: string): string => (text.startsWith('</') ? '' : text);
  if (![was, is].some((token) => inside(token).startsWith('<')))
    return { what: `The text of ${pathOf(parents)} differs`, ...aroundDifference(inside(was), inside(is)) };
  const [expected, actual] = [restOfParent(wasRest), restOfParent(isRest)];
  return { what: `The content of ${pathOf(parents)} differs`, expected, actual };
}

/** White space is told only if nothing else differs, since it also moves when an element comes or goes. */
function firstDifference(expected: string, actual: string): Found {
  const parents: Parent[] = [{ tag: '', nth: 1, children: new Map() }];
  let spacing: Found | undefined;
  for (let [left, right] = [0, 0]; ; ) {
    const parent = nameOf(parents.at(-1)?.tag ?? '') ?? '';
    const [was, is] = [tokenAt(expected, left, parent), tokenAt(actual, right, parent)];
    if (was && was === is) {
      const name = nameOf(was);
      if (name) enter(parents, was, name);
      if (parents.length > 1 && (name ? VOID.test(name) : was === `</${parent}>`)) parents.pop();
      left += was.length;
      right += is.length;
      continue;
    }
    if (spacing && !was && !is) return spacing;
    const [wasText, isText] = [was.startsWith('<') ? '' : was, is.startsWith('<') ? '' : is];
    if (wasText === isText || wasText.trim() !== isText.trim())
      return describe(parents, [was, expected.slice(left)], [is, actual.slice(right)]);
    spacing ??= {
      what: `The white space in ${pathOf(parents)} differs`,
      ...aroundDifference(JSON.stringify(wasText), JSON.stringify(isText)),
    };
    left += wasText.length;
    right += isText.length;
  }
}

function framesOf(dom: string): Map<string, string> {
  const [top = '', ...rest] = dom.split(/\n<!-- frame ([\d.]+) -->\n/);
  const frames = new Map([['', top]]);
  for (let index = 0; index < rest.length; index += 2) frames.set(String(rest[index]), rest[index + 1] ?? '');
  return frames;
}

/**
 * The browser writes a style that a script set into its attribute only once that is read, which decides its place. Its
 * declarations stand in the order in which scripts set them, which no user sees.
 */
function withStylesInOrder(html: string): string {
  const sorted = (style: string): string =>
    style
      .split(/(?<=;) /)
      .sort()
      .join(' ');
  return html.replace(
    / style="([^"]*)"((?: [^\s"=<>]+="[^"]*")*)>/g,
    (_, style: string, others: string) => `${others} style="${sorted(style)}">`,
  );
}

/** One for each frame that differs. */
export function domDifferences(stored: string, seen: string): (Excerpts & { details: string })[] {
  if (stored === seen) return [];
  const expected = withStylesInOrder(stored);
  const actual = withStylesInOrder(seen);
  if (expected === actual) return [];
  const [before, after] = [framesOf(expected), framesOf(actual)];
  const frames = [...new Set([...before.keys(), ...after.keys()])].filter(
    (frame) => (before.get(frame) ?? '') !== (after.get(frame) ?? ''),
  );
  if (!frames.length) return [{ details: 'The frames differ.', ...aroundDifference(expected, actual) }];
  return frames.slice(0, MAX_FRAMES).map((frame) => {
    const { what, ...excerpts } = firstDifference(before.get(frame) ?? '', after.get(frame) ?? '');
    return { details: `${what}${frame && ` in frame ${frame}`}.`, ...excerpts };
  });
}
