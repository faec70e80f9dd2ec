import { tidy } from '../../../protocol/text.js';
import type { Dom } from '../../dom.js';
import { isFolded } from '../paint/clips.js';
import { Painted } from '../paint/painted.js';

function transformed(text: string, before: string, { textTransform }: CSSStyleDeclaration): string {
  if (textTransform === 'uppercase') return text.toUpperCase();
  if (textTransform === 'lowercase') return text.toLowerCase();
  if (textTransform !== 'capitalize') return text;
  const last = before.slice(-1);
  return (last + text).replace(/(?<![\p{L}\d'’])\p{L}/gu, (letter) => letter.toUpperCase()).slice(last.length);
}

/** The text that a person sees in an element, on one line. Like `innerText`, it has no field's value and no `::after`. */
export function shownText(dom: Dom, root: Element): string {
  if (root instanceof HTMLTitleElement) return tidy(root.text);
  const painted = new Painted(dom);
  let text = '';
  const read = (element: Element): void => {
    const { look, inner } = painted.clips.of(element);
    if (look.display === 'none' || element.matches('textarea, select')) return;
    const shows = (node: Text): boolean =>
      !node.data.trim() || (!isFolded(element) && painted.words(node, element, look, inner) !== '');
    const gap = /^(inline|contents)/.test(look.display) && element.localName !== 'br' ? '' : ' ';
    text += gap;
    for (const child of dom.childrenOf(element)) {
      if (child instanceof Element) read(child);
      else if (child instanceof Text && shows(child)) text += transformed(child.data, text, look.style);
    }
    text += gap;
  };
  read(root);
  return tidy(text);
}
