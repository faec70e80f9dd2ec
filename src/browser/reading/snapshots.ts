/** Joins the views of a tab's frames into one. */

import { within } from '../../async/waiting.js';
import { hasCode } from '../../errors.js';
import type { Changes, View, ViewRequest } from '../../protocol/page.js';
import { estimateTokens, FRAME_MARK, refNumber, VIEW_BUDGET } from '../../protocol/text.js';
import { CdpError, ignoreGone } from '../cdp.js';
import { arrivalView, documentText, documentView, showsNewPdf, showsPdf } from '../documents/view.js';
import type { Frame } from '../frames.js';
import { foldRepeated } from '../settling/repeated-landmarks.js';
import { DocumentGone, type TabCall } from '../tab-call.js';

export type Joined = Omit<Changes, 'frames' | 'suspects'>;

/** A frame from another site can hang by itself, and must not take the tab with it. */
const FRAME_PATIENCE_MS = 3000;
const FRAME_SHARE = 0.35;
const SMALLEST_VIEW = 60;
const NOT_SHOWN = {
  unanswered: '(not shown: take a snapshot with this frame as selector)',
  sensitive: '(hidden: a payment or sign-in frame, which only the person can use)',
  ungranted: '(hidden: the person has not granted the site of this frame)',
};

export function fromChild<Value>(work: Promise<Value>, ms = FRAME_PATIENCE_MS): Promise<Value | undefined> {
  return within(ms, work).catch((error) => {
    if (error instanceof DocumentGone || error instanceof CdpError) return undefined;
    throw error;
  });
}

/** The answers of the frames that give one, the main frame's first. */
export async function inEachFrame<Value>(turn: TabCall, ask: (frame: Frame) => Promise<Value>): Promise<Value[]> {
  const asked = turn.tab.frames.all().map((frame) => (frame.parent ? fromChild(ask(frame)) : ask(frame)));
  return (await Promise.all(asked)).filter((answer) => answer !== undefined);
}

/** Tells each document which of its elements hold which frames. Resolves to whether any was new. */
export async function linkFrames(turn: TabCall): Promise<boolean> {
  const unlinked = turn.tab.frames
    .all()
    .filter(({ parent, linkedTo }) => parent && (!linkedTo || linkedTo !== parent.world?.uniqueId));
  const link = async (frame: Frame, parent: Frame): Promise<void> => {
    const { backendNodeId } = await turn.sendTo(parent.cdp, 'DOM.getFrameOwner', { frameId: frame.id });
    await turn.adopt(parent, 'adoptFrame', backendNodeId, frame.id);
  };
  await Promise.all(
    unlinked.map(async (frame) => {
      if (frame.parent) await fromChild(link(frame, frame.parent));
      frame.linkedTo = frame.parent?.world?.uniqueId;
    }),
  );
  return unlinked.some(({ linkedTo }) => linkedTo);
}

/** Finds closed shadow roots that the tracker did not see being made. Resolves to whether there were any. */
export async function openClosedRoots(turn: TabCall, frame: Frame): Promise<boolean> {
  const objectId = await turn.handle(frame, 'takeSuspects');
  if (!objectId) return false;
  const { result } = await turn.sendTo(frame.cdp, 'Runtime.getProperties', { objectId, ownProperties: true });
  const handles = result.flatMap(({ value }) => value?.objectId ?? []);
  const nodes = await Promise.all(
    handles.map((each) => turn.sendTo(frame.cdp, 'DOM.describeNode', { objectId: each })),
  );
  const roots = nodes.flatMap(({ node }) => node.shadowRoots ?? []).filter((root) => root.shadowRootType === 'closed');
  await Promise.all(roots.map((root) => turn.adopt(frame, 'adoptRoot', root.backendNodeId)));
  for (const each of [objectId, ...handles])
    frame.cdp.send('Runtime.releaseObject', { objectId: each }).catch(ignoreGone);
  return roots.length > 0;
}

/** A page with frames leaves them part of the budget. */
export function ownBudget(turn: TabCall, frame: Frame, budget: number): number {
  const hasFrames = turn.tab.frames.all().some(({ parent }) => parent === frame);
  return hasFrames ? budget * (1 - FRAME_SHARE) : budget;
}

/** Puts each child frame's lines under its `iframe` line. Only a `view` lists a known frame that has none. */
async function joinFrames(
  turn: TabCall,
  view: View | Changes,
  budget: number,
  kind: 'view' | 'search' | 'changes',
  viewOf: (frame: Frame, budget: number) => Promise<Joined>,
): Promise<Joined> {
  const none = { goneRefs: [], goneText: 0, cameAndWent: [], receipts: [], caused: false };
  const joined: Joined = { ...none, ...view, lines: [...view.lines] };
  let left = view.frames.length ? budget - estimateTokens(view.lines.join('\n')) : 0;
  let offset = 0;
  for (const [position, { frameId, index }] of view.frames.entries()) {
    const frame = turn.tab.frames.get(frameId);
    if (!frame) continue;
    const share = left / Math.min(2, view.frames.length - position);
    const child = share > SMALLEST_VIEW ? await fromChild(viewOf(frame, share)) : undefined;
    const indent = `${/^ */.exec(view.lines[index] ?? '')?.[0]}  `;
    const lines = [...(child?.lines ?? [])];
    if (child?.cursor) lines.push(`(more in this frame: cursor="${child.cursor}")`);
    if (!child && kind !== 'changes') lines.push(NOT_SHOWN[frame.hidden ?? 'unanswered']);
    const drop = kind !== 'view' && frame.shown && !lines.length;
    joined.lines.splice(index + offset + (drop ? 0 : 1), drop ? 1 : 0, ...lines.map((line) => indent + line));
    offset += drop ? -1 : lines.length;
    left -= estimateTokens(lines.join('\n'));
    frame.shown = true;
    joined.goneRefs.push(...(child?.goneRefs ?? []));
    joined.goneText += child?.goneText ?? 0;
    joined.cameAndWent.push(...(child?.cameAndWent ?? []));
    joined.receipts.push(...(child?.receipts ?? []));
    joined.caused ||= child?.caused ?? false;
  }
  return joined;
}

