/** Reads what the dev builds of React, Vue and Svelte leave on elements. These run in the page, and use nothing from around them. */

declare const CSS: { supports(condition: string): boolean };

interface Named {
  displayName?: string;
  name?: string;
  __name?: string;
  __file?: string;
  render?: Named;
  type?: Named;
}

interface Fiber {
  type?: Named;
  _debugOwner?: Fiber;
  _debugSource?: { fileName: string; lineNumber: number };
  _debugStack?: { stack?: string };
}

interface VueInstance {
  type: Named;
  parent?: VueInstance;
}

interface JQueryHandler {
  origType: string;
  selector?: string;
  handler: unknown;
}

interface Marked {
  [key: string | symbol]: unknown;
  parentNode?: Marked;
  host?: Marked;
  defaultView?: Marked;
  closest?(selector: string): unknown;
  __vueParentComponent?: VueInstance;
  __vue__?: { $options: Named };
  __svelte_meta?: { loc: { file: string; line: number; char?: number } };
}

export interface Component {
  framework: string;
  /** The component that made the element, then those that made that one. */
  names: string[];
  file?: string | undefined;
  line?: number | undefined;
  /** Where the element and each of those components were made, as stacks. */
  stacks?: string[];
}

export function componentOf(this: Marked): Component | undefined {
  for (let node: Marked | undefined = this; node; node = node.parentNode ?? node.host) {
    const key = Object.keys(node).find((name) => name.startsWith('__reactFiber$'));
    const fiber = key ? (node[key] as Fiber) : undefined;
    if (fiber) {
      const chain = [fiber];
      for (let owner = fiber._debugOwner; owner && chain.length < 8; owner = owner._debugOwner) chain.push(owner);
      const types = chain.slice(1).map(({ type }) => type);
      const names = types.map((type) => type?.displayName || type?.name || (type?.render ?? type?.type)?.name || '');
      const source = chain.find((each) => each._debugSource)?._debugSource;
      const stacks = chain.map((each) => String(each._debugStack?.stack ?? '').slice(0, 4000));
      return { framework: 'React', names, file: source?.fileName, line: source?.lineNumber, stacks };
    }
    const types: Named[] = node.__vue__ ? [node.__vue__.$options] : [];
    for (let each = node.__vueParentComponent; each && types.length < 8; each = each.parent) types.push(each.type);
    if (types.length) {
      const names = types.map((type) => type.name ?? type.__name ?? /([^/]+)\.vue$/.exec(type.__file ?? '')?.[1] ?? '');
      return { framework: 'Vue', names, file: types.find(({ __file }) => __file?.includes('/'))?.__file };
    }
    const loc = node.__svelte_meta?.loc;
    if (!loc) continue;
    // Before version 5, which dropped `char`, Svelte counted lines from 0.
    const line = loc.char === undefined ? loc.line : loc.line + 1;
    return { framework: 'Svelte', names: [/([^/]+)\.svelte$/.exec(loc.file)?.[1] ?? ''], file: loc.file, line };
  }
  return undefined;
}

/**
 * The element and all that its events bubble to, by `DEPTH`, and the handlers that a framework calls on their behalf,
 * by `DEPTH TYPE INDEX`.
 */
export function eventPath(this: Marked): Record<string, unknown> {
  const found: Record<string, unknown> = {};
  // jQuery's own selectors, such as `:visible`, are not the browser's, and may match.
  const isFor = ({ selector }: JQueryHandler): boolean =>
    !selector || !CSS.supports(`selector(:not(${selector}))`) || Boolean(this.closest?.(selector));
  const handlersUnder = (node: Marked, key: string | symbol): [string, unknown][] => {
    const mark = String(key);
    if (/^__react(Props|EventHandlers)\$/.test(mark))
      return Object.entries(node[key] ?? {}).filter(([name]) => /^on[A-Z]/.test(name));
    if (mark === '_vei' || mark === 'Symbol(_vei)')
      return Object.entries(node[key] ?? {}).map(([name, given]) => [name, [given?.value].flat()[0]]);
    // Svelte 5 has kept them in two ways.
    if (mark === 'Symbol(events)') return Object.entries(node[key] ?? {});
    if (/^__[a-z]+$/.test(mark) && `on${mark.slice(2)}` in node) return [[mark.slice(2), [node[key]].flat()[0]]];
    if (!/^jQuery\d+$/.test(mark)) return [];
    const lists = Object.values((node[key] as { events?: Record<string, JQueryHandler[]> })?.events ?? {});
    return lists.flat().flatMap((each) => (isFor(each) ? [[each.origType, each.handler]] : []));
  };
  let depth = 0;
  for (let node: Marked | undefined = this; node && depth < 60; depth++) {
    found[depth] = node;
    const holder = node;
    const handlers = Reflect.ownKeys(node).flatMap((key) => handlersUnder(holder, key));
    for (const [index, [name, handler]] of handlers.entries()) {
      const type = name.replace(/^on|(Once|Capture|Passive)+$/g, '').toLowerCase();
      if (typeof handler === 'function') found[`${depth} ${type} ${index}`] = handler;
    }
    node = 'nodeType' in node ? (node.parentNode ?? node.host ?? node.defaultView) : undefined;
  }
  return found;
}
