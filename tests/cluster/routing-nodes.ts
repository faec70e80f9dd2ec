import { expect } from 'vitest';
import { CLOSE_CODES } from '../../src/protocol/relay.js';
import { connect, EXTENSION } from '../http/relay/peers.js';
import type { Served } from '../support/serve.js';

export type Mock = Awaited<ReturnType<typeof connect>>;

export const REPLACED = CLOSE_CODES.replaced;
export const PATIENCE = { timeout: 20_000 };

export function nodeEnv(url: string, extra: Record<string, string> = {}) {
  return { env: { TABWRIGHT_NATS_URL: url, BROWSERHAND_MODE: 'multi', BROWSERHAND_TOKEN: 'shared', ...extra } };
}

/** An extension that answers nothing by itself. */
export async function silent(node: Served, userId: string, profileId = 'default'): Promise<Mock> {
  const mock = await connect(node, `/?${new URLSearchParams({ userId, profileId })}`, EXTENSION);
  // A long test would otherwise lose it to the heartbeat.
  mock.socket.on('message', (data) => JSON.parse(String(data)).type === 'ping' && mock.send({ type: 'pong' }));
  return mock;
}

/** An extension that refuses every request with its own name, so that a reply shows who was reached. */
export async function named(node: Served, name: string, userId = name, profileId?: string): Promise<Mock> {
  const mock = await silent(node, userId, profileId);
  mock.socket.on('message', (data) => {
    const { channel, id } = JSON.parse(String(data));
    if (id) mock.send({ type: 'cdp', channel, id, error: { message: `<${name}>`, refusal: { code: 'BLOCKED' } } });
  });
  return mock;
}

/** The name of the extension that a command reaches, or else the error. */
export async function reached(node: Served, userId?: string, profileId?: string): Promise<string> {
  const { error } = (await node.post('/command', { action: 'gettext', userId, profileId })).body.data;
  return /^<(.*)>/.exec(error)?.[1] ?? error;
}

export async function listed(node: Served, userId: string): Promise<void> {
  await expect.poll(async () => (await node.get('/status')).users, PATIENCE).toContain(userId);
}
