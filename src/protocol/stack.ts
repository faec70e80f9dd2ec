/** Call stacks as text, in V8's form, which is how errors carry them and how the journal keeps them. */

/** Lines and columns count from 1. */
export interface StackFrame {
  name: string;
  url: string;
  line: number;
  column: number;
}

const FRAME_LINE = /\n[ \t]+at [^\n]*/g;

/** Frames without an address, such as those of built-ins, are left out. */
export function framesIn(stack: string): StackFrame[] {
  return (stack.match(FRAME_LINE) ?? []).flatMap((text) => {
    const [, name = '', url, line, column] =
      /^at (?:async )?(?:(.*?) ?\()??([a-z][\w+.-]*:\/\/.*):(\d+):(\d+)\)?$/.exec(text.trim()) ?? [];
    return url && !text.includes('(eval at ') ? { name, url, line: Number(line), column: Number(column) } : [];
  });
}

export function withoutFrames(text: string): string {
  return text.replace(FRAME_LINE, '');
}

export function stackText(frames: StackFrame[]): string {
  return frames.map(({ name, url, line, column }) => `\n    at ${name} (${url}:${line}:${column})`).join('');
}
