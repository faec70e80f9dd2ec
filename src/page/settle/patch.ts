/** Wraps built-ins in proxies, which keep their name, length and native look. */

const NativeProxy = Proxy;
const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
const { addEventListener } = EventTarget.prototype;

type Method = (...args: unknown[]) => unknown;

export function wrapMethod<Self>(
  owner: object,
  name: string | symbol,
  around: (call: () => unknown, args: unknown[], self: Self) => unknown,
  slot: 'value' | 'get' | 'set' = 'value',
): void {
  const descriptor = getOwnPropertyDescriptor(owner, name);
  const original = descriptor?.[slot] as Method | undefined;
  if (typeof original !== 'function') return;
  const wrapped = new NativeProxy(original, {
    apply: (target, self, args) => around(() => apply(target, self, args), args, self),
  });
  defineProperty(owner, name, { ...descriptor, [slot]: wrapped });
}

/** Sees each new instance before the page does, so that our listeners run ahead of the page's. */
export function onConstruct<Instance>(name: string, seen: (instance: Instance) => void): void {
  const descriptor = getOwnPropertyDescriptor(globalThis, name);
  const original = descriptor?.value as (new () => object) | undefined;
  if (!original) return;
  const wrapped = new NativeProxy(original, {
    construct(target, args, newTarget) {
      const instance = construct(target, args, newTarget);
      seen(instance);
      return instance;
    },
  });
  original.prototype.constructor = wrapped;
  defineProperty(globalThis, name, { ...descriptor, value: wrapped });
}

export function listen(target: EventTarget, types: string, listener: (event: Event) => void): void {
  const names = types.split(' ');
  for (let index = 0; index < names.length; index++) {
    apply(addEventListener, target, [names[index], listener, { capture: true, passive: true }]);
  }
}
