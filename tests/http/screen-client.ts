import { once } from 'node:events';
import { onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import type { ScreenMessage } from '../../src/protocol/viewer.js';
import type { PersonInput } from '../../src/protocol/viewer-shapes.js';

export const PATIENCE = { timeout: 15_000, interval: 20 };

/** What a viewer does with one session, given its URL under /v1, for the current test. */
export async function testScreen(url: string, { acks = true, key = '' } = {}) {
  const protocols = ['tabwright', ...(key ? [`bearer.${Buffer.from(key).toString('base64url')}`] : [])];
  const socket = new WebSocket(`${url.replace('http', 'ws')}/screen`, protocols);
  onTestFinished(() => socket.terminate());
  const messages: ScreenMessage[] = [];
  const pictures: Buffer[] = [];
  const send = (message: object) => socket.send(JSON.stringify(message));
  socket.on('message', (data: Buffer, isBinary) => {
    if (!isBinary) return void messages.push(JSON.parse(String(data)));
    pictures.push(data);
    if (acks) send({ type: 'ack' });
  });
  await once(socket, 'open');
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${key}` };
  let token = '';
  const use = (input: PersonInput) => send({ ...input, token });
  const press = (key: string, modifiers = 0) => {
    for (const action of ['down', 'up'] as const) use({ type: 'key', action, key, modifiers });
  };
  return {
    socket,
    pictures,
    send,
    use,
    press,
    type: (text: string) => [...text].map((char) => press(char)),
    click(x: number, y: number, clickCount = 1, button: 'left' | 'right' = 'left') {
      for (const action of ['down', 'up'] as const) use({ type: 'mouse', action, x, y, clickCount, button });
    },
    /** Waits for a message with these words in its JSON. */
    heard: (words: string) =>
      vi.waitUntil(() => messages.find((message) => JSON.stringify(message).includes(words)), PATIENCE),
    async take() {
      const response = await fetch(`${url}/control`, { method: 'POST', headers });
      if (response.ok) ({ token } = (await response.json()) as { token: string });
      return response.status;
    },
    giveBack: async () =>
      (await fetch(`${url}/control`, { method: 'DELETE', headers, body: JSON.stringify({ token }) })).status,
  };
}