/** The whole tab after an action, given the main frame's part. */
export const join: typeof joinFrames = async (turn, view, budget, kind, viewOf) => {
  if (kind !== 'view') return joinFrames(turn, view, budget, kind, viewOf);
  const folded = foldRepeated(turn.session, turn.tab.url, view);
  return joinFrames(turn, await arrivalView(turn, budget, folded), budget, kind, viewOf);
};

export async function viewFrame(turn: TabCall, frame: Frame, request: ViewRequest): Promise<Joined> {
  const own = {
    ...request,
    cursor: showsPdf(frame) ? undefined : request.cursor,
    budget: ownBudget(turn, frame, request.budget),
  };
  let view = await turn.call(frame, 'view', own);
  for (let depth = 0; view.suspects && depth < 5 && (await openClosedRoots(turn, frame)); depth++) {
    view = await turn.call(frame, 'view', own);
  }
  view = await documentView(turn, frame, request, view);
  const { extent, find, controls } = request;
  return joinFrames(
    turn,
    view,
    extent === 'full' ? Infinity : request.budget,
    find ? 'search' : 'view',
    (child, budget) => viewFrame(turn, child, { extent, find, controls, budget: Math.min(budget, VIEW_BUDGET) }),
  );
}

export async function frameChanges(turn: TabCall, frame: Frame, budget: number): Promise<Joined> {
  if (showsNewPdf(turn, frame))
    return { ...(await viewFrame(turn, frame, { budget, extent: 'default' })), caused: true };
  const changes = await turn.call(frame, 'changes', ownBudget(turn, frame, budget));
  return joinFrames(turn, changes, budget, 'changes', (child, share) => frameChanges(turn, child, share));
}

/** The frames in which a selector may match: the one that gave out a ref, or else all, outermost first. */
export function framesFor(turn: TabCall, selector: string): Frame[] {
  const { frames } = turn.tab;
  const ref = refNumber(selector);
  return ref === undefined ? frames.all() : [frames.ownerOfRef(ref) ?? frames.main];
}

/** Runs a lookup in the first frame in which the selector matches anything. */
export async function inFrameOf<Value>(
  turn: TabCall,
  selector: string,
  look: (frame: Frame) => Promise<Value>,
): Promise<[Frame, Value]> {
  await turn.arrived(turn.tab.frames.main);
  let notFound: unknown;
  for (const frame of framesFor(turn, selector)) {
    try {
      const found = look(frame).then((value): [Frame, Value] => [frame, value]);
      const result = await (notFound ? fromChild(found) : found);
      if (result) return result;
    } catch (error) {
      if (!hasCode(error, 'NOT_FOUND')) throw error;
      notFound ??= error;
    }
  }
  throw notFound;
}

/** Reads from a page, again if the page is replaced meanwhile. Only for work that changes nothing. */
export async function retryOnNavigation<Value>(turn: TabCall, read: () => Promise<Value>): Promise<Value> {
  for (let attempt = 1; ; attempt++) {
    await turn.arrived(turn.tab.frames.main);
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof DocumentGone || error instanceof CdpError) || attempt === 10) throw error;
    }
  }
}

/** Notes that a view of the tab's current document is on its way to the agent. */
export function markTold({ tab }: TabCall): void {
  Object.assign(tab.told, { document: tab.document, url: tab.url, views: tab.told.views + 1 });
}

export async function snapshot(turn: TabCall, request: ViewRequest): Promise<Joined> {
  const { frames } = turn.tab;
  const view = await retryOnNavigation(turn, async () => {
    await linkFrames(turn);
    const look = (frame: Frame): Promise<Joined> => viewFrame(turn, frame, request);
    if (request.selector) return (await inFrameOf(turn, request.selector, look))[1];
    return look(frames.ownerOfRef(Number(request.cursor?.slice(1))) ?? frames.main);
  });
  markTold(turn);
  return view;
}

/** Puts each child frame's Markdown where the frame is. */
async function withFrames(turn: TabCall, frame: Frame, markdown: string): Promise<string> {
  const whole = await documentText(turn, frame, markdown);
  const parts = whole.split(FRAME_MARK).map(async (part, index) => {
    const child = index % 2 ? turn.tab.frames.get(part) : undefined;
    if (child?.parent !== frame) return index % 2 ? '' : part;
    const text = await fromChild(turn.call(child, 'read', undefined));
    return text === undefined
      ? (child.hidden && NOT_SHOWN[child.hidden]) || '(A frame here did not answer.)'
      : withFrames(turn, child, text);
  });
  return (await Promise.all(parts)).join('').trim();
}

export function readMarkdown(turn: TabCall, selector?: string): Promise<string> {
  return retryOnNavigation(turn, async () => {
    await linkFrames(turn);
    const read = (frame: Frame): Promise<string> => turn.call(frame, 'read', selector);
    const { main } = turn.tab.frames;
    const [frame, markdown] = selector ? await inFrameOf(turn, selector, read) : [main, await read(main)];
    return withFrames(turn, frame, markdown);
  });
}
