import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { pipeline } from 'node:stream';
import type { Policy } from '../../policy/policy.js';
import { peerUser } from '../../user/peer.js';

/**
 * CDP cannot intercept a WebSocket's handshake. Chromium sends WebSockets, and nothing else, to the proxy in its
 * `socks` slot when HTTP and HTTPS go direct, so this loopback proxy applies the URL rules to them.
 */
export async function openSocketGate(policy: Policy): Promise<{ flags: string[]; close(): void }> {
  const server = createServer((_, response) => response.writeHead(405).end());
  server.on('connect', async (request, client) => {
    const [plain, secure] = ['ws', 'wss'].map((scheme) => URL.parse(`${scheme}://${request.url}`));
    client.on('error', () => client.destroy());
    // What passes here reaches other servers as this OS user, whom a keyless one trusts.
    if ((await peerUser(request.socket)) === 'other') return void client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    // The tunnel's scheme is unknown. A probe of the first bytes tells: TLS starts with 0x16.
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.once('data', (first: Buffer) => {
      const url = first[0] === 0x16 ? secure : plain;
      if (!url || policy.refusal(url.href)) return void client.destroy();
      const port = Number(url.port || (url === secure ? 443 : 80));
      const upstream = connect(port, url.hostname.replace(/^\[|\]$/g, ''));
      upstream.write(first);
      pipeline(client, upstream, client, () => upstream.destroy());
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    flags: [
      `--proxy-server=http=direct://;https=direct://;socks=http://127.0.0.1:${port}`,
      '--proxy-bypass-list=<-loopback>',
    ],
    close: () => server.close(),
  };
}
