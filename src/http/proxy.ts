import { type ClientRequest, type IncomingMessage, request as send } from 'node:http';
import { type Duplex, pipeline } from 'node:stream';
import { Router } from 'express';
import type { AccessSettings } from '../policy/address.js';
import { checkPublic, refuseUpgrade } from './access.js';
import type { Mount } from './mount.js';

export interface ProxyOptions {
  access: AccessSettings;
  /** The app's port on this machine, if it has one now. */
  target(): number | undefined;
}

const NO_APP = { status: 502, message: 'No app is running behind this port. /browser-control/ready says why.' };

/** Forwards all that reaches it. Host and Origin pass unchanged, so the app's links and redirects keep this port. */
export function proxyMount({ access, target }: ProxyOptions): Mount {
  const unreachable = (port: number): string => `The app does not answer on port ${port}. See /browser-control/ready.`;

  const router = Router().use((request, response) => {
    const refuse = ({ status, message }: typeof NO_APP): void =>
      void response.status(status).type('text').send(message);
    const denial = checkPublic(access, request);
    const port = target();
    if (denial || port === undefined) return refuse(denial ?? NO_APP);
    const upstream = forward(request, port);
    upstream.on('response', (answer) => {
      const headers = withoutHeaders(answer.rawHeaders, /^(connection|keep-alive|transfer-encoding)$/i);
      response.writeHead(answer.statusCode ?? 502, answer.statusMessage, headers).flushHeaders();
      pipeline(answer, response, () => upstream.destroy());
    });
    upstream.on('error', () =>
      response.headersSent ? response.destroy() : refuse({ status: 502, message: unreachable(port) }),
    );
    response.once('close', () => upstream.destroy());
    request.pipe(upstream);
  });

  function tunnel(request: IncomingMessage, socket: Duplex, head: Buffer, port: number): void {
    const upstream = forward(request, port);
    socket.on('error', () => socket.destroy()).once('close', () => upstream.destroy());
    upstream.on('upgrade', ({ rawHeaders }, app, appHead) => {
      const lines = rawHeaders.map((text, index) => (index % 2 ? `${text}\r\n` : `${text}: `));
      socket.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`);
      socket.write(appHead);
      app.write(head);
      pipeline(socket, app, () => socket.destroy());
      pipeline(app, socket, () => app.destroy());
    });
    upstream.on('response', ({ statusCode: status = 502 }) =>
      refuseUpgrade(socket, { status, message: 'The app refused the upgrade.' }),
    );
    upstream.on('error', () => refuseUpgrade(socket, { status: 502, message: unreachable(port) }));
    upstream.end();
  }

  return {
    router,
    upgrade(request, socket, head) {
      const denial = checkPublic(access, request);
      const port = target();
      if (denial || port === undefined) refuseUpgrade(socket, denial ?? NO_APP);
      else tunnel(request, socket, head, port);
      return true;
    },
    // Each forwarded request ends with its client's socket, which the server closes.
    close: () => Promise.resolve(),
  };
}

function forward({ method, url, headers }: IncomingMessage, port: number): ClientRequest {
  // A pooled connection would fail the first request after the app restarts.
  return send({ host: 'localhost', port, method, path: url, headers, agent: false });
}

function withoutHeaders(raw: string[], names: RegExp): string[] {
  return raw.filter((_, index) => !names.test(raw[index - (index % 2)] ?? ''));
}
