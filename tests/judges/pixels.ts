/**
 * Judges replies by the screen: each word is given a colour of its own, and screenshots are searched for it. A painted
 * word must be in the default view, the full view and the Markdown. A word that is told but not painted must appear once
 * the others are hidden and the panes are scrolled to it.
 */
import { PNG } from 'pngjs';
import type { Agent } from '../support/mcp.js';
import type { Inspector } from './inspector.js';
import type { Page } from './layouts.js';

/** A word with this many pixels is painted. One with fewer, but some, may be told or not. */
const PAINTED = 60;
const ALIGNMENTS = ['center center', 'start start', 'end end', 'start end', 'end start'];

/** Runs in the page once the replies have been taken, so that the colours cannot help the product. */
const COLOURING = `(() => {
  const words = new Map();
  const panes = [];
  const search = (root) => {
    for (const element of root.querySelectorAll('*')) {
      const style = getComputedStyle(element);
      if (style.overflow !== 'visible') panes.push([element, style]);
      if (element.shadowRoot) search(element.shadowRoot);
      if (element.contentDocument) search(element.contentDocument);
      if (element.dataset.word) words.set(element.dataset.word, element);
    }
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const found = [];
    while (texts.nextNode()) if (texts.currentNode.data.includes('█')) found.push(texts.currentNode);
    for (const text of found) {
      if (text.parentNode.localName === 'text') words.set(text.data, text.parentNode);
      else {
        const span = text.ownerDocument.createElement('span');
        text.replaceWith(span);
        span.append(text);
        words.set(text.data, span);
      }
    }
  };
  search(document);
  const isInk = (element) => element.localName === 'text' || getComputedStyle(element).webkitTextFillColor !== 'rgba(0, 0, 0, 0)';
  const all = [...words].map(([word, element]) => [Number(word.slice(2, -1)), element, isInk(element)]);
  const colour = (word) => 'rgb(201,' + (word >> 4) * 8 + ',' + (word & 15) * 8 + ')';
  const paint = (shown) => {
    for (const [word, element, isInked] of all) {
      const ink = !shown || shown.includes(word) ? colour(word) : 'transparent';
      if (isInked) element.style.color = element.style.fill = ink;
      // A button that shows is named by its words, whether or not they do.
      if (shown) element.closest('button')?.style.setProperty('background', ink);
    }
  };
  // A frame of which some shows is given whole, so its box and its content are judged apart.
  window.showFrame = (shown, part) => {
    const [word, element] = all.find(([each]) => each === shown);
    const frame = element.ownerDocument.defaultView.frameElement;
    if (!frame) return false;
    frame.style.background = part === 'box' ? colour(word) : '';
    frame.popover = part === 'content' ? 'manual' : null;
    if (part === 'content') frame.showPopover();
    return true;
  };
  const [x, y] = [scrollX, scrollY];
  paint();
  window.paintOnly = paint;
  window.bringOut = (shown, alignment, withWindow) => {
    const [block, inline] = alignment.split(' ');
    paint(shown);
    for (const [word, element] of all) if (shown.includes(word)) element.scrollIntoView({ block, inline });
    for (const [pane, style] of panes) {
      if (style.overflowX === 'hidden') pane.scrollLeft = 0;
      if (style.overflowY === 'hidden') pane.scrollTop = 0;
    }
    if (!withWindow) scrollTo(x, y);
  };
})()`;

async function pixelsByWord(inspector: Inspector): Promise<Map<number, number>> {
  const shot = await inspector.send('Page.captureScreenshot', { optimizeForSpeed: true });
  const { data } = PNG.sync.read(Buffer.from(shot.data, 'base64'), { checkCRC: false });
  const counts = new Map<number, number>();
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] !== 201 || data[at + 1] > 200 || data[at + 2] > 120 || (data[at + 1] | data[at + 2]) & 7) continue;
    const word = data[at + 1] * 2 + data[at + 2] / 8;
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}

export interface Verdict {
  painted: number;
  unpainted: number;
  faults: string[];
}

export async function judgePixels(agent: Agent, inspector: Inspector, url: string, page: Page): Promise<Verdict> {
  await agent.call('browser_navigate', { url });
  await inspector.attach(url);
  const replies = {
    'default view': await agent.call('browser_snapshot'),
    'full view': await agent.call('browser_snapshot', { full: true }),
    read: await agent.call('browser_read', { selector: page.layouts > 12 ? 'css=main' : undefined }),
  };
  const tells = (reply: string, word: number) => reply.includes(`█w${word}█`);
  const faults: string[] = [];
  const blame = (word: number, fault: string) => faults.push(`w${word} ${fault}: ${page.layoutOf.get(word)}`);
  const bringOut = async (shown: number[], alignment: string, withWindow: boolean) => {
    await inspector.evaluate(`bringOut([${shown}], '${alignment}', ${withWindow})`);
    return pixelsByWord(inspector);
  };

  const isInCutFrame = async (word: number) => {
    let shows = true;
    for (const part of ['box', 'content'])
      shows &&=
        (await inspector.evaluate(`showFrame(${word}, '${part}')`)) &&
        (await bringOut([word], ALIGNMENTS[0], true)).has(word);
    await inspector.evaluate(`showFrame(${word})`);
    return shows;
  };

  await inspector.evaluate(COLOURING);
  const pixels = await pixelsByWord(inspector);
  const words = [...page.layoutOf.keys()];
  const painted = words.filter((word) => (pixels.get(word) ?? 0) >= PAINTED);
  const unpainted = words.filter((word) => !pixels.has(word));
  for (const word of painted) {
    const missing = Object.entries(replies).filter(
      ([name, reply]) => !tells(reply, word) && !(name === 'read' && page.isFar(word)),
    );
    if (missing.length) blame(word, `is painted but not in the ${missing.map(([name]) => name)}`);
  }

  // With the other words out of the way and the panes scrolled, more can be seen.
  const reached = await bringOut(unpainted, ALIGNMENTS[0], false);
  for (const word of unpainted)
    if ((reached.get(word) ?? 0) >= PAINTED && !tells(replies['full view'], word))
      blame(word, 'can be scrolled to but is not told');
  const excused = new Set(reached.keys());
  const tellers = (word: number) => Object.keys(replies).filter((name) => tells(replies[name], word));
  for (const word of unpainted.filter((each) => tellers(each).length)) {
    for (const alignment of ALIGNMENTS) {
      if (excused.has(word)) break;
      // It is scrolled to last, and the other doubtful words may come into view with it.
      const doubtful = unpainted.filter((each) => !excused.has(each));
      await inspector.evaluate(`bringOut([${word}], '${alignment}', true); paintOnly([${doubtful}])`);
      let found = await pixelsByWord(inspector);
      if (!found.has(word) && alignment === ALIGNMENTS[0])
        found = new Map([...found, ...(await bringOut([word], alignment, true))]);
      for (const each of found.keys()) excused.add(each);
    }
    if (!excused.has(word) && !(await isInCutFrame(word)))
      blame(word, `is never painted but is in the ${tellers(word)}`);
  }
  return { painted: painted.length, unpainted: unpainted.length, faults };
}
