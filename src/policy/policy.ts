import type { Config } from '../config.js';
import { TabwrightError } from '../errors.js';
import { isLoopback, parseUrlPattern, type UrlPattern } from './url-pattern.js';

const PROFILES = {
  'local-dev': { allow: [], deny: [], scripts: true, rateLimit: 60 },
  restricted: {
    allow: ['http://localhost:*', 'http://127.0.0.1:*'],
    deny: ['*://admin.*', '*://*.internal.*'],
    scripts: false,
    rateLimit: 30,
  },
  open: { allow: [], deny: [], scripts: true, rateLimit: 120 },
} satisfies Record<Config['securityProfile'], unknown>;

/** What an address means as people type it, with or without a scheme. */
export function typedUrl(address: string): URL | null {
  const given = address.trim();
  if (/^[a-z][a-z\d+.-]*:(?!\d+([/?#]|$))/i.test(given.replace(/[\t\n\r]/g, ''))) return URL.parse(given);
  const url = URL.parse(`http://${given}`);
  if (!url || /^(\/|\d+$)/.test(given)) return null;
  if (url.port || isLoopback(url)) return url;
  url.protocol = 'https:';
  return /[.:]/.test(url.hostname) ? url : null;
}

/** Decides what a browser may open and run. It does nothing itself. */
export class Policy {
  readonly rateLimit: number;
  readonly #allow: UrlPattern[];
  readonly #deny: UrlPattern[];
  readonly #protected = new Map<string, { port: number; matches: UrlPattern }>();
  readonly #secretOrigins = new Map<string, UrlPattern[]>();

  constructor(private readonly config: Config) {
    const profile = PROFILES[config.securityProfile];
    this.rateLimit = config.rateLimit ?? profile.rateLimit;
    this.#allow = [...profile.allow, ...config.allow].map((each) => parseUrlPattern(each, 'BROWSER_ALLOW'));
    this.#deny = [...profile.deny, ...config.deny].map((each) => parseUrlPattern(each, 'BROWSER_DENY'));
    for (const [name, { origins }] of config.secrets) {
      this.#secretOrigins.set(
        name,
        origins.map((each) => parseUrlPattern(each, `BROWSER_SECRET_${name}_ORIGINS`)),
      );
    }
  }

  /** Whether the user's rules refuse any web address. */
  get restrictsUrls(): boolean {
    return this.#allow.length + this.#deny.length > 0;
  }

  /** Keeps browsers away from a server's own control routes, by whatever name they reach its port. */
  protect(port: number, path = '/'): void {
    this.#protected.set(`${port}${path}`, { port, matches: parseUrlPattern(`*:${port}${path}`, 'The control path') });
  }

  /** The same rules, with no secret to give out. */
  withoutSecrets(): Policy {
    const policy = new Policy({ ...this.config, secrets: new Map() });
    for (const [key, route] of this.#protected) policy.#protected.set(key, route);
    return policy;
  }

  /** The requests that must be intercepted, as CDP patterns. */
  get watched(): string[] {
    const ports = [...this.#protected.values()].map(({ port }) => port);
    return this.restrictsUrls || ports.some((port) => port === 80 || port === 443)
      ? ['*']
      : ports.map((port) => `*:${port}/*`);
  }

  /** Why a request may not be made, or undefined if it may. */
  refusal(address: string): string | undefined {
    const url = URL.parse(address);
    if (!url || !/^(http|ws)s?:$/.test(url.protocol)) return undefined;
    if ([...this.#protected.values()].some(({ matches }) => matches(url)))
      return `${url.origin} holds Tabwright's own control routes.`;
    const profile = this.config.securityProfile === 'restricted' ? ' or the restricted BROWSER_SECURITY_PROFILE' : '';
    if (this.#deny.some((matches) => matches(url))) return `${url.origin} is denied by BROWSER_DENY${profile}.`;
    if (!this.#allow.length || this.#allow.some((matches) => matches(url))) return undefined;
    return `${url.origin} is not allowed by BROWSER_ALLOW${profile}. To allow it, add it to BROWSER_ALLOW.`;
  }

  /** The URL to open for an address as people type it, such as `localhost:3000`. */
  openable(address: string): string {
    if (address.trim() === 'about:blank') return 'about:blank';
    const url = typedUrl(address);
    if (!url) {
      throw new TabwrightError(
        'BAD_INPUT',
        `${JSON.stringify(address)} is not a URL.`,
        'Give one like https://example.com.',
      );
    }
    if (!/^https?:$/.test(url.protocol)) {
      throw new TabwrightError('BLOCKED', `${url.protocol} URLs are not opened.`, 'Use http, https or about:blank.');
    }
    const refusal = this.refusal(url.href);
    if (refusal) throw new TabwrightError('BLOCKED', refusal);
    return url.href;
  }

  checkScripts(): void {
    if (PROFILES[this.config.securityProfile].scripts) return;
    throw new TabwrightError('BLOCKED', 'The restricted BROWSER_SECURITY_PROFILE does not run JavaScript.');
  }

  /** The value of a secret, if it may be entered on this page. */
  secret(name: string, pageUrl: string): string {
    const variable = `BROWSER_SECRET_${name}`;
    const secret = this.config.secrets.get(name);
    if (!secret)
      throw new TabwrightError('MISSING_SECRET', `${variable} is not set.`, 'Set it where Tabwright starts.');
    if (this.allowsSecret(name, pageUrl)) return secret.value;
    const place = URL.parse(pageUrl)?.origin ?? pageUrl;
    const hint = `Add the origin to ${variable}_ORIGINS.`;
    throw new TabwrightError('BLOCKED', `The secret ${name} may not be entered on ${place}.`, hint);
  }

  /** A secret goes to its listed origins only. One that lists none goes to loopback. */
  allowsSecret(name: string, pageUrl: string): boolean {
    const url = URL.parse(pageUrl);
    const origins = this.#secretOrigins.get(name) ?? [];
    return url !== null && (origins.length ? origins.some((matches) => matches(url)) : isLoopback(url));
  }
}
