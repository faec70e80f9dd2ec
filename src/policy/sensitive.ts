/** Pages that an agent may neither read nor use in a person's own browser. */
import { parse } from 'tldts';
import { hostOf, pathOf } from './url-pattern.js';

/** By the name before the public suffix, so that each country's site is covered. */
const SENSITIVE_NAMES = new Set(
  [
    'paypal venmo revolut monzo n26 coinbase binance kraken robinhood schwab fidelity vanguard etrade alipay',
    'chase hsbc citi citibank bankofamerica wellsfargo capitalone americanexpress usbank pnc barclays lloydsbank',
    'natwest santander bnpparibas deutsche-bank commerzbank ing ubs rbcroyalbank scotiabank commbank icbc',
    '1password bitwarden lastpass dashlane keepersecurity nordpass roboform',
  ].flatMap((names) => names.split(' ')),
);
const SENSITIVE_HOSTS = /(^|\.)(wise\.com|passwords\.google\.com|pass\.proton\.me|dashboard\.stripe\.com)$|\.bank$/;
const SENSITIVE_SEGMENT =
  /^((wp-)?log[_-]?[io]n|sign[_-]?[io]n|((reset|change|forgot)[_-]?)?passwords?([_-]?reset)?|payments?([_-]?methods?)?|checkouts?)$/i;
/** What a server adds to a page's name: `login.php`, `login;jsessionid=…`. */
const SEGMENT_SUFFIX = /(\.([sx]?html?|php|aspx?|js[pf]|do|action|cgi|cfm|srf))?(;.*)?$/i;

/** The unit in which a person grants and unblocks: the registrable domain, or the host if it has none. */
export function siteOf(url: URL): string {
  return parse(hostOf(url), { allowPrivateDomains: true }).domain ?? hostOf(url);
}

export function isSensitive(url: URL): boolean {
  const host = hostOf(url);
  if (SENSITIVE_HOSTS.test(host) || SENSITIVE_NAMES.has(parse(host).domainWithoutSuffix ?? '')) return true;
  const route = /^#!?(\/[^?]*)/.exec(url.hash)?.[1] ?? '';
  return `${pathOf(url)}${route}`
    .split('/')
    .some((segment) => SENSITIVE_SEGMENT.test(segment.replace(SEGMENT_SUFFIX, '')));
}
