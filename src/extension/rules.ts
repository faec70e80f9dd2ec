import { isSensitive, siteOf } from '../policy/sensitive.js';
import { Refusal } from './refusal.js';
import type { Settings } from './settings.js';

/** Why an address is closed to the agent. */
export interface Bar {
  why: 'sensitive' | 'ungranted';
  site: string;
  /** Whether it is for a password or card field, rather than for the address. */
  byField?: boolean;
}

const ASKS_KEPT = 10;

/** Decides which pages the agent may use, and keeps the sites that a remote relay has asked for. */
export class Rules {
  readonly asks = new Set<string>();

  constructor(
    private readonly settings: Settings,
    private readonly onAsk: () => void,
  ) {}

  barOf(address: string): Bar | undefined {
    return this.sensitive(address) ?? this.ungranted(address);
  }

  sensitive(address: string): Bar | undefined {
    const url = webUrl(address);
    if (!url)
      return /^(file|chrome|chrome-extension|devtools):/.test(address) ? { why: 'sensitive', site: '' } : undefined;
    const site = siteOf(url);
    return isSensitive(url) && !this.settings.values.unblocked.includes(site) ? { why: 'sensitive', site } : undefined;
  }

  /** The bar of a document that shows a password or card field. */
  byField(site: string): Bar | undefined {
    return this.settings.values.unblocked.includes(site) ? undefined : { why: 'sensitive', site, byField: true };
  }

  ungranted(address: string): Bar | undefined {
    const url = this.settings.remote && webUrl(address);
    return url && !this.settings.values.grants.includes(siteOf(url))
      ? { why: 'ungranted', site: siteOf(url) }
      : undefined;
  }

  /** A query or fragment often carries a token or a form's content. */
  shown(address: string): string {
    const url = this.barOf(address) && URL.parse(address);
    return url ? url.origin + (webUrl(address) ? url.pathname : '') : address;
  }

  /** Refusing an ungranted site also asks the person for it, unless they have denied it. */
  refuse({ why, site, byField }: Bar): Refusal {
    if (why === 'sensitive') {
      const hint = 'An action that led here did happen. Leave the page, or ask the person to do this step.';
      const what = byField ? 'a password or card field' : 'a sign-in, payment or banking page';
      return new Refusal('SENSITIVE_PAGE', `sensitive_page: the tab shows ${what}.`, hint);
    }
    if (this.settings.values.denied.includes(site))
      return new Refusal(
        'SITE_NOT_GRANTED',
        `The person has denied ${site}.`,
        'They are not asked again. Go on without it.',
      );
    if (this.asks.size < ASKS_KEPT) this.asks.add(site);
    this.onAsk();
    return new Refusal(
      'SITE_NOT_GRANTED',
      `The person has not granted ${site}.`,
      'Ask them to allow it in the extension, then try again.',
    );
  }
}

export function siteAt(address: string): string | undefined {
  const url = webUrl(address);
  return url && siteOf(url);
}

function webUrl(address: string): URL | undefined {
  const url = URL.parse(address.replace(/^(blob|filesystem):/, ''));
  return url && /^(http|ws)s?:$/.test(url.protocol) ? url : undefined;
}
