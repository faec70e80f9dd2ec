import { quote } from '../../protocol/text.js';
import type { Query } from './search.js';

export function xpathQuery(path: string): Query {
  const nodesOf = (expression: string, root: Node): (Node | null)[] => {
    const result = document.evaluate(expression, root, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index));
  };
  try {
    nodesOf(path, document.createElement('div'));
  } catch {
    throw new SyntaxError(`${quote(path)} is not an XPath that selects elements`);
  }
  return (root) => {
    const nodes = nodesOf(root instanceof Element && path.startsWith('/') ? `.${path}` : path, root);
    const elements = nodes.filter((node) => node instanceof Element);
    if (!elements.length && nodes.some((node) => node instanceof CharacterData || node instanceof Attr))
      throw new SyntaxError(`${quote(path)} selects text or attributes, and no element`);
    return elements;
  };
}
