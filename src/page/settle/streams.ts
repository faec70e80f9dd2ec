/** Follows the body of a response, whether it is read whole or as it comes. */
import type { Causes, WorkKind } from './causes.js';
import { wrapMethod } from './patch.js';
import { finishWith } from './promises.js';

/** How long a pause in a streamed answer is waited out. A stream that is no response may have nothing to say. */
const PAUSE_MS = { response: 1000, other: 100 };

/** What a page opens as it starts is most often a subscription, so that is followed only as long as a loop is. */
export function nextPart(causes: Causes, source: object, request: string): WorkKind {
  const label = `${request} (streaming)`;
  const kind = { exact: source, rough: label, label };
  return causes.isStartingUp
    ? { ...kind, patience: PAUSE_MS.other * 3 }
    : { ...kind, patience: PAUSE_MS.response, type: 'part' };
}

/** @param requests the request that each response answers. Its streams and their readers are added. */
export function followBodies(causes: Causes, requests: WeakMap<object, string>): void {
  for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'formData', 'bytes']) {
    wrapMethod<object>(Response.prototype, name, (call, _, response) => {
      const label = requests.get(response) ?? '';
      return finishWith(causes, call(), causes.start({ exact: response, rough: `body ${label}`, label }));
    });
  }

  const inherit = (call: () => unknown, _: unknown[], source: object): unknown => {
    const result = call() as object | null;
    const request = requests.get(source);
    if (result && request) requests.set(result, request);
    return result;
  };
  wrapMethod(Response.prototype, 'body', inherit, 'get');
  wrapMethod(Response.prototype, 'clone', inherit);
  const iterators = Object.getPrototypeOf(new ReadableStream().values());
  for (const name of ['getReader', 'pipeThrough', 'values', Symbol.asyncIterator])
    wrapMethod(ReadableStream.prototype, name, inherit);
  wrapMethod<object>(ReadableStream.prototype, 'tee', (call, _, source) => {
    const branches = call() as [object, object];
    const request = requests.get(source);
    if (request) requests.set(branches[0], request).set(branches[1], request);
    return branches;
  });

  const read = (call: () => unknown, _: unknown[], reader: object): unknown => {
    const request = requests.get(reader);
    const kind = request
      ? nextPart(causes, reader, request)
      : { exact: reader, rough: 'stream', patience: PAUSE_MS.other };
    return finishWith(causes, call(), causes.start(kind));
  };
  wrapMethod(ReadableStreamDefaultReader.prototype, 'read', read);
  wrapMethod(ReadableStreamBYOBReader.prototype, 'read', read);
  wrapMethod(iterators, 'next', read);
  wrapMethod(ReadableStream.prototype, 'pipeTo', read);
}
