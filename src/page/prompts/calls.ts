/** Runs in the page's own world, and asks the agent before each call that would open one of the browser's prompts. */
import { TRACKER_EVENTS } from '../../protocol/tracker.js';
import { wrapMethod } from '../settle/patch.js';

interface Call {
  owner: string;
  method: string;
  about: string;
  /** The name of the error that a page gets when a person cancels. */
  error: string;
  prompts?(options: { publicKey?: unknown; mediation?: string } | undefined): boolean;
}

const wantsPasskey: Call['prompts'] = (options) => Boolean(options?.publicKey) && options?.mediation !== 'conditional';

const CALLS: Call[] = [
  {
    owner: 'CredentialsContainer',
    method: 'get',
    about: 'use a passkey',
    error: 'NotAllowedError',
    prompts: wantsPasskey,
  },
  {
    owner: 'CredentialsContainer',
    method: 'create',
    about: 'make a passkey',
    error: 'NotAllowedError',
    prompts: wantsPasskey,
  },
  { owner: 'MediaDevices', method: 'getDisplayMedia', about: 'share the screen', error: 'NotAllowedError' },
  { owner: 'Navigator', method: 'share', about: 'share with an app', error: 'AbortError' },
  { owner: 'PaymentRequest', method: 'show', about: 'pay', error: 'AbortError' },
  { owner: 'EyeDropper', method: 'open', about: 'pick a colour from the screen', error: 'AbortError' },
  { owner: 'USB', method: 'requestDevice', about: 'choose a USB device', error: 'NotFoundError' },
  { owner: 'Bluetooth', method: 'requestDevice', about: 'choose a Bluetooth device', error: 'NotFoundError' },
  { owner: 'Serial', method: 'requestPort', about: 'choose a serial port', error: 'NotFoundError' },
];

const NativeCustomEvent = CustomEvent;
const NativeException = DOMException;
const NativePromise = Promise;
const dispatch = performance.dispatchEvent.bind(performance);

function isDismissed(about: string): boolean {
  return !dispatch(new NativeCustomEvent(TRACKER_EVENTS.prompt, { detail: about, cancelable: true }));
}

function prototypeOf(owner: string): object {
  return Reflect.get(globalThis, owner)?.prototype ?? {};
}

export function followPrompts(): void {
  for (const { owner, method, about, error, prompts = () => true } of CALLS) {
    wrapMethod(prototypeOf(owner), method, (call, args) => {
      if (!prompts(args[0] as never) || !isDismissed(about)) return call();
      return NativePromise.reject(new NativeException('The prompt was dismissed.', error));
    });
  }
  wrapMethod(prototypeOf('HID'), 'requestDevice', (call) =>
    isDismissed('choose an input device') ? NativePromise.resolve([]) : call(),
  );
  const notifications = Reflect.get(globalThis, 'Notification') ?? {};
  wrapMethod(notifications, 'requestPermission', (call, [callback]) => {
    if (notifications.permission !== 'default' || !isDismissed('allow notifications')) return call();
    const answer = NativePromise.resolve('default');
    if (typeof callback === 'function') void answer.then((state) => callback(state));
    return answer;
  });
  wrapMethod(window, 'print', (call) => {
    isDismissed('print');
    return call();
  });
}
