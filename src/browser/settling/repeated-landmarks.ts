/** Folds the navigation, sidebars and footers that the agent saw on the page before. */

import type { View } from '../../protocol/page.js';
import { withoutRefs } from '../../protocol/view-line.js';
import type { Session } from '../session.js';

interface Seen {
  url: string;
  /** The lines of each landmark, without their refs, by its outline. */
  landmarks: Map<string, string[]>;
}

interface Memory {
  seen?: Seen | undefined;
  /** The newest page, while replies are being collected that the agent may not get in full. */
  held?: Seen | undefined;
  holds: number;
}

const memory = (): Memory => ({ holds: 0 });
const FEWEST_FOLDED = 3;

/** The same for two landmarks whose lines differ only in states and numbers, so no line has come, gone or moved. */
const outlineOf = (lines: string[]): string => lines.join('\n').replace(/ \[[\w-]+(=[^\]\n]*)?\]|\d+/g, '');

/** Only the last page that `work` comes to counts as seen. */
export async function seeingOnlyLastPage<Value>(session: Session, work: () => Promise<Value>): Promise<Value> {
  const state = session.state(memory);
  state.holds++;
  try {
    return await work();
  } finally {
    state.holds--;
    if (!state.holds) state.seen = state.held;
  }
}

/** No page that `work` comes to is folded, or counts as seen. */
export function seeingNoPage<Value>(session: Session, work: () => Promise<Value>): Promise<Value> {
  const state = session.state(memory);
  state.seen = undefined;
  return seeingOnlyLastPage(session, () =>
    work().finally(() => {
      state.held = undefined;
    }),
  );
}

/** Lines that differ stay, under the one that stands for the rest. A page that is loaded again is shown whole. */
export function foldRepeated(session: Session, url: string, { landmarks = [], ...view }: View): View {
  const state = session.state(memory);
  const before = state.seen?.url === url ? undefined : state.seen;
  const now: Seen = { url, landmarks: new Map() };
  let { lines, frames } = view;
  for (const { from, to, line } of landmarks.toReversed()) {
    const own = lines.slice(from, to);
    const bare = own.map(withoutRefs);
    const outline = outlineOf(bare);
    now.landmarks.set(outline, bare);
    const known = before?.landmarks.get(outline);
    const changed = own.filter((_, place) => bare[place] !== known?.[place]);
    const count = own.length - changed.length;
    if (count < FEWEST_FOLDED) continue;
    const folded = [
      `${line} (${count} lines as on the last page; use their names)`,
      ...changed.map((each) => `  ${each.trimStart()}`),
    ];
    lines = lines.toSpliced(from, own.length, ...folded);
    frames = frames.map((frame) => (frame.index < to ? frame : { ...frame, index: frame.index - count + 1 }));
  }
  state.held = now;
  if (!state.holds) state.seen = now;
  return { ...view, lines, frames };
}
