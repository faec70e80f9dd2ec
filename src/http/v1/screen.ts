/** A session's screen over a WebSocket: pictures out, and a person's input in. */
import type { IncomingMessage } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import * as z from 'zod';
import type { ChooserListener } from '../../browser/person/choosers.js';
import { shownTab } from '../../browser/person/observer.js';
import { personInputOf } from '../../browser/person/person-input.js';
import { type Picture, screencastOf } from '../../browser/person/screencast.js';
import type { Session } from '../../browser/session.js';
import type { Dialog } from '../../browser/tab.js';
import { messageOf, TabwrightError } from '../../errors.js';
import type { AccessSettings } from '../../policy/address.js';
import { KEY_PROTOCOL_PREFIX, SCREEN_PROTOCOL, type ScreenMessage } from '../../protocol/viewer.js';
import { ViewerMessage } from '../../protocol/viewer-shapes.js';
import { bearerOf, checkAccess, refuseUpgrade } from '../access.js';
import type { Mount } from '../mount.js';
import { requireToken } from './control.js';
import type { ServedSessions } from './sessions.js';

const PATH = /^\/v1\/sessions\/([\w.-]+)\/screen(?:\?|$)/;
const MAX_SCREENS = 16;
const MAX_MESSAGE_BYTES = 2 ** 20;
const MAX_COPIED_CHARS = 1_000_000;
const UNREAD_BYTES = 16 * 2 ** 20;

const screensOf = (): Set<WebSocket> => new Set();

/** A page cannot give a WebSocket a header, and a key in the URL would reach logs. */
function keyOf(request: IncomingMessage): string | undefined {
  const offered = request.headers['sec-websocket-protocol']?.split(/\s*,\s*/);
  const encoded = offered?.find((name) => name.startsWith(KEY_PROTOCOL_PREFIX))?.slice(KEY_PROTOCOL_PREFIX.length);
  return encoded === undefined ? bearerOf(request) : Buffer.from(encoded, 'base64url').toString();
}

export function screenUpgrade(access: AccessSettings, sessions: ServedSessions): NonNullable<Mount['upgrade']> {
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_MESSAGE_BYTES,
    handleProtocols: (offered) => offered.has(SCREEN_PROTOCOL) && SCREEN_PROTOCOL,
  });
  return (request, socket, head) => {
    const id = PATH.exec(request.url ?? '')?.[1];
    if (id === undefined) return false;
    const denial = checkAccess(access, request, keyOf(request));
    const session = sessions.has(id) ? sessions.get(id) : undefined;
    if (denial || !session) refuseUpgrade(socket, denial ?? { status: 404, message: 'There is no such session.' });
    else if (session.state(screensOf).size >= MAX_SCREENS)
      refuseUpgrade(socket, { status: 429, message: `A session has ${MAX_SCREENS} screens at most.` });
    else sockets.handleUpgrade(request, socket, head, (client) => serveScreen(client, session));
    return true;
  };
}

function parse(text: string): z.output<typeof ViewerMessage> {
  try {
    return ViewerMessage.parse(JSON.parse(text));
  } catch (error) {
    // JSON's own message quotes the text, which may hold a password.
    const why = error instanceof z.ZodError ? z.prettifyError(error) : 'It is not JSON.';
    throw new TabwrightError('BAD_INPUT', `The message is not valid. ${why}`);
  }
}

function serveScreen(client: WebSocket, session: Session): void {
  let isReady = true;
  let unsent: Picture | undefined;
  let dialog: Dialog | undefined;
  const send = (message: ScreenMessage): void => {
    if (client.bufferedAmount > UNREAD_BYTES) client.terminate();
    else client.send(JSON.stringify(message));
  };
  const fail = (message: string): void => send({ type: 'error', message });
  const flush = (): void => {
    if (!isReady || !unsent) return;
    const { jpeg, ...facts } = unsent;
    [isReady, unsent] = [false, undefined];
    send({ type: 'frame', ...facts });
    client.send(jpeg);
  };
  const show = (picture: Picture | undefined): void => {
    unsent = picture;
    if (picture) flush();
    else send({ type: 'blank' });
  };
  const tellOfDialog = (): void => {
    if (dialog === shownTab(session)?.dialog) return;
    dialog = shownTab(session)?.dialog;
    send({ type: 'dialog', dialog: dialog ? { ...session.redactor.data(dialog), type: dialog.type } : null });
  };
  const listener: ChooserListener = {
    onChooser: (chooser) => send({ type: 'chooser', chooser: chooser ?? null }),
    onCopied: (text) =>
      text.length > MAX_COPIED_CHARS
        ? fail(`Nothing was copied: the viewer passes on ${MAX_COPIED_CHARS} characters at most.`)
        : send({ type: 'copied', text }),
  };
  const inputs = session.state(personInputOf);
  const receive = async (text: string): Promise<void> => {
    const message = parse(text);
    if (message.type === 'ack') {
      isReady = true;
      return flush();
    }
    const { token, ...input } = message;
    requireToken(session, token);
    inputs.attach(listener);
    if (input.type !== 'hold') await inputs.use(input);
  };
  const end = (): void => client.close(1000, 'Session closed');

  const screens = session.state(screensOf).add(client);
  const stops = [
    session.control.attend(),
    session.changes.watch(tellOfDialog),
    session.state(screencastOf).watch({ show, fail }),
  ];
  tellOfDialog();
  session.closed.addEventListener('abort', end);
  client.on('message', (data) => receive(String(data)).catch((error) => fail(messageOf(error))));
  client.on('error', () => client.terminate());
  client.once('close', () => {
    screens.delete(client);
    inputs.detach(listener);
    session.closed.removeEventListener('abort', end);
    for (const stop of stops) stop();
  });
}
