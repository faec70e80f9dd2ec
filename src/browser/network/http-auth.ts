/** Notices a server's challenge for a password, and answers it for the origins that a caller named. */
import type { Protocol } from 'devtools-protocol';
import type { PageEvent } from '../../protocol/journal.js';
import { type CdpSession, ignoreGone } from '../cdp.js';

export interface Credentials {
  username: string;
  password: string;
}

const REQUESTS_KEPT = 200;
/** The schemes for which a browser asks a person. Others, such as `Bearer`, are the page's own business. */
const ASKS_A_PERSON = /(^|[,\n]\s*)(basic|digest|ntlm|negotiate)\b/i;
/** How a browser that has no window to ask in gives up. */
export const NO_CREDENTIALS = 'net::ERR_INVALID_AUTH_CREDENTIALS';

function keepLatest(kept: Map<string, unknown> | Set<string>): void {
  if (kept.size > REQUESTS_KEPT) kept.delete(kept.keys().next().value ?? '');
}

export class HttpAuth {
  /** By origin. */
  readonly credentials = new Map<string, Credentials>();
  /** The last origin that asked, until credentials are given. */
  challenger: string | undefined;

  watch(cdp: CdpSession, emit: (event: PageEvent) => void): void {
    const urls = new Map<string, string>();
    const answered = new Set<string>();
    const note = (url = ''): void => {
      const origin = URL.parse(url)?.origin;
      if (!origin) return;
      this.challenger = origin;
      emit({ kind: 'challenge', origin, wasAnswered: this.credentials.has(origin) });
    };
    cdp.on('Network.requestWillBeSent', ({ requestId, request }) => {
      if (request.url.startsWith('http')) keepLatest(urls.set(requestId, request.url));
    });
    cdp.on(
      'Network.loadingFailed',
      ({ requestId, errorText }) => errorText === NO_CREDENTIALS && note(urls.get(requestId)),
    );
    cdp.on('Network.responseReceived', ({ response }) => isChallenge(response) && note(response.url));
    cdp.on('Fetch.authRequired', ({ requestId, request, authChallenge }) => {
      const origin = URL.parse(request.url)?.origin ?? '';
      const credentials = authChallenge.source === 'Proxy' ? undefined : this.credentials.get(origin);
      // A second challenge means that the password was wrong, and the server's own page then says so.
      const authChallengeResponse: Protocol.Fetch.AuthChallengeResponse =
        credentials && !answered.has(requestId)
          ? { response: 'ProvideCredentials', ...credentials }
          : { response: credentials ? 'CancelAuth' : 'Default' };
      keepLatest(answered.add(requestId));
      cdp.send('Fetch.continueWithAuth', { requestId, authChallengeResponse }).catch(ignoreGone);
    });
  }
}

function isChallenge({ status, headers }: Protocol.Network.Response): boolean {
  if (status !== 401) return false;
  return Object.entries(headers).some(([name, value]) => /^www-authenticate$/i.test(name) && ASKS_A_PERSON.test(value));
}

export function challengeAdvice(origin: string, wasAnswered: boolean): string {
  const input = JSON.stringify({ origin, username: '…', password: '{{secret:NAME}}' });
  const what = wasAnswered ? 'refused the user name or password' : 'wants a password';
  return `${origin} ${what} (HTTP 401). Call browser_emulate with httpCredentials ${input}, then try again.`;
}
