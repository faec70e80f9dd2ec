import type { Protocol } from 'devtools-protocol';
import type { Policy } from '../../policy/policy.js';
import type { PageEvent } from '../../protocol/journal.js';
import { shorten } from '../../protocol/text.js';
import { type CdpSession, ignoreGone } from '../cdp.js';
import { type Detour, withDetour } from '../conditions/detour.js';
import { LocalFiles } from '../conditions/local-files.js';
import { type Route, Routes } from '../conditions/routes.js';
import { type Credentials, HttpAuth } from './http-auth.js';

/** Is handed each paused request that the policy allows, and must continue, fulfil or fail it. */
export type Tap = (cdp: CdpSession, paused: Protocol.Fetch.RequestPausedEvent) => void;

const passOn: Tap = (cdp, { requestId }) => {
  cdp.send('Fetch.continueRequest', { requestId }).catch(ignoreGone);
};

/** What comes from the browser's memory passes no route. */
function useCache(cdp: CdpSession, isUsed: boolean): Promise<unknown> {
  return cdp.send('Network.setCacheDisabled', { cacheDisabled: !isUsed }).catch(ignoreGone);
}

/**
 * The one owner of CDP's `Fetch` domain. It sees every hop of every request before it leaves, whether from a page,
 * a frame or a worker. Interception costs a round trip per request, so it is on only when there are rules or a tap.
 */
export class RequestGate {
  readonly auth = new HttpAuth();
  readonly routes = new Routes();
  readonly files = new LocalFiles();
  /** Extra request headers, by origin. */
  headers = new Map<string, Record<string, string>>();
  readonly #guarded = new Set<CdpSession>();
  #tap: Tap | undefined;

  constructor(private readonly policy: Policy) {}

  async guard(cdp: CdpSession, emit: (event: PageEvent) => void, topFrameId?: string): Promise<void> {
    this.#guarded.add(cdp);
    cdp.onClose(() => this.#guarded.delete(cdp));
    this.auth.watch(cdp, emit);
    this.files.watch(cdp);
    cdp.on('Fetch.requestPaused', (paused) => {
      const { requestId, request, resourceType, frameId } = paused;
      const reason = this.policy.refusal(request.url);
      if (!reason) return this.#admit(cdp, paused, emit);
      emit({ kind: 'blocked', url: request.url, reason });
      // An aborted navigation leaves the page where it was, instead of on an error page.
      const errorReason = resourceType === 'Document' && frameId === topFrameId ? 'Aborted' : 'BlockedByClient';
      cdp.send('Fetch.failRequest', { requestId, errorReason }).catch(ignoreGone);
    });
    if (this.#patterns.length)
      await Promise.all([this.#intercept(cdp), this.routes.list.length && useCache(cdp, false)]);
  }

  /** Replaces the routes. */
  async route(routes: Route[]): Promise<void> {
    this.routes.list = routes;
    const cached = [...this.#guarded].map((cdp) => useCache(cdp, !routes.length && !this.#tap));
    await Promise.all([this.interceptAll(), ...cached]);
  }

  /** Replaces the extra headers. */
  async addHeaders(byOrigin: Record<string, Record<string, string>>): Promise<void> {
    this.headers = new Map(Object.entries(byOrigin).filter(([, values]) => Object.keys(values).length > 0));
    await this.interceptAll();
  }

  /** Hands all of the session's requests to one tap, or takes them back. */
  async tap(tap: Tap | undefined): Promise<void> {
    this.#tap = tap;
    await this.interceptAll();
  }

  /** Answers one origin's challenges from now on. */
  async signIn(origin: string, credentials: Credentials): Promise<void> {
    this.auth.credentials.set(origin, credentials);
    this.auth.challenger = undefined;
    await this.interceptAll();
  }

  /** Applies the present rules to all that is guarded. */
  async interceptAll(): Promise<void> {
    await Promise.all([...this.#guarded].map((cdp) => this.#intercept(cdp).catch(ignoreGone)));
  }

  #admit(cdp: CdpSession, paused: Protocol.Fetch.RequestPausedEvent, emit: (event: PageEvent) => void): void {
    const handle = this.#tap ?? passOn;
    const isAnswered = paused.responseStatusCode !== undefined || paused.responseErrorReason !== undefined;
    const mayDetour = !isAnswered && this.routes.list.length + this.headers.size + this.files.served.size > 0;
    handle(mayDetour ? withDetour(cdp, paused, () => this.#detour(cdp, paused, emit), handle) : cdp, paused);
  }

  #detour(cdp: CdpSession, paused: Protocol.Fetch.RequestPausedEvent, emit: (event: PageEvent) => void): Detour {
    const { request, networkId } = paused;
    const { url, method } = request;
    const preflight = this.routes.preflightAnswer(request);
    if (preflight) return { answer: preflight };
    const { answer, delayMs = 0 } = this.routes.take(request) ?? {};
    const status = typeof answer === 'object' ? answer.status : undefined;
    if (answer || delayMs)
      emit({ kind: 'routed', method, url: shorten(url, 2000), isMocked: !!answer, status, delayMs });
    if (answer) cdp.receive({ method: 'Tabwright.mocked', params: { requestId: networkId } });
    const headers = this.headers.get(URL.parse(url)?.origin ?? '');
    return { delayMs, headers, answer: answer ?? this.files.answer(paused) };
  }

  get #patterns(): Protocol.Fetch.RequestPattern[] {
    const origins = [...this.auth.credentials.keys(), ...this.headers.keys(), ...this.files.served.keys()];
    const some = [...this.policy.watched, ...origins.map((origin) => `${origin}/*`)];
    return (this.#tap || this.routes.list.length ? ['*'] : some).map((urlPattern) => ({ urlPattern }));
  }

  #intercept(cdp: CdpSession): Promise<unknown> {
    const patterns = this.#patterns;
    const auth = this.auth.credentials.size > 0 && { handleAuthRequests: true };
    return patterns.length ? cdp.send('Fetch.enable', { patterns, ...auth }) : cdp.send('Fetch.disable');
  }
}
