/** Reads back a line of a view, as `print` in `page/see/item.ts` writes it. */

export interface ViewLine {
  indent: string;
  role: string;
  /** In quotes, as it is printed. */
  name: string;
  /** Each in brackets, after a space. */
  states: string;
  ref: number | undefined;
  /** What follows the colon. */
  value: string;
}

const LINE = /^( *)- (\w+)(?: ("(?:[^"\\]|\\.)*"))?((?: \[(?!ref=)[^\]]*\])*)(?: \[ref=e(\d+)\])?(?:: (.*))?/;

/** Any other line has no role. */
export function parseLine(line: string): ViewLine {
  const [, indent = '', role = '', name = '', states = '', ref, value = ''] = LINE.exec(line) ?? [];
  return { indent, role, name, states, ref: ref ? Number(ref) : undefined, value };
}

export function withoutRefs(text: string): string {
  return text.replace(/ ?\[ref=e\d+\]/g, '');
}
