import type { PopupState } from '../protocol/extension.js';
import {
  CLOSE_CODES,
  HEARTBEAT_MS,
  RELAY_PROTOCOL,
  type RelayFrame,
  TOKEN_PROTOCOL_PREFIX,
} from '../protocol/relay.js';
import { Pairing, type RelayStanding } from './pairing.js';
import type { Settings } from './settings.js';

export interface LinkListener {
  onFrame(frame: RelayFrame): void;
  onDrop(): void;
  onChange(): void;
}

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = { local: 1500, remote: 15_000 };
const PROBE_MS = 5000;

/** Keeps one socket open to the relay, through restarts, sleep and changes of settings. */
export class Link {
  state: PopupState['connection'] = 'connecting';
  readonly pairing: Pairing;
  #socket: WebSocket | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #attempt = 0;
  #failures = 0;
  #heardAt = 0;
  #sentToken: string | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly listener: LinkListener,
  ) {
    this.pairing = new Pairing(settings);
    setInterval(() => this.#beat(), HEARTBEAT_MS);
  }

  send(frame: RelayFrame): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(frame));
  }

  /** Drops the present socket, if any, and connects with the settings as they are now. */
  async connect(): Promise<void> {
    const attempt = ++this.#attempt;
    // Someone who is signed out stays so until a token turns up, and a question stays until it is answered.
    this.#drop(this.state === 'no-token' || this.state === 'unpaired' ? this.state : 'connecting');
    const url = new URL(this.settings.relayUrl);
    const token = await this.#token();
    if (attempt !== this.#attempt) return;
    this.#sentToken = token;
    if (token === undefined) return this.#retry('no-token');
    if (this.state === 'no-token') this.#show('connecting');
    const origin = url.origin.replace(/^ws/, 'http');
    const standing = await (this.settings.remote ? probe(origin) : this.pairing.check(origin));
    if (attempt !== this.#attempt) return;
    if (standing !== 'trusted') return this.#retry(standing === 'absent' ? 'connecting' : 'unpaired');
    this.#show('connecting');
    const { userId } = this.settings.cloud;
    url.searchParams.set('profileId', this.settings.values.profileId);
    if (userId) url.searchParams.set('userId', userId);
    const socket = new WebSocket(url, [RELAY_PROTOCOL, ...(token ? [TOKEN_PROTOCOL_PREFIX + base64url(token)] : [])]);
    this.#socket = socket;
    this.#heardAt = Date.now();
    socket.onopen = () => {
      this.#failures = 0;
      this.#show('connected');
    };
    socket.onmessage = ({ data }) => this.#hear(data);
    // Coming back after being replaced would only have two copies of one profile push each other out.
    socket.onclose = ({ code }) => (code === CLOSE_CODES.replaced ? this.#drop('replaced') : this.#retry('connecting'));
  }

  async tokenMayHaveChanged(): Promise<void> {
    if ((await this.#token()) !== this.#sentToken) await this.connect();
  }

  /** The token to send: '' for none, and undefined if the cookie that should hold it is missing. */
  async #token(): Promise<string | undefined> {
    const { token, tokenCookieUrl: url, tokenCookieName: name } = this.settings.cloud;
    if (token || !url || !name) return token;
    return (await chrome.cookies.get({ url, name }))?.value;
  }

  #hear(data: string): void {
    this.#heardAt = Date.now();
    const frame: RelayFrame = JSON.parse(data);
    if (frame.type === 'ping') this.send({ type: 'pong' });
    else this.listener.onFrame(frame);
  }

  /** After sleep a socket can look open although its other end has long gone. */
  #beat(): void {
    if (this.#socket && Date.now() - this.#heardAt > HEARTBEAT_MS * 2.5) void this.connect();
    else this.send({ type: 'ping' });
    // Any call of an extension API keeps the worker alive while there is no socket to do so.
    void chrome.runtime.getPlatformInfo();
  }

  #retry(state: PopupState['connection']): void {
    this.#drop(state);
    const longest = LAST_RETRY_MS[this.settings.remote ? 'remote' : 'local'];
    // Jitter keeps a restarted relay's users from all arriving at once.
    const ms = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, longest) * (0.5 + Math.random() / 2);
    this.#timer = setTimeout(() => this.connect(), ms);
  }

  #drop(state: PopupState['connection']): void {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = undefined;
    if (socket) {
      Object.assign(socket, { onopen: null, onmessage: null, onclose: null }).close();
      this.listener.onDrop();
    }
    this.#show(state);
  }

  #show(state: PopupState['connection']): void {
    if (state === this.state) return;
    this.state = state;
    this.listener.onChange();
  }
}

/** Chrome delays each WebSocket by more the more have failed, so a plain request finds out first. */
function probe(origin: string): Promise<RelayStanding> {
  const url = `${origin}/status`;
  return fetch(url, { mode: 'no-cors', credentials: 'omit', signal: AbortSignal.timeout(PROBE_MS) }).then(
    () => 'trusted',
    () => 'absent',
  );
}

function base64url(text: string): string {
  return btoa(String.fromCharCode(...new TextEncoder().encode(text)))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
}
