import type { CloudSettings, Preset } from '../protocol/extension.js';
import { RELAY_PORT } from '../protocol/relay.js';

/** What `chrome.storage.local` holds under `settings`. */
interface Stored {
  version: 1;
  profileId: string;
  cloud: Partial<CloudSettings>;
  stopped: boolean;
  /** Sites granted to the remote relay that is set now. */
  grants: string[];
  /** Sites for which that relay may not ask again. */
  denied: string[];
  /** The sites of the build's list that the person has answered for. */
  answered: string[];
  unblocked: string[];
  /** The public keys of the local relays that this browser is paired with. */
  relayKeys: string[];
}

const BLANK: CloudSettings = { relayUrl: '', token: '', tokenCookieUrl: '', tokenCookieName: '', userId: '' };

/** The one owner of what the person has chosen. */
export class Settings {
  private constructor(
    private stored: Stored,
    private readonly preset: Preset,
  ) {}

  static async load(): Promise<Settings> {
    const preset: Preset = await (await fetch(chrome.runtime.getURL('preset.json'))).json();
    const { settings } = await chrome.storage.local.get<{ settings?: Stored }>('settings');
    const fresh: Stored = {
      version: 1,
      profileId: crypto.randomUUID(),
      cloud: {},
      stopped: false,
      grants: [],
      denied: [],
      answered: [],
      unblocked: [],
      relayKeys: [],
    };
    const loaded = new Settings({ ...fresh, ...settings }, preset);
    if (!settings) await loaded.update({});
    return loaded;
  }

  get values(): Readonly<Stored> {
    return this.stored;
  }

  get cloud(): CloudSettings {
    const { localPort: _port, sites: _sites, ...preset } = this.preset;
    return { ...BLANK, ...preset, ...this.stored.cloud };
  }

  get remote(): boolean {
    return this.cloud.relayUrl !== '';
  }

  get relayUrl(): string {
    return this.cloud.relayUrl.replace(/^http/i, 'ws') || `ws://127.0.0.1:${this.preset.localPort ?? RELAY_PORT}`;
  }

  /** The sites that the build lists for its own relay, and on which the person has yet to decide. */
  get offered(): string[] {
    const { grants, denied, answered } = this.stored;
    const decided = [...grants, ...denied, ...answered];
    const listed = this.cloud.relayUrl === this.preset.relayUrl ? (this.preset.sites ?? []) : [];
    return listed.filter((site) => !decided.includes(site));
  }

  answerOffer(isGranted: boolean): Promise<void> {
    const { offered, stored } = this;
    return this.update({
      answered: [...stored.answered, ...offered],
      grants: [...stored.grants, ...(isGranted ? offered : [])],
    });
  }

  async update(changes: Partial<Stored>): Promise<void> {
    this.stored = { ...this.stored, ...changes };
    await chrome.storage.local.set({ settings: this.stored });
  }

  list(name: 'grants' | 'denied' | 'unblocked', site: string, isListed: boolean): Promise<void> {
    return this.update({ [name]: [...this.stored[name].filter((each) => each !== site), ...(isListed ? [site] : [])] });
  }

  /** A blank field falls back on the preset. Grants were given to one relay, so they do not pass to another. */
  async setCloud(given: CloudSettings): Promise<void> {
    const entries = Object.entries(given).map(([name, value]: [string, string]) => [name, value.trim()]);
    // Storing a preset's own value would hide the value of the next build.
    const cloud: Partial<CloudSettings> = Object.fromEntries(
      entries.filter(([name, value]) => value && value !== this.preset[name as keyof Preset]),
    );
    const isUrl = (text: string | undefined, scheme: RegExp): boolean =>
      !text || scheme.test(URL.parse(text)?.protocol ?? '');
    if (!isUrl(cloud.relayUrl, /^(ws|http)s?:$/)) throw new Error('The relay URL must start with wss:// or ws://.');
    if (!isUrl(cloud.tokenCookieUrl, /^https?:$/))
      throw new Error('The token cookie URL must start with https:// or http://.');
    if (/#|^[^/]*\/\/[^/?]*@/.test(cloud.relayUrl ?? ''))
      throw new Error('The relay URL can have no user name, password or #fragment.');
    const { tokenCookieUrl, tokenCookieName } = { ...this.preset, ...cloud };
    if (!tokenCookieUrl !== !tokenCookieName) throw new Error('A token cookie needs both its URL and its name.');
    const isSameRelay = (cloud.relayUrl ?? this.preset.relayUrl ?? '') === this.cloud.relayUrl;
    await this.update({ cloud, ...(!isSameRelay && { grants: [], denied: [], answered: [] }) });
  }
}
