/** A capsule holds no sign-in, so a build's server may refuse a page. This finds the same page where it is not guarded. */
import { TabwrightError } from '../../../errors.js';
import { shorten } from '../../../protocol/text.js';
import type { RecordedResponse } from '../../file/draft.js';
import type { CapsuleArchive, Exchange } from '../../file/format.js';
import { withoutQuery } from '../../file/request-key.js';
import { bodyOf, isHtml } from './recorded-code.js';

const SIGN_IN = /log-?[io]n|sign[-_]?in|auth|sso|session|[?&]\w+=(\/|%2F|http)/i;
const FILE = /(?<=<(?:script|link)\b[^>]{0,500}\b(?:src|href)=["']?)[^"'\s>]+/gi;
/** What changes in a file's address from one build to the next. */
const VERSION = /\b(?=[a-f]*\d)[\da-f]{6,}\b|-[\w-]{8}(?=\.\w+$)(?<!-[a-z]{8})|\d+(\.\d+)+\/|\?.*/g;

const withoutVersions = (page: Buffer): string => String(page).replace(FILE, (url) => url.replace(VERSION, ''));
const scriptsOf = (page: Buffer): string => String(withoutVersions(page).match(/<script\b[^>]*\bsrc=[^>]*/gi) ?? '');

/** Whether the server asks for a sign-in that the capture had. */
export function isGuarded({ status, headers }: RecordedResponse, recorded: Exchange): boolean {
  const hadAccess = (recorded.response?.status ?? 400) < 300;
  const asks =
    [401, 403].includes(status) || ([302, 303, 307].includes(status) && SIGN_IN.test(headers.location ?? ''));
  return asks && hadAccess && ('cookie' in recorded.headers || 'authorization' in recorded.headers);
}

/** The build's own copy of a page: one at an address that had the same page, or one that loads the same files. */
export async function unguardedCopy(
  archive: CapsuleArchive,
  page: Exchange,
  refusal: RecordedResponse,
  get: (url: string) => Promise<RecordedResponse>,
): Promise<RecordedResponse | undefined> {
  const twins = archive.manifest.networkTranscript.entries
    .filter(({ method, response }) => method === 'GET' && response?.body === page.response?.body)
    .map(({ url }) => url);
  const guesses = [refusal.headers.location ?? '/', 'index.html', '/index.html', '/'];
  const urls = new Set([...twins, ...guesses.flatMap((path) => URL.parse(path, page.url)?.href ?? [])]);
  for (const url of urls) {
    if (url === page.url || new URL(url).origin !== new URL(page.url).origin) continue;
    const copy = await get(url);
    if (copy.status !== 200 || !isHtml(copy)) continue;
    // A sign-in page may load the app's scripts too, so only the build's own index is known by those alone.
    const mark = url.endsWith('/index.html') && scriptsOf(copy.body) ? scriptsOf : withoutVersions;
    if (twins.includes(url) || mark(copy.body) === mark(bodyOf(archive, page))) return copy;
  }
  return undefined;
}

export function signInFault({ url }: Exchange, { status }: RecordedResponse): TabwrightError {
  return new TabwrightError(
    'BAD_INPUT',
    `The new build's server asks for a sign-in at ${shorten(withoutQuery(url), 150)} (${status}), and the capsule has none that it accepts.`,
    "Use the front end's own server, such as its dev server or a static one of the build. Or begin the capture signed in, with keepCredentials.",
  );
}
