import { ChangeNotifier } from '../async/waiting.js';
import { CLOSE_CODES } from '../protocol/relay.js';
import type { Connection } from './connection.js';

export interface Address {
  userId: string;
  /** By default, the user's browser that connected last. */
  profileId?: string | undefined;
}

const MAX_PROFILES = 10;
const GOING_AWAY = 1001;

/** The browsers that are connected to this process, by user. */
export class ConnectedBrowsers {
  onChange: ((userId: string, added: boolean) => void) | undefined;
  /** Newest first. */
  readonly #byUser = new Map<string, Connection[]>();
  readonly #arrivals = new ChangeNotifier();

  get users(): string[] {
    return [...this.#byUser.keys()];
  }

  get all(): Connection[] {
    return [...this.#byUser.values()].flat();
  }

  of(userId: string): Connection[] {
    return this.#byUser.get(userId) ?? [];
  }

  find({ userId, profileId }: Address): Connection | undefined {
    return this.of(userId).find((each) => profileId === undefined || each.profileId === profileId);
  }

  add(connection: Connection): void {
    const { userId } = connection;
    (this.find(connection) ?? this.of(userId)[MAX_PROFILES - 1])?.close(CLOSE_CODES.replaced);
    this.#byUser.set(userId, [connection, ...this.of(userId)]);
    connection.closed.addEventListener('abort', () => {
      const others = this.of(userId).filter((each) => each !== connection);
      if (others.length) this.#byUser.set(userId, others);
      else this.#byUser.delete(userId);
      this.onChange?.(userId, false);
    });
    this.onChange?.(userId, true);
    this.#arrivals.notify();
  }

  async waitFor(address: Address, ms: number): Promise<Connection | undefined> {
    await this.#arrivals.until(() => this.find(address) !== undefined, ms);
    return this.find(address);
  }

  close(): void {
    for (const connection of this.all) connection.close(GOING_AWAY);
  }
}
