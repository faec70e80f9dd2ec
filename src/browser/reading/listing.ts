/** Lists a tab's controls or its text as data, through its frames, in reading order. */
import type { Listed, ListRequest, Point } from '../../protocol/page.js';
import type { Frame } from '../frames.js';
import type { TabCall } from '../tab-call.js';
import { fromChild, linkFrames, openClosedRoots, retryOnNavigation } from './snapshots.js';

interface PageList {
  entries: Listed[];
  /** Whether the limit, or a frame that did not answer, left anything out. */
  partial: boolean;
}

const ROOT_DEPTH = 5;

function shifted(entry: Listed, { x, y }: Point): Listed {
  if (!entry.control) return entry;
  const { rect } = entry.control;
  return {
    ...entry,
    control: { ...entry.control, rect: { ...rect, x: rect.x + Math.round(x), y: rect.y + Math.round(y) } },
  };
}

async function listFrame(turn: TabCall, frame: Frame, request: ListRequest): Promise<PageList> {
  let own = await turn.call(frame, 'list', request);
  for (let depth = 0; own.suspects && depth < ROOT_DEPTH && (await openClosedRoots(turn, frame)); depth++) {
    own = await turn.call(frame, 'list', request);
  }
  const list: PageList = { entries: [], partial: own.partial };
  for (const entry of own.entries) {
    if (!entry.frame) {
      list.entries.push(entry);
      continue;
    }
    const { id, origin } = entry.frame;
    const child = turn.tab.frames.get(id);
    const inner = child && (await fromChild(listFrame(turn, child, request)));
    list.entries.push(...(inner?.entries ?? []).map((each) => shifted(each, origin)));
    list.partial ||= inner?.partial ?? true;
  }
  return list;
}

export function listPage(turn: TabCall, request: ListRequest): Promise<PageList> {
  return retryOnNavigation(turn, async () => {
    await linkFrames(turn);
    return listFrame(turn, turn.tab.frames.main, request);
  });
}
