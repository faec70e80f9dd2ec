/**
 * Which node holds which user's browser. A node subscribes to the subject of each user that it holds, so NATS's own
 * table of subscriptions is the directory, and a dead node leaves it by itself.
 */
import { createHash } from 'node:crypto';
import type { Msg } from '@nats-io/transport-node';
import * as z from 'zod';
import { CLOSE_CODES } from '../../protocol/relay.js';
import type { Address, ConnectedBrowsers } from '../connected-browsers.js';
import type { Connection } from '../connection.js';
import type { Bus, NoAnswer } from './bus.js';

/** A node's word that it holds a profile's socket. `since` is when that connected, by the node's clock. */
const Claim = z.object({ node: z.string(), profileId: z.string(), since: z.number() });
type Claim = z.output<typeof Claim>;

/** All that a node holds of one user, which may be nothing. It is kept, so a damaged one would spoil later commands. */
const Announcement = z.object({ node: z.string(), claims: z.array(Claim), wantsReply: z.boolean() });
type Announcement = z.output<typeof Announcement>;

export interface Census {
  users: string[];
  /** The other nodes could not be asked. */
  isPartial: boolean;
}

interface Held {
  stop(): void;
  /** The user's other profiles on other nodes. */
  rivals: Claim[];
}

const RIVALS_KEPT = 10;
const REPEAT_MS = 1000;
/** The longest id, with each character escaped. */
const LONGEST_ID_BYTES = 1600;

/** A hash has no dot or wildcard, and tells NATS's operator nothing. */
function subjectOf(userId: string): string {
  return `user.${createHash('sha256').update(userId, 'utf16le').digest('base64url')}`;
}

/** Every node must reach the same order however late a claim arrives, or two could each close their own socket. */
function newestFirst(a: Claim, b: Claim): number {
  return b.since - a.since || Number(a.node > b.node) - Number(a.node < b.node);
}

export class Presence {
  readonly #held = new Map<string, Held>();
  readonly #counts = new Map<string, Promise<Census>>();

  constructor(
    private readonly bus: Bus,
    private readonly browsers: ConnectedBrowsers,
  ) {
    browsers.onChange = (userId, added) => this.#update(userId, added);
    bus.listen('census', (message) => {
      const users = message.string() === 'all' ? browsers.users : browsers.users.slice(0, 1);
      const perPage = Math.max(1, Math.floor(bus.maxPayload / LONGEST_ID_BYTES));
      for (let start = 0; start === 0 || start < users.length; start += perPage)
        message.respond(JSON.stringify(users.slice(start, start + perPage)));
    });
  }

  /** After a time without NATS, a user may have sockets on two nodes. */
  claimAll(): void {
    for (const held of this.#held.values()) held.rivals = [];
    this.#claim([...this.#held.keys()]);
  }

  /** For a node that has left NATS. If it returns, it claims its users again. */
  forget(userId: string, node: string): void {
    const held = this.#held.get(userId);
    if (held) held.rivals = held.rivals.filter((rival) => rival.node !== node);
  }

  /** The nodes that may hold a browser, that of the newest socket first. */
  async locate({ userId, profileId }: Address): Promise<string[] | NoAnswer> {
    const fitting = (claims: Claim[]): string[] => [
      ...new Set(claims.filter((claim) => (profileId ?? claim.profileId) === claim.profileId).map(({ node }) => node)),
    ];
    if (this.browsers.find({ userId, profileId }) && !this.bus.isUp) return [this.bus.node];
    if (this.#held.has(userId) && this.bus.isUp) return fitting(this.#known(userId));
    const answer = await this.bus.ask(subjectOf(userId), '');
    return typeof answer === 'string' ? answer : fitting(answer.json<Claim[]>());
  }

  /** The users of all nodes, or with `one` enough to tell whether there are any. Callers at one time share a count. */
  async census(extent: 'all' | 'one'): Promise<Census> {
    const [own] = extent === 'one' ? this.#held.keys() : [];
    if (own) return { users: [own], isPartial: !this.bus.isUp };
    const count = this.#counts.get(extent) ?? this.#count(extent).finally(() => this.#counts.delete(extent));
    this.#counts.set(extent, count);
    return count;
  }

  async #count(extent: 'all' | 'one'): Promise<Census> {
    // The link can drop during a count. While it works, this node at least hears its own answer.
    const answers = await this.bus.gather('census', extent).catch(() => []);
    const users = new Set([...this.browsers.users, ...answers.flatMap((answer) => answer.json<string[]>())]);
    return { users: [...users], isPartial: !answers.length };
  }

  #claimOf({ profileId, since }: Connection): Claim {
    return { node: this.bus.node, profileId, since };
  }

  #own(userId: string): Claim[] {
    return this.browsers.of(userId).map((each) => this.#claimOf(each));
  }

  #known(userId: string): Claim[] {
    return [...this.#own(userId), ...(this.#held.get(userId)?.rivals ?? [])].sort(newestFirst);
  }

  #update(userId: string, added: boolean): void {
    if (!this.browsers.of(userId).length) {
      this.#held.get(userId)?.stop();
      this.#held.delete(userId);
    } else if (!this.#held.has(userId)) {
      const stop = this.bus.listen(subjectOf(userId), (message) => this.#hear(userId, message));
      this.#held.set(userId, { stop, rivals: [] });
    }
    if (added) this.#claim([userId]);
    else this.#announce(userId, false);
  }

  /** Said twice, since a subscription takes a moment to reach the other servers of a NATS cluster. */
  #claim(userIds: string[]): void {
    const announce = (): void => {
      for (const userId of userIds) if (this.#held.has(userId)) this.#announce(userId, true);
    };
    announce();
    setTimeout(announce, REPEAT_MS).unref();
  }

  #announce(userId: string, wantsReply: boolean): void {
    const announcement: Announcement = { node: this.bus.node, claims: this.#own(userId), wantsReply };
    this.bus.tell(subjectOf(userId), JSON.stringify(announcement));
  }

  /** A message is a question of where the user is, or another node's claims. Of two sockets of one profile, the newer stays. */
  #hear(userId: string, message: Msg): void {
    if (message.reply) return void message.respond(JSON.stringify(this.#known(userId)));
    const { node, claims, wantsReply } = Announcement.parse(message.json());
    const held = this.#held.get(userId);
    if (!held || node === this.bus.node) return;
    held.rivals = [...claims, ...held.rivals.filter((rival) => rival.node !== node)].slice(0, RIVALS_KEPT);
    for (const claim of claims) {
      const own = this.browsers.find({ userId, profileId: claim.profileId });
      if (own && newestFirst(claim, this.#claimOf(own)) < 0) own.close(CLOSE_CODES.replaced);
    }
    if (wantsReply) this.#announce(userId, false);
  }
}
