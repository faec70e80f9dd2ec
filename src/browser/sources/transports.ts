import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { CdpMessage } from '../../protocol/relay.js';
import type { Transport } from '../transport.js';

/** Chromium's debugging pipe: JSON messages, each ended by a zero byte. Chromium exits when it closes. */
export function pipeTransport(toBrowser: Writable, fromBrowser: Readable): Transport {
  const transport: Transport = {
    // Messages that are sent together go in one write. Each write wakes the browser, which may take our core.
    send(message) {
      toBrowser.cork();
      toBrowser.write(`${JSON.stringify(message)}\0`);
      process.nextTick(() => toBrowser.uncork());
    },
    close: () => void toBrowser.destroy(),
  };
  let partial = '';
  fromBrowser.setEncoding('utf8').on('data', (chunk: string) => {
    const pieces = chunk.split('\0');
    pieces[0] = partial + pieces[0];
    partial = pieces.pop() ?? '';
    for (const piece of pieces) transport.onmessage?.(JSON.parse(piece));
  });
  for (const stream of [toBrowser, fromBrowser]) stream.on('error', () => transport.onclose?.());
  fromBrowser.on('close', () => transport.onclose?.());
  return transport;
}

export async function socketTransport(
  url: string,
  headers?: Record<string, string>,
  handshakeTimeout = 30_000,
): Promise<Transport> {
  const { WebSocket } = await import('ws');
  const socket = new WebSocket(url, {
    headers,
    perMessageDeflate: false,
    maxPayload: 256 * 2 ** 20,
    handshakeTimeout,
  });
  await once(socket, 'open');
  const transport: Transport = { send: (message) => socket.send(JSON.stringify(message)), close: () => socket.close() };
  socket.on('message', (data) => {
    let message: CdpMessage;
    try {
      message = { ...JSON.parse(String(data)) };
    } catch {
      // Whatever answers with anything but JSON is no browser.
      return socket.terminate();
    }
    transport.onmessage?.(message);
  });
  socket.on('error', () => socket.terminate());
  socket.on('close', () => transport.onclose?.());
  return transport;
}
