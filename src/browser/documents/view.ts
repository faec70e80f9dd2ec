/** Tells a document that is not a web page as what it is. */
import { unescape as percentDecoded } from 'node:querystring';
import { TabwrightError } from '../../errors.js';
import type { View, ViewRequest } from '../../protocol/page.js';
import { charsWithin, counted, estimateTokens, quote, shorten } from '../../protocol/text.js';
import type { Frame } from '../frames.js';
import { saveDownload } from '../network/downloads.js';
import type { TabCall } from '../tab-call.js';
import { knownPdfIn, type Pdf, pdfIn } from './pdf.js';

type Lines = Pick<View, 'lines' | 'above' | 'cursor'>;

const PDF = 'application/pdf';
const LINE_CHARS = 2000;
const KINDS: [RegExp, string][] = [
  [/^text\/html$|^application\/xhtml\+xml$|^multipart\//, ''],
  [/^image\//, 'an image, which a screenshot shows'],
  [/[/+]json$/, 'JSON'],
  [/[/+]xml$/, 'XML'],
  [/^text\/|javascript$/, 'plain text'],
  [/^video\//, 'a video'],
  [/^audio\//, 'audio'],
];

export function showsPdf(frame: Frame): boolean {
  return frame.mimeType === PDF;
}

export function showsNewPdf(turn: TabCall, frame: Frame): boolean {
  return showsPdf(frame) && !knownPdfIn(turn, frame);
}

function kindLines({ mimeType }: Frame): string[] {
  const [, kind] = KINDS.find(([pattern]) => pattern.test(mimeType)) ?? [];
  return kind ? [`Document: ${kind} (${shorten(mimeType, 80)})`] : [];
}

function pdfHeading({ text }: Pdf): string {
  if ('failure' in text) return `Document: a PDF whose text cannot be read: ${text.failure}. A screenshot shows it.`;
  const { pageCount, pages } = text;
  const cut = pages.length < pageCount ? `, of which the first ${pages.length} were read` : '';
  return `Document: a PDF of ${counted(pageCount, 'page')}${cut}`;
}

function pagesOf({ text }: Pdf): string[][] {
  return 'pages' in text ? text.pages : [];
}

const NO_TEXT = '(no text: it is blank or a picture, which a screenshot shows)';

/** A PDF's words must not pose as an element's line. */
function textLine(text: string): string {
  return `  - text: ${/^"|\[ref=/.test(text) ? JSON.stringify(text) : text}`;
}

function pdfLines(pdf: Pdf, find = ''): string[] {
  const pieces = new RegExp(`.{1,${LINE_CHARS}}`, 'gsu');
  return pagesOf(pdf).flatMap((lines, index) => {
    const page = `- page ${index + 1}`;
    if (!lines.length) return [`${page} ${NO_TEXT}`];
    const wanted = linesWith(lines, find).flatMap((line) => line.match(pieces) ?? []);
    return wanted.length ? [page, ...wanted.map(textLine)] : [];
  });
}

/** A phrase may run on over the end of a line. */
function linesWith(lines: string[], find: string): string[] {
  const phrase = find.trim().replace(/\s+/g, ' ').toLowerCase();
  const lower = lines.map((line) => line.toLowerCase());
  const whole = lower.join(' ');
  let start = 0;
  return lines.filter((_, index) => {
    const end = start + (lower[index]?.length ?? 0);
    const isHit = whole.slice(Math.max(0, start - phrase.length + 1), end + phrase.length - 1).includes(phrase);
    start = end + 1;
    return isHit;
  });
}

function startOf(cursor: string | undefined, count: number): number {
  if (!cursor || cursor === 'top') return 0;
  const start = Number(/^pdf(\d+)$/.exec(cursor)?.[1]);
  if (start < count) return start;
  throw new TabwrightError('BAD_INPUT', `${quote(cursor)} is no cursor of this PDF.`, 'Take a snapshot without it.');
}

async function pdfView(turn: TabCall, frame: Frame, { budget, extent, find, cursor }: ViewRequest): Promise<Lines> {
  const pdf = await pdfIn(turn, frame);
  const all = pdfLines(pdf, find);
  const start = startOf(cursor, all.length);
  const rest = all.slice(start);
  const heading = pdfHeading(pdf);
  const text = rest.join('\n');
  const room = extent === 'full' ? text.length : charsWithin(text, budget - estimateTokens(heading));
  const count = room < text.length ? Math.max(1, text.slice(0, room).split('\n').length - 1) : rest.length;
  const lines = [heading, ...rest.slice(0, count)];
  if (find && !all.length) return { lines: 'pages' in pdf.text ? [] : lines, above: false };
  if (count === rest.length) return { lines, above: false };
  if (frame.parent || find) return { lines: [...lines, '(More: browser_read gives all of its text.)'], above: false };
  return { lines, above: false, cursor: `pdf${start + count}` };
}

/** The view of a frame's document, given the view of its DOM. */
export async function documentView<Shown extends View>(
  turn: TabCall,
  frame: Frame,
  request: ViewRequest,
  view: Shown,
): Promise<Shown> {
  // The frames of a PDF are those of the browser's viewer.
  if (showsPdf(frame)) return { ...view, frames: [], cursor: undefined, ...(await pdfView(turn, frame, request)) };
  const heading = request.find || request.selector || request.cursor ? [] : kindLines(frame);
  const frames = view.frames.map((each) => ({ ...each, index: each.index + heading.length }));
  return { ...view, frames, lines: [...heading, ...view.lines] };
}

/** The text of a frame's document, given that of its DOM. */
export async function documentText(turn: TabCall, frame: Frame, markdown: string): Promise<string> {
  if (!showsPdf(frame))
    return frame.mimeType.startsWith('image/') ? [...kindLines(frame), markdown].join('\n') : markdown;
  const pdf = await pdfIn(turn, frame);
  const pages = pagesOf(pdf).map((lines, index) => `## Page ${index + 1}\n\n${lines.join('\n') || NO_TEXT}`);
  return [pdfHeading(pdf), ...pages].join('\n\n');
}

/** Whether a PDF has some words. Undefined if it does not as far as it was read, but part of it could not be. */
export async function pdfHas(turn: TabCall, frame: Frame, words: string): Promise<boolean | undefined> {
  const pdf = await pdfIn(turn, frame);
  const pages = pagesOf(pdf);
  if (linesWith(pages.flat(), words).length) return true;
  const isWhole = 'pageCount' in pdf.text && pages.filter((lines) => lines.length).length === pdf.text.pageCount;
  return isWhole ? false : undefined;
}

/** The view of a document that a tab has just opened. A PDF is saved, and reported as a download is. */
export async function arrivalView<Shown extends View>(turn: TabCall, budget: number, view: Shown): Promise<Shown> {
  const { session, tab } = turn;
  const { main } = tab.frames;
  const pdf = showsPdf(main) ? await pdfIn(turn, main) : undefined;
  if (pdf?.bytes) {
    const last = URL.parse(main.url)?.pathname.split('/').findLast(Boolean) ?? 'document';
    const name = percentDecoded(last).replace(/(\.pdf)?$/i, '.pdf');
    // The reply says that it was not saved, and still gives its text.
    const path = await saveDownload(session.config.dataDir, name, pdf.bytes).catch(() => undefined);
    pdf.bytes = undefined;
    session.journal.add({ kind: 'download', name, path, tab: tab.id });
  }
  return documentView(turn, main, { budget, extent: 'default' }, view);
}
