import type { Receipt, SpaceEvent, SpaceStatus } from '../protocol/spaces.js';
import type { WaitOptions } from '../spaces/page/types.js';
import type { Call } from './line.js';
import { type Confirmation, type Page, pageHandle } from './page.js';

/** A handle on one space. */
export class Task {
  readonly spaceId: string;
  readonly name: string;
  /** The state as last heard. `status()` asks again. */
  state: SpaceStatus;
  readonly #call: Call;

  /** @internal */
  constructor(call: Call, state: SpaceStatus) {
    this.spaceId = state.spaceId;
    this.name = state.label;
    this.state = state;
    this.#call = async (name, fields, signal) => {
      const answer = await call(name, { ...fields, spaceId: this.spaceId }, signal);
      if ('spaceId' in answer) this.state = answer;
      return answer;
    };
  }

  page(label = 'main'): Page {
    return pageHandle(this.#call, label);
  }

  async pages(): Promise<Page[]> {
    return (await this.status()).pages.map(({ label }) => this.page(label));
  }

  async newPage(label: string, url: string): Promise<Page> {
    await this.#call('new-page', { pageLabel: label, url });
    return this.page(label);
  }

  /** Takes on a tab that is already in the space's window. It stays the person's, so `finish` leaves it open. */
  async adopt(tabId: number, label: string, options?: Confirmation): Promise<Page> {
    await this.#call('adopt', { ...options, tabId, pageLabel: label });
    return this.page(label);
  }

  /** Leaves a page open, and no longer the space's. */
  release(label: string): Promise<SpaceStatus> {
    return this.#call('release-page', { pageLabel: label });
  }

  status(): Promise<SpaceStatus> {
    return this.#call('status', {});
  }

  /** Shows a note in the popup. With `needsConfirmation`, the space pauses for the person's review. */
  report(message: string, options?: { needsConfirmation?: boolean | undefined }): Promise<SpaceStatus> {
    return this.#call('report', { ...options, message });
  }

  handOff(): Promise<SpaceStatus> {
    return this.#call('handoff', {});
  }

  /** Succeeds only once the person has given control back in the extension. */
  resume(options?: Confirmation): Promise<SpaceStatus> {
    return this.#call('resume', { ...options });
  }

  stop(): Promise<SpaceStatus> {
    return this.#call('stop', {});
  }

  events(after = 0): Promise<SpaceStatus & { events: SpaceEvent[]; truncated: boolean }> {
    return this.#call('events', { after });
  }

  /** Closes the pages that the agent opened and `keep` leaves out. */
  finish(options?: { keep?: 'all' | string[] | undefined }): Promise<SpaceStatus & { receipt: Receipt }> {
    return this.#call('finish', { ...options });
  }

  waitForControl({ signal, ...pace }: WaitOptions & { interval?: number | undefined } = {}): Promise<SpaceStatus> {
    return this.#call('wait-for-control', pace, signal);
  }
}
