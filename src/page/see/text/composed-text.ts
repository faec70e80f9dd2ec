import type { Dom } from '../../dom.js';

/** What `innerText` would be if it passed through shadow roots and slots. Undefined where there are none. */
export function composedText(dom: Dom, root: Element): string | undefined {
  const joins = [root, ...dom.descendants(root)].filter((each) => each.localName === 'slot' || dom.shadowOf(each));
  if (!joins.length) return undefined;
  const composed = new Set(joins.flatMap((each) => dom.lineage(each)));
  const textOf = (element: Element): string => {
    const { display, visibility } = getComputedStyle(element);
    if (display === 'none') return '';
    const partOf = (node: Node): string => {
      if (node instanceof Element) return textOf(node);
      return node instanceof Text && visibility === 'visible' ? node.data.replace(/\s+/g, ' ') : '';
    };
    const isPlain = !composed.has(element) && element instanceof HTMLElement;
    const text = isPlain ? element.innerText : dom.childrenOf(element).map(partOf).join('');
    return /^(inline|contents)/.test(display) && element.localName !== 'br' ? text : `\n${text}\n`;
  };
  return textOf(root)
    .replace(/\s*\n\s*/g, '\n')
    .trim();
}
