/** Turns places in the code that a tab runs into places in the files that people wrote. */

import { SerialQueue } from '../../async/queue.js';
import type { ScriptRun } from '../../protocol/debug.js';
import { framesIn, type StackFrame } from '../../protocol/stack.js';
import { printable, shorten } from '../../protocol/text.js';
import type { CdpSession } from '../cdp.js';
import type { Session } from '../session.js';
import type { Tab } from '../tab.js';
import { listScripts, loadFile, type Script, sourceOf } from './scripts.js';
import type { Mapper } from './source-map.js';

export interface Place {
  /** The function's name, if it has one. */
  name: string;
  /** Such as `src/cart.ts:5`. It ends in "as served" if there may be a source map that was not read. */
  at: string;
  /** False for a library, a bundler's runtime or a dev server's client. */
  isOwn: boolean;
  isMapped?: true;
}

const LIBRARY =
  /(^|\/)(node_modules|\.vite\/deps|@vite|@react-refresh|webpack\/(runtime|bootstrap))\b|^chrome-extension:/;
const MAP_COMMENT = /^\/[/*][#@] sourceMappingURL=(\S+?)(?:\s*\*\/)?\s*$/gm;
/** Maps are large, so they are let go soon. */
const KEPT_MS = 20_000;

const sourcesByTab = (): WeakMap<Tab, Sources> => new WeakMap();

/** What is known of a tab's code, until it loads more: a hot update keeps a script's address and changes its lines. */
export function sourcesOf(session: Session, tab: Tab): Sources {
  const known = session.state(sourcesByTab);
  const version = `${tab.document} ${tab.network.scriptAt}`;
  const current = known.get(tab);
  if (current?.version === version) return current;
  const sources = new Sources(session, tab, version);
  known.set(tab, sources);
  forgetLater(known, new WeakRef(tab));
  return sources;
}

function forgetLater(known: WeakMap<Tab, Sources>, held: WeakRef<Tab>): void {
  const forget = (): void => {
    const tab = held.deref();
    if (tab) known.delete(tab);
  };
  setTimeout(forget, KEPT_MS).unref();
}

/** A file's name as its project has it: without the page's origin, a bundler's scheme or a query. */
function fileName(url: string, origin: string): string {
  const local = url.startsWith(`${origin}/`) ? url.slice(origin.length + 1) || '/' : url;
  const path = local.replace(/^webpack[\w-]*:\/\/[^/]*\/(\([^)]*\)\/)?(\.\/)?|^@fs|^file:\/\/|[?#].*/g, '');
  return shorten(printable(path.replace(/%20/g, ' ')), 160);
}

export function servedPlace({ name, url, line }: StackFrame, origin: string, mayHaveMap = true): Place {
  const at = `${fileName(url, origin)}:${line}${mayHaveMap ? ' as served' : ''}`;
  return { name: shorten(printable(name), 80), at, isOwn: !LIBRARY.test(url) };
}

export class Sources {
  #scripts: Promise<Script[] | undefined> | undefined;
  readonly #reads = new SerialQueue();
  readonly #maps = new Map<string, Promise<Mapper | undefined>>();
  readonly #files = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly session: Session,
    private readonly tab: Tab,
    readonly version: string,
    private readonly load = (url: string): Promise<string | undefined> => loadFile(session, tab, url),
  ) {}

  /** The first frame that is the app's own. */
  async ownPlace(stack: string): Promise<Place | undefined> {
    for (const frame of framesIn(stack)) {
      const place = await this.place(frame);
      if (place.isOwn) return place;
    }
    return undefined;
  }

  async place(frame: StackFrame, known?: Script): Promise<Place> {
    const { url, line, column } = frame;
    if (LIBRARY.test(url)) return servedPlace(frame, this.#origin);
    // The scripts inside a page share its address.
    const holds = (each: Script): boolean => each.url === url && each.startLine < line && line <= each.endLine + 1;
    const script = known ?? (await this.#list())?.findLast(holds);
    if (!script) return this.#placeByFile(frame);
    if (!script.sourceMapURL) return servedPlace(frame, this.#origin, script.hasSourceURL && /^webpack/.test(url));
    const inScript = {
      line: line - script.startLine,
      column: line === script.startLine + 1 ? column - script.startColumn : column,
    };
    const loaded = this.tab.network.scriptUrls.has(url) ? script : undefined;
    const place = await this.mapped({ ...frame, ...inScript }, script.sourceMapURL, loaded);
    return place ?? servedPlace(frame, this.#origin);
  }

  /** Undefined if the map cannot be read, is of a later build, or has nothing for that line. */
  async mapped(frame: StackFrame, mapUrl: string, loaded?: Script): Promise<Place | undefined> {
    const address = mapUrl.startsWith('data:') ? mapUrl : URL.parse(mapUrl, frame.url)?.href;
    if (!address) return undefined;
    const mapper = this.#maps.get(address) ?? this.#readMap(address, frame.url, loaded);
    this.#maps.set(address, mapper);
    const found = (await mapper)?.(frame.line, frame.column);
    if (!found) return undefined;
    const at = `${await this.projectPath(fileName(found.source, this.#origin))}:${found.line}`;
    return { ...servedPlace(frame, ''), at, isMapped: true, isOwn: !found.isIgnored && !LIBRARY.test(found.source) };
  }

  /** Undefined for a function of a script that has no address, as the tracker's have none. */
  async placeOfFunction(
    cdp: CdpSession,
    name: string,
    at: { scriptId: string; lineNumber: number; columnNumber?: number },
  ): Promise<Place | undefined> {
    const script = (await this.#list())?.find((each) => each.cdp === cdp && each.scriptId === at.scriptId);
    const position = { line: at.lineNumber + 1, column: (at.columnNumber ?? 0) + 1 };
    return script && this.place({ name, url: script.url, ...position }, script);
  }

  async placeOfRun({ name, url, position }: ScriptRun): Promise<Place | undefined> {
    if (!url) return undefined;
    const whole = { ...servedPlace({ name, url, line: 0, column: 0 }, ''), at: fileName(url, this.#origin) };
    if (!whole.isOwn || position < 0) return whole;
    const scripts = ((await this.#list()) ?? []).filter((each) => each.url === url && (each.length ?? 0) > position);
    const texts = await Promise.all(
      scripts.map(async (script) => ({ script, text: (await this.#sourceOf(script)) ?? '' })),
    );
    // A function's position is that of its parameters, which tells the scripts of one page apart.
    const starts = texts.filter(({ text }) => /^(\(|async\b|[\w$]+\s*=>)/.test(text.slice(position, position + 80)));
    const [only, other] = texts.length > 1 ? starts : texts;
    if (!only?.text || other) return whole;
    const lines = only.text.slice(0, position).split('\n');
    const column = (lines.at(-1)?.length ?? 0) + 1 + (lines.length === 1 ? only.script.startColumn : 0);
    return this.place({ name, url, line: only.script.startLine + lines.length, column }, only.script);
  }

  /** The address at which a dev server gave the page a file of its disk. */
  async moduleUrl(diskPath: string): Promise<URL | undefined> {
    const urls = ((await this.#list()) ?? []).flatMap(({ url }) => URL.parse(url) ?? []);
    const ending = urls.filter(({ pathname }) => pathname.length > 1 && encodeURI(diskPath).endsWith(pathname));
    return ending.sort((a, b) => b.pathname.length - a.pathname.length)[0];
  }

  /** Shortens a path of the dev server's disk to the one within the project, where that can be told. */
  async projectPath(path: string): Promise<string> {
    const url = /^(\/|[a-z]:)/i.test(path) ? await this.moduleUrl(path) : undefined;
    return fileName(url?.href ?? path, url?.origin ?? this.#origin);
  }

  file(url: string): Promise<string | undefined> {
    const text = this.#files.get(url) ?? this.load(url);
    this.#files.set(url, text);
    return text;
  }

  get #origin(): string {
    return this.tab.frames.main.origin;
  }

  /** One at a time, since each read turns the debugger off as it ends. */
  #sourceOf(script: Script): Promise<string | undefined> {
    return this.#reads.run(() => sourceOf(script));
  }

  #list(): Promise<Script[] | undefined> {
    this.#scripts ??= listScripts(this.session, this.tab);
    return this.#scripts;
  }

  /** For a worker's script, one that has ended, and any in a person's browser. A page is never asked for again. */
  async #placeByFile(frame: StackFrame): Promise<Place> {
    const isScript = this.tab.network.scriptUrls.has(frame.url);
    const text = isScript ? await this.file(frame.url) : undefined;
    const mapUrl = text && [...text.matchAll(MAP_COMMENT)].at(-1)?.[1];
    const place = mapUrl ? await this.mapped(frame, mapUrl) : undefined;
    return place ?? servedPlace(frame, this.#origin, text === undefined || Boolean(mapUrl));
  }

  /** A rebuild replaces a linked map, while the page goes on running the old code. */
  async #isRebuilt(url: string, loaded: Script): Promise<boolean> {
    const texts = await Promise.all([this.#sourceOf(loaded), loadFile(this.session, this.tab, url)]);
    // The page may have read the file in another encoding.
    const [old, now] = texts.map((text) => text?.replace(/[^\n -~]/g, ''));
    return old !== undefined && now !== undefined && old !== now;
  }

  async #readMap(address: string, scriptUrl: string, loaded: Script | undefined): Promise<Mapper | undefined> {
    const isInline = address.startsWith('data:');
    const text = await (isInline ? loadFile(this.session, this.tab, address) : this.load(address));
    if (!text || (loaded && !isInline && (await this.#isRebuilt(scriptUrl, loaded)))) return undefined;
    const { readMap } = await import('./source-map.js');
    return readMap(text, isInline ? scriptUrl : address);
  }
}
