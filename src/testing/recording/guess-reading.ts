/** For a selector of which a recording does not say how the page read it, as none of Tabwright 0.1.0 does. */
import type { Reading } from '../../protocol/locator.js';

const TAGS = new Set(
  `a abbr address area article aside audio b blockquote body br button canvas caption cite code col dd del details dialog div
  dl dt em embed fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html i iframe img input ins kbd label
  legend li link main mark menu meta meter nav object ol optgroup option output p picture pre progress q s script search section
  select slot small span strong style sub summary sup svg table tbody td template textarea tfoot th thead time title tr u ul
  video`.split(/\s+/),
);
const MARKED =
  /^[a-z][\w-]*=|>>|^\(*\/\/|^["']|^[#.][a-z_\\-]|^[[*:]|^[a-z][\w-]*([\s>+~,]+[a-z][\w-]*)*[\s>+~,]*[#.:[][\w\\-]/i;

export function guessReading(selector: string): Reading {
  const isTag = (word: string): boolean => TAGS.has(word) || /^[a-z][a-z\d]*-[a-z\d-]+$/.test(word);
  const parts = selector.split(/[\s>+~,]+/);
  const isTags = parts.every(isTag) && parts.some((part) => TAGS.has(part));
  return isTags || MARKED.test(selector) ? 'selector' : 'text';
}
