/** Follows messages: to sockets, workers and other tabs, from event streams, and from a page to itself. */
import type { Cause, Causes, Work } from './causes.js';
import { listen, onConstruct, wrapMethod } from './patch.js';
import { addressOf } from './requests.js';
import { nextPart } from './streams.js';

/** A message may get no answer at all, so it earns only a short wait. */
const ANSWER_MS = 300;
/** A worker is given work because that work is slow. */
const WORKER_ANSWER_MS = 1500;
/** How soon a second piece of an answer must follow the first. Later ones get `ANSWER_MS`. */
const SECOND_PIECE_MS = 60;
const NativeEventSource = EventSource;

interface Exchange {
  work: Work;
  /** How many messages have come in answer. */
  pieces: number;
}

export function followMessages(causes: Causes): void {
  const ask = followExchanges(causes);
  followEventSources(causes);
  followOwnChannels(causes, ask);
}

/** Returns what to call when a message is sent on a channel. */
function followExchanges(causes: Causes): (channel: EventTarget, patience: number, label?: string) => void {
  const exchanges = new WeakMap<object, Exchange>();
  /** Channels that have spoken unasked, whose next message is no sign of a longer answer. */
  const talkative = new WeakSet<object>();
  /** Workers that left an action's message unanswered, and are not waited for as long again. */
  const mute = new WeakSet<object>();
  const heard = new WeakSet<object>();

  const receive = ({ currentTarget, type }: Event): void => {
    const channel = currentTarget as EventTarget;
    const exchange = exchanges.get(channel);
    exchanges.delete(channel);
    if (!exchange || !causes.isLive(exchange.work.cause)) {
      if (type === 'message') talkative.add(channel);
      causes.enter(undefined);
      return;
    }
    causes.finish(exchange.work);
    if (type !== 'message' || causes.isStartingUp) return;
    const pieces = exchange.pieces + 1;
    const kind = { exact: channel, rough: 'message', patience: pieces > 1 ? ANSWER_MS : SECOND_PIECE_MS };
    exchanges.set(channel, { pieces, work: causes.start(talkative.has(channel) ? kind : { ...kind, type: 'part' }) });
  };
  const hear = (channel: EventTarget): void => {
    if (!heard.has(channel)) listen(channel, 'open message error close', receive);
    heard.add(channel);
  };
  const ask = (channel: EventTarget, patience: number, label = ''): void => {
    hear(channel);
    const earlier = exchanges.get(channel);
    if (earlier?.work.label && !causes.isLive(earlier.work.cause)) mute.add(channel);
    const isBrief = mute.has(channel) || causes.isStartingUp;
    const kind = { exact: channel, rough: 'message' };
    const work = causes.start(isBrief ? { ...kind, patience: ANSWER_MS } : { ...kind, patience, label });
    if (!work.cause) return causes.cancel(work);
    exchanges.set(channel, { work, pieces: 0 });
    if (earlier) causes.cancel(earlier.work);
  };

  for (const name of ['WebSocket', 'Worker']) onConstruct<EventTarget>(name, (channel) => ask(channel, ANSWER_MS));
  onConstruct('BroadcastChannel', hear);
  onConstruct<SharedWorker>('SharedWorker', ({ port }) => hear(port));
  const send = (owner: object, name: string, patience: number, label?: string): void =>
    wrapMethod<EventTarget>(owner, name, (call, _, channel) => {
      const result = call();
      ask(channel, patience, label);
      return result;
    });
  send(WebSocket.prototype, 'send', ANSWER_MS);
  send(Worker.prototype, 'postMessage', WORKER_ANSWER_MS, "a worker's answer");
  send(BroadcastChannel.prototype, 'postMessage', SECOND_PIECE_MS);
  return ask;
}

function followEventSources(causes: Causes): void {
  const streams = new WeakMap<object, Work>();
  const expect = (source: EventSource, isNamed: boolean): void => {
    const kind = nextPart(causes, source, addressOf('GET', source.url).label);
    streams.set(source, causes.start(isNamed ? kind : { ...kind, label: '' }));
  };
  const receive = (event: Event): void => {
    const source = event.currentTarget as EventSource;
    const work = streams.get(source);
    streams.delete(source);
    if (work) causes.finish(work);
    else causes.enter(undefined);
    if (event.type !== 'error') expect(source, !causes.isStartingUp || event.type !== 'open');
  };
  onConstruct<EventSource>('EventSource', (source) => {
    listen(source, 'open message error', receive);
    expect(source, !causes.isStartingUp);
  });
  wrapMethod<object>(EventSource.prototype, 'close', (call, _, source) => {
    const work = streams.get(source);
    if (work) causes.cancel(work);
    return call();
  });
  // A server names its own events, so their types are learnt from the page's listeners.
  wrapMethod(EventTarget.prototype, 'addEventListener', (call, args, target) => {
    if (target instanceof NativeEventSource && typeof args[0] === 'string') listen(target, args[0], receive);
    return call();
  });
}

/** Frameworks schedule their rendering by posting to a channel of their own. */
function followOwnChannels(causes: Causes, ask: (channel: EventTarget, patience: number) => void): void {
  const peers = new WeakMap<object, MessagePort>();
  const posted = new WeakMap<object, Cause | undefined>();
  const deliver = ({ target }: Event): void => {
    const port = target as MessagePort;
    // If nothing here posted it, the other end has been handed to a worker or a frame.
    if (posted.has(port)) causes.enter(posted.get(port));
    else causes.enterUnknown();
    posted.delete(port);
  };
  onConstruct<MessageChannel>('MessageChannel', ({ port1, port2 }) => {
    peers.set(port1, port2).set(port2, port1);
    listen(port1, 'message', deliver);
    listen(port2, 'message', deliver);
  });
  wrapMethod<MessagePort>(MessagePort.prototype, 'postMessage', (call, _, port) => {
    const result = call();
    const peer = peers.get(port);
    if (!peer) {
      ask(port, ANSWER_MS);
      return result;
    }
    const work = causes.start({ exact: peer, rough: 'task', type: 'task' });
    posted.set(peer, work.cause ?? posted.get(peer));
    if (work.cause) causes.activity++;
    causes.cancel(work);
    return result;
  });
}
