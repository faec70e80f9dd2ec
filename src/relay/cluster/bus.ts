/** One node's link to NATS. It exists, and keeps its subscriptions, whether or not NATS can be reached. */
import { randomUUID } from 'node:crypto';
import { setTimeout as delay, setImmediate as nextTurn } from 'node:timers/promises';
import {
  connect,
  type Msg,
  type NatsConnection,
  type NodeConnectionOptions,
  PermissionViolationError,
  RequestError,
  type Subscription,
} from '@nats-io/transport-node';
import { within } from '../../async/waiting.js';
import { causeOf, credentialsOf, refusalOf } from './credentials.js';
import type { NatsSettings } from './settings.js';

/** With `nobody`, no node got the message. With `silence`, one may have. */
export type NoAnswer = 'nobody' | 'silence';

export interface BusEvents {
  onUp(): void;
  onDown(cause: string): void;
}

const ANSWER_MS = 3000;
const RETRY_MS = 500;
const RECHECK_MS = 2000;
const GATHER_GAP_MS = 250;

export class Bus {
  readonly node = randomUUID();
  isUp = false;
  /** What NATS refuses this node. Past a limit on subscriptions the link stays up, for the users who have one. */
  refusal: string | undefined;
  /** Counts the refusals and the drops of the link, so that a check can tell whether any came during it. */
  #faults = 0;
  #recheck: NodeJS.Timeout | undefined;
  #nats: NatsConnection | undefined;
  readonly #listeners = new Map<string, { hear(message: Msg): void; subscription?: Subscription | undefined }>();
  #isClosed = false;

  constructor(
    private readonly settings: NatsSettings,
    private readonly events: BusEvents,
  ) {}

  get maxPayload(): number {
    return this.#nats?.info?.max_payload ?? 2 ** 20;
  }

  /** Fails for settings that cannot work. While NATS is only out of reach, it keeps trying in the background. */
  async start(): Promise<void> {
    const options: NodeConnectionOptions = {
      ...(await credentialsOf(this.settings)),
      servers: this.settings.servers,
      name: `tabwright ${this.node}`,
      // The client's own resolver knows neither the hosts file nor search domains.
      resolve: false,
      maxReconnectAttempts: -1,
      reconnectTimeWait: RETRY_MS,
      ignoreAuthErrorAbort: true,
      timeout: ANSWER_MS,
      pingInterval: ANSWER_MS,
      noAsyncTraces: true,
    };
    try {
      await this.#adopt(await connect(options));
    } catch (error) {
      const refusal = refusalOf(error, this.settings);
      if (refusal) throw refusal;
      const cause = causeOf(error, this.settings);
      this.events.onDown(cause);
      void this.#keepTrying(options, cause);
    }
  }

  /** One listener a subject. Returns the function that stops it. */
  listen(subject: string, hear: (message: Msg) => void): () => void {
    const listener = { hear, subscription: this.#subscribe(subject, hear) };
    this.#listeners.set(subject, listener);
    return () => {
      this.#listeners.delete(subject);
      listener.subscription?.unsubscribe();
    };
  }

  /** What is told while the link is down is dropped, never sent late. So is what NATS would refuse as too large. */
  tell(subject: string, data: string): void {
    if (this.isUp && Buffer.byteLength(data) <= this.maxPayload) this.#nats?.publish(this.#named(subject), data);
  }

  async ask(subject: string, data: string | Uint8Array): Promise<Msg | NoAnswer> {
    if (!this.isUp || !this.#nats) return 'silence';
    return this.#nats
      .request(this.#named(subject), data, { timeout: ANSWER_MS })
      .catch((error) => (error instanceof RequestError && error.isNoResponders() ? 'nobody' : 'silence'));
  }

  /** Every answer, until they stop coming. */
  async gather(subject: string, data: string): Promise<Msg[]> {
    if (!this.isUp || !this.#nats) return [];
    const options = { strategy: 'stall', stall: GATHER_GAP_MS, maxWait: ANSWER_MS } as const;
    const answers: Msg[] = [];
    for await (const answer of await this.#nats.requestMany(this.#named(subject), data, options)) answers.push(answer);
    return answers;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#recheck);
    // A flush fails if the link drops, and then there is nothing left to send.
    if (this.isUp && this.#nats) await within(RETRY_MS, this.#nats.flush()).catch(() => undefined);
    this.isUp = false;
    await this.#nats?.close();
  }

  #named(subject: string): string {
    return `${this.settings.prefix}.${subject}`;
  }

  #subscribe(subject: string, hear: (message: Msg) => void): Subscription | undefined {
    const callback = (error: Error | null, message: Msg): void => {
      try {
        if (!error) hear(message);
      } catch {
        // A message that is not one of ours must not end the client's read loop.
      }
    };
    return this.#nats?.isClosed() === false ? this.#nats.subscribe(this.#named(subject), { callback }) : undefined;
  }

  /** The client reconnects by itself only once it has been connected. */
  async #keepTrying(options: NodeConnectionOptions, firstCause: string): Promise<void> {
    let cause = firstCause;
    while (!this.#nats && !this.#isClosed) {
      await delay(RETRY_MS, undefined, { ref: false });
      try {
        await this.#adopt(await connect(options));
      } catch (error) {
        const latest = causeOf(error, this.settings);
        if (latest !== cause) this.events.onDown(latest);
        cause = latest;
      }
    }
  }

  async #adopt(nats: NatsConnection): Promise<void> {
    if (this.#isClosed) return void nats.close();
    this.#nats = nats;
    void this.#follow(nats);
    await this.#check(nats);
  }

  /** Subscribes afresh, and tries each kind of subject. NATS confirms nothing, but any refusal precedes a flush's end. */
  async #check(nats: NatsConnection): Promise<void> {
    if (nats.isClosed()) return;
    const faultsBefore = this.#faults;
    for (const [subject, listener] of this.#listeners) {
      listener.subscription?.unsubscribe();
      listener.subscription = this.#subscribe(subject, listener.hear);
    }
    for (const subject of [this.#named(`user.${this.node}`), `_INBOX.${this.node}.check`]) {
      nats.subscribe(subject, { callback: () => undefined }).unsubscribe();
      nats.publish(subject);
    }
    nats.publish(this.#named('node.check'));
    try {
      await nats.flush();
    } catch {
      // The link has dropped, and is checked again when it returns.
      return;
    }
    await nextTurn();
    if (this.#faults !== faultsBefore || this.#isClosed) return;
    this.refusal = undefined;
    this.isUp = true;
    this.events.onUp();
  }

  #noteRefusal(nats: NatsConnection, error: Error): void {
    const isForbidden = error instanceof PermissionViolationError;
    if (!isForbidden && !/maximum subscriptions/i.test(error.message)) return;
    this.#faults++;
    this.isUp = !isForbidden;
    if (!this.refusal) this.events.onDown(`it refuses this node: ${error.message}`);
    this.refusal = error.message;
    clearTimeout(this.#recheck);
    this.#recheck = setTimeout(() => this.#check(nats), RECHECK_MS).unref();
  }

  async #follow(nats: NatsConnection): Promise<void> {
    for await (const status of nats.status()) {
      if (this.#isClosed) continue;
      if (status.type === 'error') this.#noteRefusal(nats, status.error);
      if (status.type === 'reconnect') void this.#check(nats);
      if (status.type !== 'disconnect') continue;
      this.#faults++;
      clearTimeout(this.#recheck);
      this.isUp = false;
      this.refusal = undefined;
      this.events.onDown('the connection was lost');
    }
  }
}
