/** Tells Node what a page does that a capsule treats apart, or cannot repeat. */
import type { Notice } from '../../protocol/capsule/clockwork.js';
import { listen, onConstruct, wrapMethod } from '../settle/patch.js';

const UNSUPPORTED = {
  Worker: 'a worker, which keeps real time and randomness',
  SharedWorker: 'a shared worker, which keeps real time and randomness',
  RTCPeerConnection: 'WebRTC, which is not recorded',
  WebTransport: 'WebTransport, which is not recorded',
  WebSocketStream: 'a WebSocketStream, which is not recorded',
};

export function watchLimits(tell: (notice: Notice) => void): void {
  for (const [name, what] of Object.entries(UNSUPPORTED)) onConstruct(name, () => tell({ kind: 'unsupported', what }));
  listen(window, 'playing', () => tell({ kind: 'unsupported', what: 'audio or video, which plays in real time' }));
  if ('ServiceWorkerContainer' in globalThis) {
    wrapMethod(ServiceWorkerContainer.prototype, 'register', () => {
      tell({ kind: 'unsupported', what: 'a service worker, which was not let register' });
      return Promise.reject(new DOMException('Service workers are off in a capsule.', 'SecurityError'));
    });
  }

  if (window === top && origin.startsWith('http'))
    tell({ kind: 'arrival', origin, hasStorage: localStorage.length + sessionStorage.length > 0 });

  wrapMethod(window, 'close', (call) => {
    call();
    if (closed) tell({ kind: 'closing' });
  });

  const synchronous = new WeakMap<object, string | undefined>();
  wrapMethod<object>(XMLHttpRequest.prototype, 'open', (call, args, request) => {
    const isSynchronous = args.length > 2 && !args[2];
    synchronous.set(request, isSynchronous ? URL.parse(String(args[1]), document.baseURI)?.href : undefined);
    return call();
  });
  wrapMethod<object>(XMLHttpRequest.prototype, 'send', (call, _, request) => {
    const url = synchronous.get(request);
    if (url) tell({ kind: 'direct', url: url.replace(/#.*/, '') });
    return call();
  });

  let isCookieRead = false;
  const readCookie = (call: () => unknown): unknown => {
    if (!isCookieRead) tell({ kind: 'cookie-read' });
    isCookieRead = true;
    return call();
  };
  wrapMethod(Document.prototype, 'cookie', readCookie, 'get');
  if (isSecureContext)
    for (const name of ['get', 'getAll'] as const) wrapMethod(CookieStore.prototype, name, readCookie);
}
