/** Every element of the document and of its shadow roots. Asking for a closed root is slow, hence `mayHost`. */
export function allElements(mayHost: (element: Element) => boolean): Element[] {
  const found: Element[] = [];
  const roots: ParentNode[] = [document];
  for (const root of roots) {
    const elements = root.querySelectorAll('*');
    for (let index = 0; index < elements.length; index++) {
      const element = elements[index] as Element;
      found.push(element);
      const isAsked = mayHost(element) && element instanceof HTMLElement;
      const shadow = isAsked ? chrome.dom.openOrClosedShadowRoot(element) : element.shadowRoot;
      if (shadow) roots.push(shadow);
    }
  }
  return found;
}
