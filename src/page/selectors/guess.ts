/** Tells text from CSS, where a selector does not say which it is. */
import { ROLES } from './aria-roles.js';

/** What does not occur in prose, and so marks a selector, even a faulty one or one for another tool. */
const SELECTOR_SIGNS = [
  /^[.#][\w\\-]|^[.#[]$|^\[\s*[a-z@]|^:+[a-z]|^\*[.#:[]|^\(*\.?\/+[a-z*]/,
  /\[\s*@?[\w-]+\s*[~|^$*!]?=/,
  /\S:[a-z-]+\(|\w::[a-z]/,
  /\S:(first|last|visible|hidden|checked|selected|disabled|enabled|even|odd|nth|has|not|text)\b/,
  /^\*?[a-zA-Z_][\w:-]*=|>>/,
  /^(css|xpath|text|role|aria|pierce)[/:]\S/,
  /^(await )?((page|cy|screen|By|document)\.\w+|(get|find|query)By\w+|locator|\$\$?)\(/,
  /^("[^"]*|'[^']*)$/,
];

function isTag(word: string): boolean {
  if (!/^[a-z][a-zA-Z\d-]*$/.test(word)) return false;
  const isSvg = document.createElementNS('http://www.w3.org/2000/svg', word).constructor !== SVGElement;
  // A document with no window runs no custom element's code.
  return isSvg || !(document.implementation.createHTMLDocument().createElement(word) instanceof HTMLUnknownElement);
}

const isBuiltInTag = (word: string): boolean => !word.includes('-') && isTag(word);

export function isPlainWords(source: string): boolean {
  const isTagInAnyCase = (word: string): boolean => isTag(word) || isTag(word.toLowerCase());
  return /^[\p{L}\d ]+$/u.test(source) && !source.split(/ +/).every(isTagInAnyCase);
}

/** For valid CSS: `form .save` and `ul li` are CSS first, and `Sign in` is text first. */
export function readsAsCss(source: string): boolean {
  const isMarked = /[#[:>*]|(^|\s)\.\w/.test(source) || /^[a-z\d]+\.[\w-]/.test(source);
  return isMarked || source.split(/[\s,]+/).every(isBuiltInTag);
}

/** For what cannot be parsed: `p[class=error` was meant as a selector, and `Total: $5` as text. */
export function readsAsSelector(source: string): boolean {
  if (SELECTOR_SIGNS.some((sign) => sign.test(source))) return true;
  const [, first = '', rest = ''] = /^(?:- )?([\w-]*)(.*)$/s.exec(source) ?? [];
  // A line of a snapshot, such as `button "Save"`.
  if ((ROLES.has(first) || first === 'clickable') && /^ ?["[]/.test(rest)) return true;
  if (!isTag(first)) return false;
  const words = source.match(/[\w-]+/g) ?? [];
  return (
    /^(\[|[.#:][\w-]|\s+[.#[][a-z]|\s*[>+~])/i.test(rest) || (/[,()[\]{}>#]/.test(rest) && words.every(isBuiltInTag))
  );
}
