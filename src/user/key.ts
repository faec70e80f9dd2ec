/** A secret that only this OS user can read. It stands in for the system's word on who is calling, and signs for a relay. */
import { createECDH, createHmac, createPrivateKey, randomBytes, randomUUID, sign } from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { type RelayProof, statementOf } from '../protocol/pairing.js';

const newSecret = (): string => randomBytes(32).toString('base64url');

export class UserKey {
  #secret: Promise<string> | undefined;

  /** The path follows no `XDG_` variable, since MCP clients pass few variables on and every process must find one key. */
  constructor(readonly path = join(homedir(), '.tabwright', 'key')) {}

  /** It is made on first use. Where it cannot be stored, it lasts as long as this object. */
  secret(): Promise<string> {
    this.#secret ??= this.#read()
      .catch(() => this.#create())
      .catch(newSecret);
    return this.#secret;
  }

  async publicKey(): Promise<string> {
    return (await this.prove('', 0)).publicKey;
  }

  /** Shows that the listener on `port` has the key, and tells nothing of it. */
  async prove(challenge: string, port: number): Promise<RelayProof> {
    const curve = createECDH('prime256v1');
    const scalar = createHmac('sha256', await this.secret())
      .update('pairing')
      .digest();
    curve.setPrivateKey(scalar);
    const point = curve.getPublicKey();
    const jwk = {
      kty: 'EC',
      crv: 'P-256',
      d: scalar.toString('base64url'),
      x: point.subarray(1, 33).toString('base64url'),
      y: point.subarray(33).toString('base64url'),
    };
    const key = createPrivateKey({ key: jwk, format: 'jwk' });
    const signature = sign('sha256', statementOf(challenge, port), { key, dsaEncoding: 'ieee-p1363' });
    return { publicKey: point.toString('base64'), signature: signature.toString('base64') };
  }

  async #read(): Promise<string> {
    const secret = (await readFile(this.path, 'utf8')).trim();
    if (!secret) throw new Error(`${this.path} is empty.`);
    return secret;
  }

  /** Unlike a rename, a link replaces nothing, so processes that start together agree on one key. */
  async #create(): Promise<string> {
    const draft = `${this.path}.${randomUUID()}.tmp`;
    await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    await writeFile(draft, `${newSecret()}\n`, { mode: 0o600 });
    // EEXIST: another process was first. After any other failure the read fails too.
    await link(draft, this.path).catch(() => undefined);
    await rm(draft);
    return this.#read();
  }
}
