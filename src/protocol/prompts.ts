/** Prompts and pickers that the browser draws outside the page. No screenshot shows them, and no input reaches them. */

export interface Prompt {
  /** What it asks, such as `choose a passkey`. */
  about: string;
  /** `open` ones wait for a person. A `picker` belongs to a field, and the next click closes it. */
  state: 'dismissed' | 'open' | 'picker';
}

const BROWSER_SCHEMES = /^(https?|about|blob|data|file|filesystem|javascript|view-source|devtools|chrome[\w-]*|edge):/i;

export function isAppLink(url: string): boolean {
  return /^[a-z][\w+.-]*:/i.test(url) && !BROWSER_SCHEMES.test(url);
}
