/** Asks about the page as it is now, in all of its frames, without changing it. */

import { hasCode, TabwrightError } from '../../errors.js';
import type { Inspection } from '../../protocol/page.js';
import { quote, refNumber } from '../../protocol/text.js';
import { pdfHas, showsPdf } from '../documents/view.js';
import type { Frame } from '../frames.js';
import type { TabCall } from '../tab-call.js';
import { noteLocator } from './locate.js';
import { framesFor, fromChild, linkFrames, retryOnNavigation } from './snapshots.js';

export type { Inspection };

export interface Count {
  count: number;
  /** Why there may be more: a frame gave no answer. Nothing can then be called absent. */
  gap: string | undefined;
}

function framesWith(turn: TabCall, selector: string): Frame[] {
  const ref = refNumber(selector);
  const owner = ref !== undefined && turn.session.tabs.find(({ frames }) => frames.ownerOfRef(ref));
  if (owner && owner !== turn.tab && !turn.tab.frames.ownerOfRef(ref))
    throw new TabwrightError('BAD_INPUT', `The ref e${ref} is of the tab ${owner.id}.`, 'Select that tab first.');
  return framesFor(turn, selector);
}

/** A document does not know that the element which holds it is hidden. */
async function isFrameHidden(turn: TabCall, frame: Frame): Promise<boolean> {
  const { parent } = frame;
  if (!parent) return false;
  await linkFrames(turn);
  const css = await fromChild(turn.call(parent, 'frameCss', frame.id)).catch((error) => {
    // The frame's element has just been removed, or could not be linked.
    if (!hasCode(error, 'STALE_REF')) throw error;
  });
  const holder = css ? await fromChild(turn.call(parent, 'inspect', `css=${css}`, 0)) : undefined;
  return (holder?.count === 1 && !holder.anyPainted) || isFrameHidden(turn, parent);
}

async function inspectIn(turn: TabCall, frame: Frame, selector: string, limit: number): Promise<Inspection> {
  const found = await turn.call(frame, 'inspect', selector, limit);
  if (found.reading && (found.count || !turn.readings.has(selector))) turn.readings.set(selector, found.reading);
  if (found.count === 1) await noteLocator(turn, frame, selector, 'look');
  if (!found.visible || !(await isFrameHidden(turn, frame))) return found;
  const elements = found.elements.map((facts) => ({ ...facts, visible: false, painted: false, shownText: '' }));
  return { count: found.count, visible: 0, anyPainted: false, elements };
}

/** The matches in the first frame that has any, with the facts of the first `limit`. It cannot prove an absence. */
export function inspect(turn: TabCall, selector: string, limit: number): Promise<Inspection> {
  return retryOnNavigation(turn, async () => {
    const [first = turn.tab.frames.main, ...others] = framesWith(turn, selector);
    const found = await inspectIn(turn, first, selector, limit);
    for (const frame of found.count ? [] : others) {
      const inner = await fromChild(inspectIn(turn, frame, selector, limit));
      if (inner?.count) return inner;
    }
    return found;
  });
}

interface Census {
  frames(): Frame[];
  countIn(frame: Frame): Promise<number>;
  /** Whether only what is on show counts, so that a hidden frame need not answer. */
  shownOnly: boolean;
  /** Whether one is enough, so that other frames need not be asked once the first has it. */
  any: boolean;
  /** What is looked for, if that is visible text, which a PDF can be searched for too. */
  words(): string | undefined;
}

/** Whether a selector that has been looked up may be visible text. */
export function mayBeText({ readings }: TabCall, selector: string): boolean {
  return (readings.get(selector) ?? 'selector') !== 'selector';
}

async function countInPdfs(turn: TabCall, words: string | undefined): Promise<Count> {
  const { frames } = turn.tab;
  if (words === undefined) return { count: 0, gap: showsPdf(frames.main) ? 'a PDF has no elements' : undefined };
  const pdfs = frames.all().filter(showsPdf);
  const found = await Promise.all(pdfs.map((frame) => pdfHas(turn, frame, words)));
  const gap = found.includes(undefined) ? 'part of a PDF could not be read' : undefined;
  return { count: found.filter(Boolean).length, gap };
}

function countInFrames(turn: TabCall, { frames, countIn, shownOnly, any, words }: Census): Promise<Count> {
  const inChild = async (frame: Frame): Promise<Count> => {
    const count = await fromChild(countIn(frame));
    // A frame that is loading answers for the document that it is about to leave.
    const isKnown = count !== undefined && frame.navigation !== 'started';
    if (isKnown || !turn.tab.frames.get(frame.id) || (shownOnly && (await isFrameHidden(turn, frame))))
      return { count: count ?? 0, gap: undefined };
    const name = frame.url.startsWith('http') ? `the frame ${quote(frame.url, 100)}` : 'a frame';
    return { count: count ?? 0, gap: `${name} ${frame.navigation ? 'is still loading' : 'did not answer'}` };
  };
  return retryOnNavigation(turn, async () => {
    const [first = turn.tab.frames.main, ...others] = frames();
    const own = await countIn(first);
    const inner = any && own ? [] : await Promise.all([...others.map(inChild), countInPdfs(turn, words())]);
    return { count: inner.reduce((sum, { count }) => sum + count, own), gap: inner.find(({ gap }) => gap)?.gap };
  });
}

/** The matches in all frames, hidden ones included; with `any`, as many as it takes to know that there is one. */
export function countMatches(turn: TabCall, selector: string, any = false): Promise<Count> {
  return countInFrames(turn, {
    frames: () => framesWith(turn, selector),
    countIn: async (frame) => (await inspectIn(turn, frame, selector, 0)).count,
    shownOnly: false,
    any,
    words: () => (mayBeText(turn, selector) ? selector : undefined),
  });
}

/**
 * More than 0 if any frame shows a match. One that is only transparent or clipped proves neither that it has come nor
 * that it has gone, so the caller says which it wants to prove.
 */
export function findVisible(turn: TabCall, selector: string, toProve: 'there' | 'gone'): Promise<Count> {
  return countInFrames(turn, {
    frames: () => framesWith(turn, selector),
    countIn: async (frame) => {
      const { visible, anyPainted } = await inspectIn(turn, frame, selector, 0);
      return toProve === 'gone' || anyPainted ? visible : 0;
    },
    words: () => (mayBeText(turn, selector) ? selector : undefined),
    shownOnly: true,
    any: true,
  });
}

/** More than 0 if any frame shows the text. */
export function findText(turn: TabCall, text: string): Promise<Count> {
  return countInFrames(turn, {
    frames: () => turn.tab.frames.all(),
    countIn: async (frame) =>
      Number((await turn.call(frame, 'showsText', text)) && !(await isFrameHidden(turn, frame))),
    words: () => text,
    shownOnly: true,
    any: true,
  });
}

export const isAbsent = ({ count, gap }: Count): boolean => count === 0 && !gap;
