/** Which of a capsule's responses are the app's code, and what a replay on a new build cannot test. */
import { shorten } from '../../../protocol/text.js';
import type { CapsuleArchive, Exchange, Finding } from '../../file/format.js';
import { withoutQuery } from '../../file/request-key.js';

const SCRIPT = /<script\b([^>]*)>(.*?)<\/script/gis;
const DATA_TYPE = /\btype\s*=\s*["']?(?!module|(text|application)\/(java|ecma)script)[a-z]/i;
const MARKUP = /<(script|style|noscript|template)\b.*?<\/\1>|<!--.*?-->|<[^>]*>|\s+/gis;
/** A page that code draws has no more words of its own than a title and a notice. */
const SHELL_CHARS = 300;

export function bodyOf({ files }: CapsuleArchive, { response }: Exchange): Buffer {
  return files.get(response?.body ?? '') ?? Buffer.alloc(0);
}

export function isHtml(response: { status: number; headers: Record<string, string> } | undefined): boolean {
  if (!response || (response.status >= 300 && response.status < 400)) return false;
  const { 'content-type': type = '', 'content-disposition': disposition = '' } = response.headers;
  return type.includes('html') && !disposition.startsWith('attachment');
}

export function isCode({ resourceType, response }: Exchange): boolean {
  if (!response || response.status >= 300) return false;
  return resourceType === 'Script' || /javascript|wasm/.test(response.headers['content-type'] ?? '');
}

function hasInlineCode(archive: CapsuleArchive, exchange: Exchange): boolean {
  if (exchange.resourceType !== 'Document' || !isHtml(exchange.response)) return false;
  const scripts = [...bodyOf(archive, exchange).toString().matchAll(SCRIPT)];
  return scripts.some(([, attributes = '', code = '']) => code.trim() && !DATA_TYPE.test(attributes));
}

/** Whether the server wrote the page's text. */
function isRendered(archive: CapsuleArchive, page: Exchange): boolean {
  return String(bodyOf(archive, page)).replace(MARKUP, '').length > SHELL_CHARS;
}

/** @param served what the capsule answered for origins that are live */
export function recordedCode(archive: CapsuleArchive, served: Exchange[], remedy: string): Finding[] {
  const code = served.filter((each) => isCode(each) || hasInlineCode(archive, each));
  const names = [...new Set(code.map(({ method, url }) => `${method} ${shorten(withoutQuery(url), 150)}`))];
  if (!names.length) return [];
  const listed = [...names.slice(0, 3), ...(names.length > 3 ? [`${names.length - 3} more`] : [])].join(', ');
  const details = `Not tested: the code in ${listed} came from the capsule, although its origin is live. ${remedy}`;
  return [{ type: 'recorded_code', details }];
}

export function untestedParts(archive: CapsuleArchive, origin: string): string[] {
  const { entries } = archive.manifest.networkTranscript;
  const isOwn = ({ url }: Exchange): boolean => URL.parse(url)?.origin === origin;
  const pages = entries.filter((each) => isOwn(each) && each.resourceType === 'Document' && isHtml(each.response));
  const rendered = pages.find((page) => page.method !== 'GET' || isRendered(archive, page));
  const elsewhere = new Set(
    entries.filter((each) => isCode(each) && !isOwn(each)).map(({ url }) => URL.parse(url)?.origin),
  );
  return [
    ...(rendered
      ? [
          `${shorten(withoutQuery(rendered.url), 150)} came with its text. Data that a server renders into a page cannot come from the capsule, so the new build's server needs the same data.`,
        ]
      : []),
    ...(elsewhere.size ? [`Scripts of other origins came from the capsule: ${[...elsewhere].join(', ')}.`] : []),
  ];
}
