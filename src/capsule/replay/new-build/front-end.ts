/**
 * A new build of an app's front end. The page keeps its recorded address, so its storage and its requests stay as they
 * were; the files that make it up are fetched here from the build's own origin.
 */
import { messageOf, TabwrightError } from '../../../errors.js';
import type { Policy } from '../../../policy/policy.js';
import { quote, shorten } from '../../../protocol/text.js';
import type { RecordedResponse } from '../../file/draft.js';
import type { CapsuleArchive, Exchange } from '../../file/format.js';
import { isScripted, type SentRequest, withoutQuery } from '../../file/request-key.js';
import { isGuarded, signInFault, unguardedCopy } from './guarded-page.js';
import { bodyOf, isCode, isHtml } from './recorded-code.js';

type Head = Omit<SentRequest, 'body'>;

const FETCH_MS = 60_000;
/** These describe one connection, or would let the server answer that the browser has the file already. */
const UNSENT_HEADERS = /^(host|connection|accept-encoding|origin|referer|if-.*)$/;
const FILE_NAME = /\/([^/]+\.\w{1,8})$/;
const PROGRAM_TYPES = new Set(['Document', 'Script', 'Stylesheet']);
const BUILD_HASH = /\b[\da-f]{16,}\b/g;

export function parseOrigin(given: string): string {
  const text = given.trim();
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  const hint = 'Write it like http://localhost:5173, with no path. Pages are fetched at their recorded paths.';
  throw new TabwrightError('BAD_INPUT', `${quote(given)} is not an origin.`, hint);
}

const originOf = (url: string): string | undefined => URL.parse(url)?.origin;
const isPage = (each: Exchange): boolean => each.resourceType === 'Document' && isHtml(each.response);

/** Static files are served with their date. An API's answers seldom are. */
function isStaticFile(response: Pick<RecordedResponse, 'headers'>): boolean {
  const type = response.headers['content-type'] ?? '';
  return 'last-modified' in response.headers || /javascript|wasm|css|^(image|font|audio|video)\//.test(type);
}

/** The new build's own origin if the capsule's app was there, and else that of the first site that showed a page. */
function appOrigin(entries: Exchange[], origin: string): string {
  const app = entries.filter((each) => isPage(each) || isCode(each));
  if (app.some(({ url }) => originOf(url) === origin)) return origin;
  const shown = new Set(entries.filter(isPage).map(({ url }) => originOf(url)));
  const first = entries.find(({ resourceType, url }) => resourceType === 'Document' && shown.has(originOf(url)));
  if (first) return new URL(first.url).origin;
  throw new TabwrightError('BAD_INPUT', 'The capsule holds no web page to replay against a new build.');
}

export class FrontEnd {
  /** Where the app was when it was captured. */
  readonly recordedOrigin: string;
  /** Why the replay cannot go on, once the server has failed to answer. */
  fault: TabwrightError | undefined;
  readonly warnings = new Set<string>();
  /** The paths at which the capsule has the back end's answers. */
  readonly #backEnd = new Set<string>();
  readonly #recordedProgram: Buffer[] = [];
  readonly #newProgram: Buffer[] = [];

  constructor(
    private readonly archive: CapsuleArchive,
    readonly origin: string,
    private readonly policy: Policy,
  ) {
    const { entries } = archive.manifest.networkTranscript;
    this.recordedOrigin = appOrigin(entries, origin);
    const own = entries.filter(({ url, method }) => method === 'GET' && originOf(url) === this.recordedOrigin);
    const data = entries.filter((each) => isScripted(each) && each.response && !isStaticFile(each.response));
    const pages = new Set(own.filter(isPage).map(({ url }) => withoutQuery(url)));
    const isNamedByData = ({ url }: Exchange): boolean =>
      data.some((each) => bodyOf(archive, each).includes(new URL(url).pathname));
    for (const exchange of own) {
      const { resourceType, response } = exchange;
      const path = withoutQuery(exchange.url);
      if (resourceType === 'Document') {
        // A redirect or a download is the back end's doing.
        if (response && !pages.has(path)) this.#backEnd.add(`Document ${path}`);
        else this.#recordedProgram.push(bodyOf(archive, exchange));
      } else if (isCode(exchange) || resourceType === 'Stylesheet')
        this.#recordedProgram.push(bodyOf(archive, exchange));
      else if (data.includes(exchange) || isNamedByData(exchange)) this.#backEnd.add(path);
    }
  }

  /** A build may name its own origin, which the capsule knows by the recorded one. */
  asRecorded(url: string): string {
    return originOf(url) === this.origin ? this.recordedOrigin + url.slice(this.origin.length) : url;
  }

