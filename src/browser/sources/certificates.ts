/** Which hosts a launched browser accepts with a bad certificate. */
import type { Protocol } from 'devtools-protocol';
import type { Config } from '../../config.js';
import { parseUrlPattern, type UrlPattern } from '../../policy/url-pattern.js';
import type { CdpMessage } from '../../protocol/relay.js';
import { CdpConnection, ignoreGone } from '../cdp.js';
import type { Transport } from '../transport.js';

const ABORTED = 'net::ERR_ABORTED';

/** The next step after a load that failed with `failure` at `address`, if a certificate was the cause. */
export function certificateRemedy(failure: string, address = ''): string | undefined {
  if (!failure.startsWith('net::ERR_CERT')) return undefined;
  const host = URL.parse(address)?.hostname ?? 'its host';
  return `The certificate is not valid. If the user trusts ${host}, they can add it to BROWSER_IGNORE_TLS_ERRORS.`;
}

export class CertificateRules {
  readonly flags: string[];
  readonly #excused: UrlPattern[];

  constructor({ ignoreTlsErrors, securityProfile }: Config) {
    const isAnyHost = ignoreTlsErrors.includes('*');
    this.flags = [
      ...(isAnyHost ? ['--ignore-certificate-errors'] : []),
      ...(securityProfile === 'local-dev' ? ['--allow-insecure-localhost'] : []),
    ];
    this.#excused = isAnyHost ? [] : ignoreTlsErrors.map((each) => parseUrlPattern(each, 'BROWSER_IGNORE_TLS_ERRORS'));
  }

  /** Chromium has no switch for single hosts, so where some are listed it asks about each error. */
  connect(transport: Transport): CdpConnection {
    if (!this.#excused.length) return new CdpConnection(transport);
    const causes = new Map<string, string>();
    const connection = new CdpConnection(withCauses(transport, causes));
    const { root } = connection;
    root.on('Security.certificateError', ({ eventId, errorType, requestURL }) => {
      const url = URL.parse(requestURL);
      const isExcused = url !== null && this.#excused.some((matches) => matches(url));
      if (url && !isExcused) causes.set(url.host, `net::${errorType}`);
      const action = isExcused ? 'continue' : 'cancel';
      root.send('Security.handleCertificateError', { eventId, action }).catch(ignoreGone);
    });
    root.send('Security.enable').catch(ignoreGone);
    root.send('Security.setOverrideCertificateErrors', { override: true }).catch(ignoreGone);
    return connection;
  }
}

/** Chromium reports a request that we cancelled as merely aborted. This puts back its host's entry in `causes`. */
function withCauses(inner: Transport, causes: Map<string, string>): Transport {
  /** By request id. A navigation's is its loader's, and may be needed after the request has failed. */
  const hosts = new Map<string, string>();

  function restore({ method, params, result }: CdpMessage): void {
    const subject = (params ?? result ?? {}) as { requestId?: string; loaderId?: string; errorText?: string };
    const id = subject.requestId ?? subject.loaderId ?? '';
    const host = hosts.get(id) ?? '';
    if (method === 'Network.requestWillBeSent')
      hosts.set(id, URL.parse((params as Protocol.Network.RequestWillBeSentEvent).request.url)?.host ?? '');
    if (method === 'Network.responseReceived') causes.delete(host);
    if (subject.errorText === ABORTED) subject.errorText = causes.get(host) ?? ABORTED;
    if (method === 'Network.loadingFinished' || (method === 'Network.loadingFailed' && !causes.has(host)))
      hosts.delete(id);
  }

  const outer: Transport = { send: (message) => inner.send(message), close: () => inner.close() };
  inner.onclose = () => outer.onclose?.();
  inner.onmessage = (message) => {
    restore(message);
    outer.onmessage?.(message);
  };
  return outer;
}
