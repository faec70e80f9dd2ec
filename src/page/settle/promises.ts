/** Follows what the browser does off the page's thread, and answers by a promise or a callback. */
import type { Causes, Work } from './causes.js';
import { wrapMethod } from './patch.js';

const { apply } = Reflect;
const { then } = Promise.prototype;
const NativePromise = Promise;

/** Some of these wait for a person or another tab, and so may never answer. */
const PATIENCE_MS = 1000;
const BODY_READS = 'json text blob arrayBuffer formData bytes';

/** Each interface's methods. A name without a prototype is a namespace. */
const ANSWER_LATER: Record<string, string> = {
  window: 'createImageBitmap',
  BaseAudioContext: 'decodeAudioData',
  Blob: BODY_READS,
  Cache: 'add addAll match matchAll put keys delete',
  CacheStorage: 'open has keys match delete',
  Clipboard: 'read readText write writeText',
  CookieStore: 'get getAll set delete',
  CredentialsContainer: 'get create store',
  DataTransferItem: 'getAsString',
  Document: 'startViewTransition',
  FileSystemDirectoryHandle: 'getFileHandle getDirectoryHandle removeEntry',
  FileSystemFileHandle: 'getFile createWritable',
  FileSystemWritableFileStream: 'write truncate',
  FontFace: 'load',
  Geolocation: 'getCurrentPosition',
  HTMLCanvasElement: 'toBlob',
  HTMLImageElement: 'decode',
  IDBFactory: 'databases',
  LockManager: 'request query',
  MediaDevices: 'enumerateDevices getUserMedia',
  NavigatorUAData: 'getHighEntropyValues',
  OfflineAudioContext: 'startRendering',
  OffscreenCanvas: 'convertToBlob',
  Permissions: 'query',
  Request: BODY_READS,
  ServiceWorkerContainer: 'getRegistration getRegistrations',
  StorageManager: 'estimate getDirectory persist persisted',
  SubtleCrypto:
    'digest encrypt decrypt sign verify deriveBits deriveKey generateKey importKey exportKey wrapKey unwrapKey',
  WebAssembly: 'compile compileStreaming instantiate instantiateStreaming',
  WritableStream: 'close',
  WritableStreamDefaultWriter: 'write close',
};

/** Returns a promise that ends the work, and then does as the given one did. */
export function finishWith<Value>(
  causes: Causes,
  promise: unknown,
  work: Work,
  seen?: (value: Value) => void,
): unknown {
  return apply(then, promise, [
    (value: Value) => {
      causes.finish(work);
      seen?.(value);
      return value;
    },
    (error: unknown) => {
      causes.finish(work);
      throw error;
    },
  ]);
}

export function followPromises(causes: Causes): void {
  /** The work ends at the first answer: a lock's promise stays open for as long as the lock is held. */
  const follow = (work: Work, call: () => unknown, args: unknown[]): unknown => {
    let hasCallback = false;
    for (let index = 0; index < args.length; index++) {
      const callback = args[index];
      if (typeof callback !== 'function') continue;
      hasCallback = true;
      args[index] = function (this: unknown, ...given: unknown[]): unknown {
        causes.finish(work);
        return apply(callback, this, given);
      };
    }
    try {
      const result = call();
      if (result instanceof NativePromise) return finishWith(causes, result, work);
      if (!hasCallback) causes.cancel(work);
      return result;
    } catch (error) {
      causes.cancel(work);
      throw error;
    }
  };

  for (const [name, methods] of Object.entries(ANSWER_LATER)) {
    // Many exist only in a secure context.
    const owner = Reflect.get(globalThis, name);
    for (const method of owner ? methods.split(' ') : []) {
      const rough = `${name}.${method}`;
      wrapMethod(owner.prototype ?? owner, method, (call, args) =>
        follow(causes.start({ exact: rough, rough, type: 'part', patience: PATIENCE_MS }), call, args),
      );
    }
  }
  wrapMethod(Scheduler.prototype, 'postTask', (call, args) => {
    const delay = Number((args[1] as SchedulerPostTaskOptions | undefined)?.delay) || 0;
    const kind = { exact: args[0], rough: `postTask ${delay}`, delay };
    return follow(causes.start(delay ? kind : { ...kind, type: 'task' }), call, args);
  });
  wrapMethod(Scheduler.prototype, 'yield', (call) =>
    finishWith(causes, call(), causes.start({ exact: 'yield', rough: 'yield', type: 'task' })),
  );
}
