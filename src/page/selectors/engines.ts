/** What follows each `engine=`. Each is checked whole before the page is searched, so no fault hides behind "no match". */
import { Names } from '../see/names.js';
import { cssQuery } from './css.js';
import { puppeteerQuery } from './puppeteer.js';
import { roleQuery } from './role.js';
import { stringValue } from './scanner.js';
import type { Query, Search } from './search.js';
import { type ElementText, havingRun, parseTextTest, plainText } from './text.js';
import { xpathQuery } from './xpath.js';

const QUOTED = /^(["']).*\1$/s;

export const ENGINES = new Map<string, (body: string) => Query>([
  ['css', cssQuery],
  ['xpath', xpathQuery],
  ['text', textQuery],
  ['role', roleQuery],
  ['label', labelQuery],
  ['puppeteer', (body) => puppeteerQuery(stringValue(body))],
  ...['placeholder', 'alt', 'title'].map((name) => [name, (body: string) => attributeTextQuery(name, body)] as const),
  ...['id', 'data-testid', 'data-test-id', 'data-test'].map(
    (name) => [name, (body: string) => attributeQuery(name, body)] as const,
  ),
]);

/** The smallest elements with the text. In quotes, it must be the whole of one run of an element's own text. */
function textQuery(body: string): Query {
  const test = parseTextTest(body);
  const runTest = QUOTED.test(body) && havingRun(stringValue(body));
  return (root, { tree, texts, asShown }) =>
    [...(root instanceof Element ? [root] : []), ...tree.find(root)].filter((element) =>
      runTest && !asShown ? texts.passes(element, runTest) : texts.isSmallest(element, test),
    );
}

function labelQuery(body: string): Query {
  const test = parseTextTest(body);
  return (root, search) => search.tree.find(root).filter((element) => labelTexts(element, search).some(test));
}

function labelTexts(element: Element, { texts, names, dom, asShown }: Search): ElementText[] {
  if (asShown) {
    const shown = new Names(dom);
    return [shown.given(element), ...names.labelsOf(element).map((label) => shown.content(label))]
      .filter(Boolean)
      .map(plainText);
  }
  const sources = element.ariaLabelledByElements ?? [];
  const given = element.getAttribute('aria-label');
  if (!sources.length && given?.trim()) return [plainText(given)];
  return (sources.length ? sources : names.labelsOf(element)).map((label) => texts.of(label));
}

/** White space in an attribute counts as it is written. */
function attributeTextQuery(name: string, body: string): Query {
  const test = parseTextTest(body, (text) => text);
  return (root, { tree }) =>
    tree.find(root, `[${name}]`).filter((element) => test(plainText(element.getAttribute(name) ?? '')));
}

function attributeQuery(name: string, body: string): Query {
  if (!body) throw new SyntaxError(`${name}= needs a value`);
  if (/^\/.+\/[a-z]*$/s.test(body))
    throw new SyntaxError(`${name}= takes no pattern; put a value with slashes in quotes`);
  if (/^["']/.test(body) && !QUOTED.test(body)) throw new SyntaxError(`${name}= must end with its closing quote`);
  const value = QUOTED.test(body) ? stringValue(body) : body;
  return (root, { tree }) => tree.find(root, `[${name}]`).filter((element) => element.getAttribute(name) === value);
}
