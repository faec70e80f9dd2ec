/** Keeps apart the users of a relay that has no JWTs, where the shared token says nothing of who holds it. */
import { createHash, createHmac } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { dataFolder } from '../files/data-directory.js';
import { CLOSE_CODES } from '../protocol/relay.js';
import type { Presence } from './cluster/presence.js';
import type { ConnectedBrowsers } from './connected-browsers.js';

/** The profile of a client that names none. Anyone can guess it, so it proves nothing. */
export const UNNAMED_PROFILE = 'default';

export interface UserIdParts {
  dataDir: string;
  /** Signs user tokens. The holders of the shared token do not know it. */
  secret(): Promise<string>;
  browsers: ConnectedBrowsers;
  presence: Presence | undefined;
}

/** Holds a file for each user id, with a hash of the profile id that owns it. */
const FOLDER = 'relay-users';
/** In an id's file, in place of a hash: only a user token opens the id. */
const RESERVED = 'reserved';

const hashOf = (text: string): string => createHash('sha256').update(text, 'utf16le').digest('hex');

export class UserIds {
  constructor(private readonly parts: UserIdParts) {}

  async tokenFor(userId: string): Promise<string> {
    const signature = createHmac('sha256', await this.parts.secret()).update(`user ${userId}`);
    return `user.${Buffer.from(userId).toString('base64url')}.${signature.digest('base64url')}`;
  }

  /** The user that a token claims to be for. It is true if the token equals `tokenFor` that user. */
  namedBy(token: string): string | undefined {
    const encoded = /^user\.([\w-]+)\./.exec(token)?.[1];
    return encoded && Buffer.from(encoded, 'base64url').toString();
  }

  /** Whether a browser with the shared token may have an id. The first to ask keeps it, by its random profile id. */
  async claim(userId: string, profileId: string): Promise<boolean> {
    const isNamed = profileId !== UNNAMED_PROFILE;
    const isReturning = isNamed && (await this.#isConnected(userId, profileId));
    if (!isReturning && (await this.#isConnected(userId))) return false;
    if (isNamed) await this.#record(userId, hashOf(profileId), 'wx');
    const owner = await this.#ownerOf(userId);
    return owner === undefined || owner === hashOf(profileId);
  }

  /** For a browser with a user token: takes the id from whoever had it by the shared token. */
  async reserve(userId: string): Promise<void> {
    await this.#record(userId, RESERVED, 'w');
    for (const each of this.parts.browsers.of(userId)) if (each.isSelfNamed) each.close(CLOSE_CODES.replaced);
  }

  async #isConnected(userId: string, profileId?: string): Promise<boolean> {
    const nodes = await this.parts.presence?.locate({ userId, profileId });
    return Boolean(this.parts.browsers.find({ userId, profileId })) || (Array.isArray(nodes) && nodes.length > 0);
  }

  #ownerOf(userId: string): Promise<string | undefined> {
    // ENOENT: the id has no owner yet.
    return readFile(join(this.parts.dataDir, FOLDER, hashOf(userId)), 'utf8').catch(() => undefined);
  }

  async #record(userId: string, owner: string, flag: 'w' | 'wx'): Promise<void> {
    try {
      const folder = await dataFolder(this.parts.dataDir, FOLDER);
      await writeFile(join(folder, hashOf(userId)), owner, { flag, mode: 0o600 });
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EEXIST') return;
      console.error(
        `tabwright: ${this.parts.dataDir} cannot be written (${code}). A user id is kept only while in use.`,
      );
    }
  }
}