  /** Whether the new build is asked for it. Nothing but a GET ever reaches that server. */
  serves({ method, url, resourceType }: Head, recorded?: Exchange): boolean {
    if (method !== 'GET' || originOf(url) !== this.recordedOrigin) return false;
    const path = withoutQuery(url);
    if (resourceType === 'Document')
      return recorded?.response ? isPage(recorded) : !this.#backEnd.has(`Document ${path}`);
    if (PROGRAM_TYPES.has(resourceType)) return true;
    return !this.#backEnd.has(path) && (!isScripted({ resourceType }) || FILE_NAME.test(new URL(url).pathname));
  }

  /** Undefined for what turns out to be the back end's, such as a user's picture. */
  async fetch(request: Head, recorded: Exchange | undefined): Promise<RecordedResponse | undefined> {
    const response = await this.#get(request);
    if (PROGRAM_TYPES.has(request.resourceType) || (recorded && isCode(recorded))) {
      const isRefused = recorded && isGuarded(response, recorded);
      const given = isRefused ? await this.#withoutSignIn(request, recorded, response) : response;
      this.#newProgram.push(given.body);
      return given;
    }
    // Servers of single-page apps answer any unknown path with the app's page.
    const isFallback = isHtml(response) && !/\.html?$/.test(withoutQuery(request.url));
    const isFound = response.status < 300 && !isFallback;
    if (isFound) return recorded || !isScripted(request) || isStaticFile(response) ? response : undefined;
    const name = FILE_NAME.exec(new URL(request.url).pathname)?.[1];
    const isBuilt = name !== undefined && this.#recordedProgram.some((body) => body.includes(name));
    if (recorded ? !isBuilt : isScripted(request)) return undefined;
    return isFallback ? { ...response, status: 404, statusText: 'Not Found', body: Buffer.alloc(0) } : response;
  }

  /** A dev server tells its page the build's hash, and a new build that heard the old one would reload itself. */
  namesOldBuild(message: string): boolean {
    const holds = (program: Buffer[], hash: string): boolean => program.some((body) => body.includes(hash));
    const hashes = message.length > 1000 ? [] : (message.match(BUILD_HASH) ?? []);
    return hashes.some((hash) => holds(this.#recordedProgram, hash) && !holds(this.#newProgram, hash));
  }

  /** The recorded page will not do, since a fault in the new page's own HTML would pass unseen. */
  async #withoutSignIn(request: Head, recorded: Exchange, refusal: RecordedResponse): Promise<RecordedResponse> {
    if (!isPage(recorded)) return this.#fail(signInFault(recorded, refusal));
    const get = async (url: string): Promise<RecordedResponse> =>
      this.policy.refusal(this.#addressOf(url)) ? refusal : this.#get({ ...request, url });
    const copy = await unguardedCopy(this.archive, recorded, refusal, get);
    if (!copy) return this.#fail(signInFault(recorded, refusal));
    const page = shorten(withoutQuery(recorded.url), 150);
    this.warnings.add(`${page} needs a sign-in. Its HTML came from the build's copy at an open address.`);
    return copy;
  }

  #addressOf(url: string): string {
    return this.origin + url.slice(this.recordedOrigin.length);
  }

  async #get({ url, headers }: Head): Promise<RecordedResponse> {
    const address = this.#addressOf(url);
    const refusal = this.policy.refusal(address);
    if (refusal) return this.#fail(new TabwrightError('BLOCKED', refusal));
    try {
      const response = await fetch(address, {
        headers: Object.entries(headers).filter(([name]) => !UNSENT_HEADERS.test(name)),
        redirect: 'manual',
        signal: AbortSignal.timeout(FETCH_MS),
      });
      const answered = Object.fromEntries(response.headers);
      delete answered['set-cookie'];
      if (answered.location) answered.location = this.asRecorded(answered.location);
      const { status, statusText } = response;
      return { status, statusText, headers: answered, body: Buffer.from(await response.arrayBuffer()), cookies: [] };
    } catch (error) {
      const reason = `The new build at ${this.origin} does not answer (${messageOf((error as Error).cause ?? error)}).`;
      return this.#fail(new TabwrightError('BAD_INPUT', reason, 'Start the app there, or correct the origin.'));
    }
  }

  #fail(fault: TabwrightError): RecordedResponse {
    this.fault ??= fault;
    return { status: 502, statusText: 'Bad Gateway', headers: {}, body: Buffer.alloc(0), cookies: [] };
  }
}
