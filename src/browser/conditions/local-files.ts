/** Serves pages from the disk, each folder on an origin that exists only inside one session's browser. */
import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import type { Config } from '../../config.js';
import { TabwrightError } from '../../errors.js';
import { readableFile, rootOf } from '../../files/roots.js';
import { pathOf } from '../../policy/url-pattern.js';
import type { CdpSession } from '../cdp.js';
import { type Answer, headerOf } from './routes.js';

const MAX_BYTES = 50_000_000;
/** Other sites that the session opens do not learn the addresses. */
const PRIVATE = {
  'cache-control': 'no-store',
  'referrer-policy': 'same-origin',
};

interface Served {
  /** Addresses start here, so that `../` means what it does on the disk. */
  root: string;
  /** The page's own folder, from which a built app means its `/assets/…`. */
  folder: string;
  config: Config;
}

function refusal(status: number, reason: string): Answer {
  return { status, headers: { ...PRIVATE, 'content-type': 'text/plain; charset=utf-8' }, body: Buffer.from(reason) };
}

async function fileAnswer(file: string): Promise<Answer> {
  if ((await stat(file)).size > MAX_BYTES) return refusal(413, `A served file has ${MAX_BYTES} bytes at most.`);
  const body = await readFile(file);
  const { default: mime } = await import('mime-types');
  const type = mime.contentType(basename(file)) || 'application/octet-stream';
  // A page that names its own encoding must not be overruled.
  const declares = /<meta[^>]+charset/i.test(body.toString('latin1', 0, 1024));
  return { status: 200, headers: { ...PRIVATE, 'content-type': declares ? type.replace(/;.*/, '') : type }, body };
}

export class LocalFiles {
  readonly served = new Map<string, Served>();
  /** The origins of the frames that show a served page, by frame id. */
  readonly #frames = new Map<string, string>();

  watch(cdp: CdpSession): void {
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (this.served.has(frame.securityOrigin)) this.#frames.set(frame.id, frame.securityOrigin);
      else this.#frames.delete(frame.id);
    });
  }

  /** The address of a file that the roots allow. */
  serve(file: string, config: Config): string {
    const folder = dirname(file);
    const root = rootOf(file, config) ?? folder;
    const origin = `http://files-${createHash('sha256').update(folder).digest('hex').slice(0, 8)}.localhost`;
    this.served.set(origin, { root, folder, config });
    return `${origin}/${relative(root, file).split(sep).map(encodeURIComponent).join('/')}`;
  }

  /** Undefined for an address that is not served here. */
  answer({ request, resourceType, frameId }: Protocol.Fetch.RequestPausedEvent): Promise<Answer> | Answer | undefined {
    const url = URL.parse(request.url);
    const served = url && this.served.get(url.origin);
    if (!served) return undefined;
    // Chromium does not apply Cross-Origin-Resource-Policy to an answer of ours, so another site could run a script.
    const askers = [this.#frames.get(frameId), URL.parse(headerOf(request, 'referer') ?? '')?.origin];
    if (resourceType !== 'Document' && !askers.includes(url.origin)) return refusal(403, 'These files are private.');
    return this.#read(served, pathOf(url), request.method);
  }

  async #read({ root, folder, config }: Served, path: string, method: string): Promise<Answer> {
    if (method !== 'GET' && method !== 'HEAD') return refusal(405, 'These are static files.');
    const named = path.endsWith('/') ? `${path}index.html` : path;
    for (const base of named === '/index.html' ? [folder, root] : [root, folder]) {
      try {
        return await fileAnswer(await readableFile(join(base, named), config));
      } catch (error) {
        const isMissing = error instanceof TabwrightError && error.code === 'NOT_FOUND';
        if (!isMissing) return refusal(403, 'This file cannot be read, is a dot file, or is outside the file roots.');
      }
    }
    return refusal(404, 'There is no such file.');
  }
}
