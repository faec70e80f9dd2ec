/**
 * Counts the things that a part of the page has shown. It has moved on to another when the address has changed and
 * some of what it showed has gone. Either alone is not enough: apps rename what is open, and update it in place.
 */

/** The count by each kind of address: with the query, and by the path alone. */
export type Subject = Record<'query' | 'path', number>;

interface Shown {
  count: number;
  address: string;
  content: string;
  /** An address whose content may be yet to come, and the action in which it was first seen. */
  next?: { address: string; action: number } | undefined;
}

/** Beyond this, laying text out as it is drawn costs too much for each view. */
const DRAWN_TEXT_CHARS = 100_000;

export class Subjects {
  readonly #shown = new WeakMap<Element, Record<keyof Subject, Shown>>();
  #action = 0;

  /** Content that changes from here on is this action's doing, and not that of an address seen before it. */
  startAction(): void {
    this.#action++;
  }

  of(part: Element, roots: (Document | ShadowRoot)[]): Subject {
    const route = /^#[/!]/.test(location.hash) ? location.hash : '';
    const query = location.pathname + location.search + route;
    const path = location.pathname + route.split('?')[0];
    const content = contentOf(part, roots);
    const shown = this.#shown.get(part) ?? {
      query: { count: 0, address: query, content },
      path: { count: 0, address: path, content },
    };
    this.#shown.set(part, shown);
    return { query: this.#update(shown.query, query, content), path: this.#update(shown.path, path, content) };
  }

  #update(shown: Shown, address: string, content: string): number {
    if (shown.next && shown.next.action < this.#action) {
      shown.address = shown.next.address;
      shown.next = undefined;
    }
    if (shown.address === address) shown.next = undefined;
    else if (hasLostWords(shown.content, content))
      Object.assign(shown, { count: shown.count + 1, address, next: undefined });
    else shown.next = { address, action: this.#action };
    shown.content = content;
    return shown.count;
  }
}

function contentOf(part: Element, roots: (Document | ShadowRoot)[]): string {
  const all = part.textContent;
  const pieces = [part instanceof HTMLElement && all.length < DRAWN_TEXT_CHARS ? part.innerText : all];
  const shadows = roots.filter((root) => root instanceof ShadowRoot && isInside(root, part));
  for (const shadow of shadows) pieces.push(shadow.textContent ?? '');
  for (const root of [part, ...shadows]) {
    for (const each of root.querySelectorAll('input, textarea, select, img, video, iframe')) {
      pieces.push(each.getAttribute('src') ?? (each as HTMLInputElement).value);
    }
  }
  return pieces.join(' ');
}

function isInside({ host }: ShadowRoot, part: Element): boolean {
  const outer = host.getRootNode();
  return part.contains(host) || (outer instanceof ShadowRoot && isInside(outer, part));
}

/** Words are counted, since a list beside the open record names the last one too. */
function hasLostWords(before: string, after: string): boolean {
  const left = new Map<string, number>();
  for (const word of after.match(/\S+/g) ?? []) left.set(word, (left.get(word) ?? 0) + 1);
  return (before.match(/\S+/g) ?? []).some((word) => {
    const count = left.get(word) ?? 0;
    left.set(word, count - 1);
    return count === 0;
  });
}
