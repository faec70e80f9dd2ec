/** Our locators and selectors as Playwright code. */

import { literal, type PlaywrightCode, type Support } from '../../actions/playwright.js';
import type { Locator, LocatorStep, Reading } from '../../protocol/locator.js';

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

function stepCode(step: LocatorStep, isText: boolean, text: PlaywrightCode['text']): string {
  const pattern = (value: string): string | undefined =>
    'pattern' in step && step.pattern ? `new RegExp(${literal(value)})` : undefined;
  switch (step.by) {
    case 'role': {
      const name = step.name && (pattern(step.name) ?? `${text(step.name)}, exact: true`);
      return `getByRole(${literal(step.role)}${name ? `, { name: ${name} }` : ''})`;
    }
    case 'row':
      return `locator(${literal(step.tag)}, { hasText: ${text(step.text)} })`;
    case 'testid':
      return `getByTestId(${literal(step.value)})`;
    case 'selector':
      return isText ? `getByText(${text(step.value)}).first()` : chainCode(step.value);
    case 'css':
    case 'xpath':
      return `locator(${literal(`${step.by}=${step.value}`)})`;
    default:
      return `${GETTERS.get(step.by) ?? 'getByText'}(${pattern(step.value) ?? `${text(step.value)}, { exact: true }`})`;
  }
}

type Code = Pick<PlaywrightCode, 'needs' | 'text'>;

export function locatorCode({ frames, steps }: Locator, reading: Reading, code: Code): string {
  const outer = frames.map((css) => `frameLocator(${literal(css)})`);
  return [
    'page',
    ...outer,
    ...steps.map((step, index) => stepCode(step, index === 0 && reading === 'text', code.text)),
  ].join('.');
}

/** For a selector with no locator: one that matched nothing or several things. */
export function selectorCode(selector: string, reading: Reading, code: Code): string {
  if (reading === 'selector') return `page.${chainCode(selector)}`;
  code.needs(SHOWN);
  return `shown(page, ${code.text(selector)}).reduce((all, each) => all.or(each))`;
}

export function countWordsCode(words: string, code: Code): string {
  code.needs(COUNT);
  code.needs(SHOWN);
  return `count(page, (frame) => shown(frame, ${code.text(words)}))`;
}

export function countCode(selector: string, reading: Reading, only: 'visible' | undefined, code: Code): string {
  if (reading === 'text') return countWordsCode(selector, code);
  code.needs(COUNT);
  const matches = `frame.${chainCode(selector)}${only ? '.filter({ visible: true })' : ''}`;
  if (reading === 'selector') return `count(page, (frame) => ${matches})`;
  code.needs(SHOWN);
  return `count(page, (frame) => [${matches}, ...shown(frame, ${code.text(selector)})])`;
}
