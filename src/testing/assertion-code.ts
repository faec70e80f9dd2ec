/** Each assertion as Playwright code. */
import { args, literal, type PlaywrightCode, type PlaywrightForm, type Support } from '../actions/playwright.js';

interface Asserted {
  type: string;
  expected?: string | number | undefined;
  attribute?: string | undefined;
}

const CHOSEN_LABELS = '(list) => [...list.selectedOptions].map(({ label }) => label).join(", ")';

const ERRORS: Support = {
  setUp: [
    'const errors = [];',
    'context.on("console", (message) => message.type() === "error" && message.args().length && errors.push(message.text()));',
    'context.on("weberror", (uncaught) => errors.push(uncaught.error().message));',
  ],
};

export function assertionCode({ type, expected, attribute }: Asserted, code: PlaywrightCode): PlaywrightForm {
  const text = expected === undefined ? '' : code.text(String(expected));
  const polled = (value: string, matcher: string): string =>
    `await expect.poll(${args(`() => ${value}`, code.options())}).${matcher};`;
  const onElement = (matcher: string, given: string[] = [], options = {}): string =>
    `await expect(${code.one()}).${matcher}(${args(...given, code.options(options))});`;
  switch (type) {
    case 'exists':
      return polled(code.count(), 'toBeGreaterThan(0)');
    case 'notExists':
    case 'countEquals':
      return polled(code.count(), `toBe(${type === 'notExists' ? 0 : Number(expected)})`);
    case 'textContains':
    case 'textEquals': {
      const field = code.inputType();
      if (field === 'password') return { none: "a password field's value is not read" };
      if (field === 'drawn' || field === 'terminal') return { none: 'the text is drawn apart from its field' };
      const isWhole = type === 'textEquals';
      if (!field) return onElement(isWhole ? 'toHaveText' : 'toContainText', [text], { useInnerText: true });
      const read = field.startsWith('select') ? `evaluate(${CHOSEN_LABELS})` : 'inputValue()';
      return polled(`${code.one()}.${read}`, `${isWhole ? 'toBe' : 'toContain'}(${text})`);
    }
    case 'hasAttribute':
      return onElement('toHaveAttribute', [literal(attribute), text]);
    case 'hasClass':
      return onElement('toContainClass', [text]);
    case 'isVisible':
      return onElement('toBeVisible');
    case 'isEnabled':
      return onElement('toBeEnabled');
    case 'urlContains':
      return polled('page.url()', `toContain(${text})`);
    case 'urlEquals':
      return `await expect(page).toHaveURL(${args(text, code.options())});`;
    default:
      code.needs(ERRORS);
      return 'expect(errors).toEqual([]);';
  }
}
