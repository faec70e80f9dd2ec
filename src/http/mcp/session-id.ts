import { createHash } from 'node:crypto';

const MAX_ID_CHARS = 64;

/** The server's id for a session that a client named. Two clients that choose the same name get different ones. */
export function sessionId(client: string, name: string | undefined): string {
  if (!name) return client;
  const id = `${client}.${name}`;
  if (id.length <= MAX_ID_CHARS) return id;
  return `${id.slice(0, MAX_ID_CHARS - 12)}${createHash('sha256').update(id).digest('hex').slice(0, 12)}`;
}
