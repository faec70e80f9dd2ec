import type { Protocol } from 'devtools-protocol';
import type { Policy } from '../policy/policy.js';
import type { PageEvent } from '../protocol/journal.js';
import { type CdpSession, ignoreGone } from './cdp.js';
import { type Credentials, HttpAuth } from './http-auth.js';

/** Is handed each paused request that the policy allows, and must continue, fulfil or fail it. */
export type Tap = (cdp: CdpSession, paused: Protocol.Fetch.RequestPausedEvent) => void;

/**
 * The one owner of CDP's `Fetch` domain. It sees every hop of every request before it leaves, whether from a page,
 * a frame or a worker. Interception costs a round trip per request, so it is on only when there are rules or a tap.
 */
export class RequestGate {
  readonly auth = new HttpAuth();
  readonly #guarded = new Set<CdpSession>();
  #tap: Tap | undefined;

  constructor(private readonly policy: Policy) {}

  async guard(cdp: CdpSession, emit: (event: PageEvent) => void, topFrameId?: string): Promise<void> {
    this.#guarded.add(cdp);
    cdp.onClose(() => this.#guarded.delete(cdp));
    this.auth.watch(cdp, emit);
    cdp.on('Fetch.requestPaused', (paused) => {
      const { requestId, request, resourceType, frameId } = paused;
      const reason = this.policy.refusal(request.url);
      if (!reason && this.#tap) return this.#tap(cdp, paused);
      if (!reason) return void cdp.send('Fetch.continueRequest', { requestId }).catch(ignoreGone);
      emit({ kind: 'blocked', url: request.url, reason });
      // An aborted navigation leaves the page where it was, instead of on an error page.
      const errorReason = resourceType === 'Document' && frameId === topFrameId ? 'Aborted' : 'BlockedByClient';
      cdp.send('Fetch.failRequest', { requestId, errorReason }).catch(ignoreGone);
    });
    if (this.#patterns.length) await this.#intercept(cdp);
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

  get #patterns(): Protocol.Fetch.RequestPattern[] {
    const signedIn = [...this.auth.credentials.keys()].map((origin) => `${origin}/*`);
    return (this.#tap ? ['*'] : [...this.policy.watched, ...signedIn]).map((urlPattern) => ({ urlPattern }));
  }

  #intercept(cdp: CdpSession): Promise<unknown> {
    const patterns = this.#patterns;
    const auth = this.auth.credentials.size > 0 && { handleAuthRequests: true };
    return patterns.length ? cdp.send('Fetch.enable', { patterns, ...auth }) : cdp.send('Fetch.disable');
  }
}
