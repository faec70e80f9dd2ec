/** Empties a node without cutting a command short. */
import { ChangeNotifier } from '../async/waiting.js';
import type { ConnectedBrowsers } from './connected-browsers.js';
import type { Connection } from './connection.js';
import type { Dispatcher, Outcome } from './dispatch.js';

const GOING_AWAY = 1001;

export class Drain {
  hasBegun = false;
  /** How many commands run on each busy socket. */
  readonly #busy = new Map<Connection, number>();
  /** For each caller of this node that waits, the way to answer it at once. */
  readonly #callers = new Set<() => void>();
  readonly #endings = new ChangeNotifier();

  constructor(private readonly browsers: ConnectedBrowsers) {}

  /** Guards the commands of this node's own callers, wherever they run. */
  ofCallers(inner: Dispatcher): Dispatcher {
    return {
      run: (command, hangUp) =>
        new Promise<Outcome>((resolve, reject) => {
          if (this.hasBegun) return resolve({ kind: 'draining' });
          const stop = new AbortController();
          const giveUp = (): void => {
            resolve({ kind: 'lost' });
            stop.abort();
          };
          if (hangUp.aborted) stop.abort();
          hangUp.addEventListener('abort', () => stop.abort());
          this.#callers.add(giveUp);
          inner
            .run(command, stop.signal)
            .then(resolve, reject)
            .finally(() => {
              this.#callers.delete(giveUp);
              this.#endings.notify();
            });
        }),
    };
  }

  /** Guards the commands for this node's browsers, whichever node took them. */
  ofBrowsers(inner: Dispatcher): Dispatcher {
    return {
      run: async (command, signal) => {
        const connection = this.browsers.find(command);
        if (!connection) return { kind: 'absent' };
        if (this.hasBegun) return { kind: 'draining' };
        this.#busy.set(connection, (this.#busy.get(connection) ?? 0) + 1);
        return inner.run(command, signal).finally(() => this.#release(connection));
      },
    };
  }

  /** Resolves when the last command has ended, or at the limit, to whether all did. */
  async run(limitMs: number): Promise<boolean> {
    this.hasBegun = true;
    for (const connection of this.browsers.all) if (!this.#busy.has(connection)) connection.close(GOING_AWAY);
    const isEmpty = await this.#endings.until(() => !this.#busy.size && !this.#callers.size, limitMs);
    for (const giveUp of this.#callers) giveUp();
    this.browsers.close();
    return isEmpty;
  }

  #release(connection: Connection): void {
    const left = (this.#busy.get(connection) ?? 1) - 1;
    if (left) return void this.#busy.set(connection, left);
    this.#busy.delete(connection);
    if (this.hasBegun) connection.close(GOING_AWAY);
    this.#endings.notify();
  }
}
