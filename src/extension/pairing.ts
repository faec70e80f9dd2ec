import { provenKey } from '../protocol/pairing.js';
import type { Settings } from './settings.js';

export type RelayStanding = 'trusted' | 'unpaired' | 'absent';

/** Decides whether the program on the local port may have the browser. The first that proves a key is remembered. */
export class Pairing {
  /** What the person is being asked about. It has no key if it proved none. */
  #stranger: { key: string | undefined } | undefined;
  /** Nothing tells one program without a key from the next, so the person's word holds until the port falls silent. */
  #allowsUnproven = false;

  constructor(private readonly settings: Settings) {}

  async check(origin: string): Promise<RelayStanding> {
    let key: string | undefined;
    try {
      key = await provenKey(origin);
    } catch {
      // Nothing answers on the port.
      this.#stranger = undefined;
      this.#allowsUnproven = false;
      return 'absent';
    }
    if (key && !this.settings.values.relayKeys.length) await this.#remember(key);
    const isTrusted = key ? this.settings.values.relayKeys.includes(key) : this.#allowsUnproven;
    this.#stranger = isTrusted ? undefined : { key };
    return isTrusted ? 'trusted' : 'unpaired';
  }

  async allow(): Promise<void> {
    if (this.#stranger?.key) await this.#remember(this.#stranger.key);
    else if (this.#stranger) this.#allowsUnproven = true;
  }

  #remember(key: string): Promise<void> {
    return this.settings.update({ relayKeys: [...this.settings.values.relayKeys, key] });
  }
}
