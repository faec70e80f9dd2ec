import type { Write } from '../../protocol/tracker.js';
import { drainIfFailed } from '../debug/failed-bodies.js';
import type { Causes, Work } from './causes.js';
import { listen, onConstruct, wrapMethod } from './patch.js';
import { finishWith } from './promises.js';
import { followBodies } from './streams.js';

const { parse: parseUrl } = URL;
const NativeRequest = Request;
const NativeUrl = URL;
const wallTime = Date.now;
const WRITES_KEPT = 50;
const COMPARED_BODY_CHARS = 2000;

interface Address {
  method: string;
  /** Without the query. */
  url: string;
  query: string;
  /** As a reply names it. */
  label: string;
}

export function addressOf(verb: unknown, given: unknown): Address {
  const url = typeof given === 'string' || given instanceof NativeUrl ? parseUrl(given, document.baseURI) : null;
  const method = typeof verb === 'string' ? verb.toUpperCase() : 'GET';
  const { origin = '', pathname = '', search = '', protocol = '' } = url ?? {};
  const place = protocol === 'data:' || protocol === 'blob:' ? protocol : origin + pathname;
  return { method, url: place, query: search, label: `${method} ${origin === location.origin ? pathname : place}` };
}

/** Returns the latest requests that were not GETs. The list is kept up to date. */
export function followRequests(causes: Causes): Write[] {
  const writes: Write[] = [];
  const begin = ({ method, url, query, label }: Address, body: unknown): Work => {
    const exact = label + query + (typeof body === 'string' ? body.slice(0, COMPARED_BODY_CHARS) : '');
    const work = causes.start({ exact, rough: label, label, type: 'request' });
    if (method !== 'GET' && writes.push({ method, url, at: wallTime(), isCaused: work.isCaused }) > WRITES_KEPT)
      writes.shift();
    return work;
  };

  const requests = new WeakMap<object, string>();
  followBodies(causes, requests);
  wrapMethod(globalThis, 'fetch', (call, args) => {
    const init = args[1] as RequestInit | undefined;
    const request = args[0] instanceof NativeRequest ? args[0] : undefined;
    const address = addressOf(init?.method ?? request?.method, request?.url ?? args[0]);
    const work = begin(address, init?.body);
    return finishWith<object>(causes, call(), work, (response) => {
      void drainIfFailed(response);
      requests.set(response, address.label);
    });
  });
  wrapMethod(Navigator.prototype, 'sendBeacon', (call, args) => {
    // The page never hears the answer, so there is nothing to wait for.
    causes.cancel(begin(addressOf('POST', args[0]), undefined));
    return call();
  });

  const opened = new WeakMap<object, Address>();
  const sent = new WeakMap<object, Work>();
  const watch = (reader: EventTarget): void =>
    listen(reader, 'readystatechange progress load error abort timeout loadend', ({ type }) => {
      const work = sent.get(reader);
      if (work && type === 'loadend') causes.finish(work);
      else if (work) causes.enter(work.cause);
    });
  const send = (call: () => unknown, reader: object, work: Work): unknown => {
    const earlier = sent.get(reader);
    if (earlier) causes.cancel(earlier);
    sent.set(reader, work);
    try {
      return call();
    } catch (error) {
      causes.cancel(work);
      throw error;
    }
  };
  onConstruct('XMLHttpRequest', watch);
  onConstruct('FileReader', watch);
  wrapMethod<object>(XMLHttpRequest.prototype, 'open', (call, args, request) => {
    // Opening again ends the earlier request without an event.
    const earlier = sent.get(request);
    if (earlier) causes.cancel(earlier);
    opened.set(request, addressOf(args[0], args[1]));
    return call();
  });
  wrapMethod<object>(XMLHttpRequest.prototype, 'send', (call, args, request) => {
    const address = opened.get(request);
    return address ? send(call, request, begin(address, args[0])) : call();
  });
  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer', 'readAsBinaryString']) {
    wrapMethod<object>(FileReader.prototype, name, (call, _, reader) =>
      send(call, reader, causes.start({ exact: reader, rough: name })),
    );
  }

  const followDatabase = (owner: object, name: string, ends: string): void =>
    wrapMethod(owner, name, (call) => {
      const pending = call() as EventTarget;
      const work = causes.start({ exact: pending, rough: name, patience: 1000 });
      listen(pending, 'success', () => causes.enter(work.cause));
      listen(pending, ends, () => causes.finish(work));
      return pending;
    });
  followDatabase(IDBFactory.prototype, 'open', 'success error blocked');
  followDatabase(IDBFactory.prototype, 'deleteDatabase', 'success error blocked');
  followDatabase(IDBDatabase.prototype, 'transaction', 'complete abort');
  return writes;
}
