/** Our locators and selectors as Playwright code. */
import { literal, type PlaywrightCode, type Support } from '../../actions/playwright.js';
import type { Locator, LocatorStep } from '../../protocol/locator.js';

const TAGS = new Set(
  `a abbr address area article aside audio b blockquote body br button canvas caption cite code col dd del details dialog div
  dl dt em embed fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html i iframe img input ins kbd label
  legend li link main mark menu meta meter nav object ol optgroup option output p picture pre progress q s script search section
  select slot small span strong style sub summary sup svg table tbody td template textarea tfoot th thead time title tr u ul
  video`.split(/\s+/),
);
const MARKED =
  /^[a-z][\w-]*=|>>|^\(*\/\/|^["']|^[#.][a-z_\\-]|^[[*:]|^[a-z][\w-]*([\s>+~,]+[a-z][\w-]*)*[\s>+~,]*[#.:[][\w\\-]/i;
const GETTERS = new Map(
  Object.entries({ label: 'getByLabel', placeholder: 'getByPlaceholder', alt: 'getByAltText', title: 'getByTitle' }),
);

const COUNT: Support = {
  functions: `/** The matches in all frames. Of several ways to read a selector, the first that finds anything counts. */
async function count(page, find) {
  const counts = await Promise.all(
    page.frames().map(async (frame) => {
      const found = await Promise.all([find(frame)].flat().map((locator) => locator.count()));
      return found.find(Boolean) ?? 0;
    }),
  );
  return counts.reduce((sum, each) => sum + each, 0);
}`,
};

const SHOWN: Support = {
  functions: `/** What shows some words: a control's name before other text, and all of it before a part. */
function shown(frame, words) {
  return [true, false]
    .flatMap((exact) => [
      frame.getByLabel(words, { exact }).or(frame.getByPlaceholder(words, { exact })),
      frame.getByText(words, { exact }).or(frame.getByAltText(words, { exact })),
    ])
    .map((locator) => locator.filter({ visible: true }));
}`,
};

/** Whether a selector is visible words, which Playwright would take for CSS. */
function isWords(selector: string): boolean {
  const isTag = (word: string): boolean => TAGS.has(word) || /^[a-z][a-z\d]*-[a-z\d-]+$/.test(word);
  const parts = selector.split(/[\s>+~,]+/);
  return !MARKED.test(selector) && !(parts.every(isTag) && parts.some((part) => TAGS.has(part)));
}

function textArguments(source: string): string {
  const [, pattern, flags = ''] = /^\/(.+)\/([a-z]*)$/s.exec(source) ?? [];
  if (pattern) return `new RegExp(${literal(pattern)}, ${literal(flags)})`;
  const [, , quoted, flag] = /^(["'])(.*)\1\s*([is])?$/s.exec(source) ?? [];
  if (quoted === undefined) return literal(source);
  return literal(quoted.replace(/\\(.)/gs, '$1')) + (flag === 'i' ? '' : ', { exact: true }');
}

/** Playwright has `label=` and its like only as methods. */
function chainCode(selector: string): string {
  const parts = selector.match(/(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?!>>).)+/gs) ?? [];
  const calls = parts.map((part) => {
    const [, engine = '', body = ''] = /^(\w+)=(.*)$/s.exec(part.trim()) ?? [];
    const getter = GETTERS.get(engine);
    return getter && `${getter}(${textArguments(body.trim())})`;
  });
  if (!calls.some(Boolean)) return `locator(${literal(selector)})`;
  return calls.map((call, index) => call ?? `locator(${literal(parts[index]?.trim())})`).join('.');
}

function stepCode(step: LocatorStep, text: PlaywrightCode['text']): string {
  switch (step.by) {
    case 'role':
      return `getByRole(${literal(step.role)}${step.name ? `, { name: ${text(step.name)}, exact: true }` : ''})`;
    case 'row':
      return `locator(${literal(step.tag)}, { hasText: ${text(step.text)} })`;
    case 'testid':
      return `getByTestId(${literal(step.value)})`;
    case 'css':
    case 'xpath':
      return `locator(${literal(`${step.by}=${step.value}`)})`;
    default:
      return `${GETTERS.get(step.by) ?? 'getByText'}(${text(step.value)}, { exact: true })`;
  }
}

type Code = Pick<PlaywrightCode, 'needs' | 'text'>;

export function locatorCode({ frames, steps }: Locator, code: Code): string {
  const outer = frames.map((css) => `frameLocator(${literal(css)})`);
  return ['page', ...outer, ...steps.map((step) => stepCode(step, code.text))].join('.');
}

/** For a selector with no locator: one that matched nothing or several things. */
export function selectorCode(selector: string, code: Code): string {
  if (!isWords(selector)) return `page.${chainCode(selector)}`;
  code.needs(SHOWN);
  return `shown(page, ${code.text(selector)}).reduce((all, each) => all.or(each))`;
}

export function countWordsCode(words: string, code: Code): string {
  code.needs(COUNT);
  code.needs(SHOWN);
  return `count(page, (frame) => shown(frame, ${code.text(words)}))`;
}

export function countCode(selector: string, only: 'visible' | undefined, code: Code): string {
  if (isWords(selector)) return countWordsCode(selector, code);
  code.needs(COUNT);
  return `count(page, (frame) => frame.${chainCode(selector)}${only ? '.filter({ visible: true })' : ''})`;
}
