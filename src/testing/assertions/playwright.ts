/** Each assertion as Playwright code. */
import { args, literal, type PlaywrightCode, type PlaywrightForm, type Support } from '../../actions/playwright.js';
import { urlPatternCode } from '../../actions/wait.js';
import { tidy } from '../../protocol/text.js';
import { type Assertion, patternOf } from './input.js';

const ERRORS: Support = {
  setUp: [
    'const errors = [];',
    'context.on("console", (message) => message.type() === "error" && message.args().length && errors.push(message.text()));',
    'context.on("weberror", (uncaught) => errors.push(uncaught.error().message));',
  ],
};

const REQUESTS: Support = {
  setUp: [
    'const requests = new Map();',
    'context.on("request", (request) => requests.set(request, { method: request.method(), url: request.url() }));',
    'context.on("response", (response) => Object.assign(requests.get(response.request()) ?? {}, { status: response.status() }));',
    'context.on("requestfailed", (request) => Object.assign(requests.get(request) ?? {}, { failed: true }));',
  ],
};

const ON_SHOW: Support = {
  functions: String.raw`/** Whether a person sees an element, and its text. toBeVisible and toHaveText also pass on what is transparent or clipped. */
function onShow(locator) {
  return locator.evaluate((root) => {
    const style = getComputedStyle;
    const around = (at) => (at ? [at, ...around(at.assignedSlot ?? at.parentElement ?? at.parentNode.host)] : []);
    const isShut = (box) => box.offsetParent && style(box).overflow !== "visible" && Math.min(box.offsetWidth, box.offsetHeight) <= 1;
    const isShown = (element) => {
      const boxes = around(element).filter((each) => style(each).display !== "contents");
      return style(element).visibility === "visible" && boxes[0].checkVisibility({ opacityProperty: true }) && !boxes.some(isShut);
    };
    const cased = (text, how) => {
      if (how === "capitalize") return text.replace(/(?<![\p{L}\d'’])\p{L}/gu, (letter) => letter.toUpperCase());
      return how === "uppercase" ? text.toUpperCase() : how === "lowercase" ? text.toLowerCase() : text;
    };
    const read = (element) => {
      const { display, textTransform } = style(element);
      if (display === "none" || element.matches("textarea, select")) return "";
      const showsOwn = !element.matches("details:not([open])") && isShown(element);
      const own = (node) => (node instanceof Text && (showsOwn || !node.data.trim()) ? cased(node.data, textTransform) : "");
      const nodes = element.assignedNodes?.().length ? element.assignedNodes() : (element.shadowRoot ?? element).childNodes;
      const text = [...nodes].map((node) => (node instanceof Element ? read(node) : own(node))).join("");
      return /^(inline|contents)/.test(display) && !element.matches("br") ? text : " " + text + " ";
    };
    // These are often transparent, with something else drawn for them.
    const visible = isShown(root.matches("[type=checkbox], [type=radio], input[role=combobox]") ? around(root)[1] : root);
    const value = root.matches("select") ? [...root.selectedOptions].map(({ label }) => label).join(", ") : root.value;
    const text = root.matches("input, textarea, select") ? (visible ? value : "") : root.matches("title") ? root.text : read(root);
    return { visible, text: text.replace(/\s+/g, " ").trim() };
  });
}`,
};

const NO_PASSWORD = { none: "a password field's value is not read" };

function polled(value: string, matcher: string, code: PlaywrightCode): string {
  return `await expect.poll(${args(`() => ${value}`, code.options())}).${matcher};`;
}

function textCode({ type, expected = '' }: Assertion, code: PlaywrightCode): PlaywrightForm {
  const field = code.inputType();
  if (field === 'password') return NO_PASSWORD;
  if (field === 'drawn' || field === 'terminal') return { none: 'the text is drawn apart from its field' };
  code.needs(ON_SHOW);
  const read = `onShow(${code.one()}).then(({ text }) => text)`;
  if (type !== 'textMatches')
    return polled(read, `${type === 'textEquals' ? 'toBe' : 'toContain'}(${code.text(tidy(expected))})`, code);
  const { source, flags } = patternOf(expected);
  return polled(read, `toMatch(new RegExp(${literal(source)}, ${literal(flags)}))`, code);
}

function requestCode({ expected = '', method, status, count }: Assertion, code: PlaywrightCode): string {
  code.needs(REQUESTS);
  code.beforePrevious('requests.clear();');
  const tests = [`${urlPatternCode(expected)}.test(each.url)`];
  if (method) tests.push(`each.method === ${literal(method.toUpperCase())}`);
  const sent = `[...requests.values()].filter((each) => ${tests.join(' && ')})`;
  const found = `${sent}${status ? `.filter((each) => each.status === ${status})` : ''}.length`;
  if (count === undefined) return polled(found, 'toBeGreaterThan(0)', code);
  const counted = status ? `${sent}.some((each) => !each.status && !each.failed) ? "pending" : ${found}` : found;
  return polled(counted, `toBe(${count})`, code);
}

export function assertionCode(assertion: Assertion, code: PlaywrightCode): PlaywrightForm {
  const { type, expected, attribute } = assertion;
  const text = (): string => (expected === undefined ? '' : code.text(expected));
  const onElement = (matcher: string, ...given: string[]): string =>
    `await expect(${code.one()}).${matcher}(${args(...given, code.options())});`;
  switch (type) {
    case 'exists':
      return polled(code.count(), 'toBeGreaterThan(0)', code);
    case 'notExists':
      return polled(code.count(), 'toBe(0)', code);
    case 'countEquals':
      return polled(code.count(), `toBe(${Number(expected)})`, code);
    case 'isHidden':
      return polled(code.count('selector', 'visible'), 'toBe(0)', code);
    case 'textContains':
    case 'textEquals':
    case 'textMatches':
      return textCode(assertion, code);
    case 'valueEquals':
      if (code.inputType() === 'dropdown') return { none: 'the value is drawn apart from its field' };
      if (code.inputType() === 'aria-value')
        return polled(
          `${code.one()}.evaluate((field) => field.ariaValueText ?? field.ariaValueNow)`,
          `toBe(${text()})`,
          code,
        );
      return code.inputType() === 'password' && expected ? NO_PASSWORD : onElement('toHaveValue', text());
    case 'hasAttribute':
      return onElement('toHaveAttribute', literal(attribute), text());
    case 'hasClass':
      return onElement('toContainClass', text());
    case 'isVisible':
      code.needs(ON_SHOW);
      return [onElement('toBeVisible'), polled(`onShow(${code.one()})`, 'toMatchObject({ visible: true })', code)];
    case 'isEnabled':
      return onElement('toBeEnabled');
    case 'isDisabled':
      return onElement('toBeDisabled');
    case 'isChecked':
      return [
        `await expect(${code.one()}).toBeChecked(${code.options({ checked: expected === 'checked' })});`,
        `await expect(${code.one()}).not.toBeChecked({ indeterminate: true });`,
      ];
    case 'urlContains':
      return polled('page.url()', `toContain(${text()})`, code);
    case 'urlEquals':
      return `await expect(page).toHaveURL(${args(text(), code.options())});`;
    case 'requestSent':
      return requestCode(assertion, code);
    case 'consoleNoErrors':
      code.needs(ERRORS);
      return 'expect(errors).toEqual([]);';
  }
}
