import type { Protocol } from 'devtools-protocol';
import { stackText } from '../../protocol/stack.js';
import { shorten } from '../../protocol/text.js';

export const FRAMES_KEPT = 20;

/** The browser's record of a stack, as text. The tracker's own frames have no address, and so are left out. */
export function callStack(trace: Protocol.Runtime.StackTrace | undefined): string {
  const frames = (trace?.callFrames ?? []).filter(({ url }) => url).slice(0, FRAMES_KEPT);
  return stackText(
    frames.map(({ functionName, url, lineNumber, columnNumber }) => ({
      name: shorten(functionName, 80),
      url: shorten(url, 500),
      line: lineNumber + 1,
      column: columnNumber + 1,
    })),
  );
}
