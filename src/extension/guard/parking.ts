import { allElements } from './elements.js';

/**
 * Chrome lets no extension debug a tab that holds another extension's frame. Parking empties such a frame in a way
 * that can be undone, so that its extension finds the element where it left it.
 */
export class Parking {
  /** How to put back each parked element. */
  readonly #undo = new Map<HTMLElement, () => void>();

  get isEmpty(): boolean {
    return this.#undo.size === 0;
  }

  park(): string[] {
    const ids: string[] = [];
    for (const element of allElements(() => true)) {
      const id = extensionOf(element);
      if (id === undefined) continue;
      const frame = element as HTMLElement;
      const earlier = this.#undo.get(frame);
      // An extension that has undone the parking of its frame will do so again.
      const undo = frame instanceof HTMLIFrameElement && !earlier ? empty(frame) : remove(frame);
      this.#undo.set(frame, () => {
        earlier?.();
        undo();
      });
      if (id) ids.push(id);
    }
    return ids;
  }

  unpark(): null {
    for (const undo of this.#undo.values()) undo();
    this.#undo.clear();
    return null;
  }
}

/** The id of the other extension whose page an element holds, or '' if only a script knows what it holds. */
function extensionOf(element: Element): string | undefined {
  if (!/^(iframe|frame|embed|object)$/.test(element.localName) || element.hasAttribute('srcdoc')) return undefined;
  const address = element.getAttribute('src') ?? element.getAttribute('data');
  const url = URL.parse(address ?? '');
  if (url?.protocol === 'chrome-extension:') return url.host;
  // Some extensions keep their address from the page, and navigate the frame's window instead.
  const isSteered =
    element instanceof HTMLIFrameElement &&
    (!address || address === 'about:blank') &&
    !element.contentDocument &&
    element.getRootNode() !== document &&
    document.contentType !== 'application/pdf';
  return isSteered ? '' : undefined;
}

/** `srcdoc` takes the place of `src` for as long as it is there. */
function empty(frame: HTMLIFrameElement): () => void {
  const { style } = frame;
  const display = style.getPropertyValue('display');
  const priority = style.getPropertyPriority('display');
  frame.srcdoc = '';
  style.setProperty('display', 'none', 'important');
  return () => {
    frame.removeAttribute('srcdoc');
    if (style.getPropertyValue('display') === 'none') style.setProperty('display', display, priority);
  };
}

function remove(frame: HTMLElement): () => void {
  const { parentNode, nextSibling } = frame;
  frame.remove();
  return () => {
    if (!frame.parentNode) parentNode?.insertBefore(frame, nextSibling?.parentNode === parentNode ? nextSibling : null);
  };
}
