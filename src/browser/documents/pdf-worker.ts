/** Reads a PDF's text in a thread of its own, since PDF.js patches globals and a hostile file can keep it busy. */
import { parentPort, workerData } from 'node:worker_threads';
import { getDocumentProxy } from 'unpdf';
import { FULL_LINE_CHARS } from '../../protocol/text.js';

export interface PdfText {
  pageCount: number;
  /** The lines of each page that was read. */
  pages: string[][];
}

const MAX_PAGES = 500;

const pdf = await getDocumentProxy(workerData as Uint8Array, { isEvalSupported: false, verbosity: 0 });
const text: PdfText = { pageCount: pdf.numPages, pages: [] };
let chars = 0;
while (text.pages.length < Math.min(pdf.numPages, MAX_PAGES) && chars < FULL_LINE_CHARS) {
  const page = await pdf.getPage(text.pages.length + 1);
  const { items } = await page.getTextContent();
  const drawn = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
  const filled = (await page.getAnnotations()).filter(({ fieldValue, hidden }) => fieldValue?.length && !hidden);
  const fields = filled.map(({ fieldName, fieldValue, password }) => `${fieldName}: ${password ? '••••' : fieldValue}`);
  const lines = [...drawn.split('\n'), ...new Set(fields)].map((line) => line.replace(/\p{Cc}/gu, ' ').trim());
  text.pages.push(lines.filter(Boolean));
  chars += drawn.length;
}
parentPort?.postMessage(text);
