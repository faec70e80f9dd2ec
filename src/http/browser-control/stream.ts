import type { WebSocket } from 'ws';
import type { SessionEntry } from '../../browser/session-registry.js';
import type { JournalEntry } from '../../protocol/journal.js';
import { controlState } from './sessions.js';

const UNREAD_BYTES = 4 * 1024 * 1024;

function eventOf(entry: JournalEntry, { session }: SessionEntry): object | undefined {
  switch (entry.kind) {
    case 'console':
      return { type: 'console', level: entry.level === 'warning' ? 'warn' : entry.level, text: entry.text };
    case 'exception':
      return { type: 'error', message: entry.message, stack: entry.stack };
    case 'response':
      return {
        type: 'network',
        method: entry.method,
        url: entry.url,
        status: entry.status ?? 0,
        failure: entry.failure,
      };
    case 'navigation':
      return entry.tab === session.active?.id ? { type: 'navigation', url: entry.url } : undefined;
    default:
      return undefined;
  }
}

function isPing(message: string): boolean {
  try {
    return JSON.parse(message)?.action === 'ping';
  } catch {
    // What is not JSON is ignored, like any other message that is no ping.
    return false;
  }
}

/** Sends a session's journal to one client, from now until either ends. */
export function stream(client: WebSocket, control: SessionEntry): void {
  const sessionId = control.session.id;
  const send = (event: object, timestamp = Date.now()): void => {
    if (client.bufferedAmount > UNREAD_BYTES) client.close(1013, 'Too many unread events');
    else client.send(JSON.stringify({ ...event, timestamp }));
  };
  const announce = (event: string, at?: number): void => send({ type: 'session-event', event, sessionId }, at);
  let toldOfCrash = false;
  const tellOfCrash = (): void => {
    const { crashed } = control.session.state(controlState);
    if (crashed && !toldOfCrash) announce('crashed');
    toldOfCrash = crashed;
  };

  send({ type: 'connected', sessionId, message: 'Connected to the event stream' });
  // No client can connect before the session exists, so each is told on arrival.
  announce('created', control.createdAt);
  tellOfCrash();
  const unsubscribe = control.session.journal.subscribe((entry) => {
    const event = eventOf(entry, control);
    if (event) send(event, entry.at);
    tellOfCrash();
    if (entry.kind !== 'session' || entry.change !== 'closed') return;
    announce('cleaned');
    client.close(1000, 'Session closed');
  });
  client.on('close', unsubscribe);
  client.on('message', (message) => isPing(String(message)) && send({ type: 'pong' }));
}
