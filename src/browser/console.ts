import type { Protocol } from 'devtools-protocol';
import type { PageEvent } from '../protocol/journal.js';
import { framesIn, stackText, withoutFrames } from '../protocol/stack.js';
import { shorten } from '../protocol/text.js';
import type { CdpSession } from './cdp.js';
import { callStack, FRAMES_KEPT } from './debug/call-stack.js';
import { expandedText, formatted, hidesValues, textOf } from './debug/console-text.js';

const MESSAGE_CHARS = 2000;
const NESTED_KEPT = 50;
const WITH_STACK = ['error', 'warning', 'trace'];

/** Journals a tab's console messages and uncaught errors. */
export class ConsoleLog {
  /** The arguments of the latest messages whose previews leave values out. The objects stay in the page. */
  readonly #nested = new Map<number, { cdp: CdpSession; args: Protocol.Runtime.RemoteObject[] }>();
  #count = 0;

  constructor(private readonly emit: (event: PageEvent) => void) {}

  watch(cdp: CdpSession): void {
    cdp.on('Runtime.consoleAPICalled', ({ type, args, stackTrace }) => {
      const level = type === 'assert' ? 'error' : type;
      const text = shorten(formatted(args, args.map(textOf)), MESSAGE_CHARS);
      // Where a logged error was thrown says more than where it was caught.
      const thrown = args.find(({ subtype }) => subtype === 'error')?.description ?? '';
      const stack = WITH_STACK.includes(level) ? framesOf(thrown) + callStack(stackTrace) : '';
      const objects = args.some(hidesValues) ? this.#keep(cdp, args) : undefined;
      this.emit({ kind: 'console', level, text, ...(stack && { stack }), ...(objects && { objects }) });
    });
    cdp.on('Runtime.exceptionThrown', ({ exceptionDetails }) => {
      const { text, stackTrace, url, lineNumber, columnNumber } = exceptionDetails;
      const description = describeException(exceptionDetails);
      const head = shorten(description.split(/\n\s+at /)[0] ?? '', MESSAGE_CHARS);
      // A syntax error has a place but no stack. A promise that the browser rejected is given the page's first line.
      const hasPlace = url && (lineNumber > 0 || !text.includes('(in promise)'));
      const place = hasPlace
        ? [{ name: '', url: shorten(url, 500), line: lineNumber + 1, column: columnNumber + 1 }]
        : [];
      const frames = framesOf(description) || callStack(stackTrace) || stackText(place);
      const message = shorten(`${text} ${withoutFrames(head)}`.trim(), MESSAGE_CHARS);
      this.emit({ kind: 'exception', message, stack: head + frames });
    });
  }

  /** A message with its nested objects as they are now, or undefined if the page has let go of them. */
  async expanded(objects: number): Promise<string | undefined> {
    const kept = this.#nested.get(objects);
    const text = kept && (await expandedText(kept.cdp, kept.args));
    return text && shorten(text, MESSAGE_CHARS);
  }

  #keep(cdp: CdpSession, args: Protocol.Runtime.RemoteObject[]): number {
    const bounded = args.slice(0, 20).map((arg) => {
      return typeof arg.value === 'string' ? { ...arg, value: shorten(arg.value, MESSAGE_CHARS) } : arg;
    });
    this.#nested.set(++this.#count, { cdp, args: bounded });
    this.#nested.delete(this.#count - NESTED_KEPT);
    return this.#count;
  }
}

function framesOf(description: string): string {
  return stackText(framesIn(shorten(description, 20_000)).slice(0, FRAMES_KEPT));
}

export function describeException({ exception }: Protocol.Runtime.ExceptionDetails): string {
  return exception ? textOf(exception) : '';
}
