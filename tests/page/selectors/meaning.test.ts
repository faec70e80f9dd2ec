import { expect, test } from 'vitest';
import { refOf, useAgent } from '../../support/mcp.js';
import { BRIEFLY, useStage } from '../../support/stage.js';

const { open, call, fail, click, type, done, evaluate } = useStage(useAgent());
const count = async (selector: string) =>
  Number(/Actual: (\d+)/.exec(await call('test_assert', { type: 'exists', selector, timeout: 0 }))?.[1]);

test('a selector that is not understood is refused by its cause, even where nothing could match', async () => {
  await open('<p class=error>Card declined</p><button>Pay</button>');
  for (const [selector, cause] of [
    ['p[class=error', 'closing quote or ]'],
    ['.error:contains("declined")', 'use :has-text()'],
    ['p.error:first', '\\":first\\" is not a known pseudo-class'],
    ['li:eq(2)', ':eq(2)'],
    [':is(p, p:frist)', ':frist'],
    ['p:has-text(declined)', 'quoted text'],
    ['p:not(.ok', ') to close :not('],
    ['p::before', 'pseudo-element'],
    ['#1abc', 'not valid CSS'],
    ['[data-id=1]', 'not valid CSS'],
    ['div >', 'expected a selector'],
    ['ul li,', 'expected a selector'],
    ['button >>', 'expected a selector'],
    ['form >> Sign in', 'text needs text='],
    ['#none >> role=buton', 'not an ARIA role'],
    ['role=button[nmae="Pay"]', '[nmae] is none of'],
    ['role=button[name="Pay]', 'quoted text'],
    ['role=button[checked]', 'only for checkbox'],
    ['role=checkbox[checked=yes]', 'true, false or mixed'],
    ['#none >> text=/(/', 'Invalid regular expression'],
    ['text="Pay', 'must end with it'],
    ['#none >> xpath=//p[', 'not an XPath'],
    ['//p/text()', 'no element'],
    ['p >> visible=yes', 'true or false'],
    ['testid=pay', 'testid= is none of'],
    ['getByRole("button")', 'If it is text'],
    ['button "Pay"', 'If it is text'],
    ['/html/body/p', 'If it is text'],
    ['e999999', 'unknown'],
  ]) {
    const error = await fail('test_assert', { type: 'notExists', selector });
    expect.soft(error.replaceAll('\\"', '"'), selector).toContain(cause.replaceAll('\\"', '"'));
    expect.soft(error).toContain('[BAD_INPUT]');
  }
});

test('waits and actions refuse it too', async () => {
  await open('<p class=error>Card declined</p>');
  const selector = 'p[class=error';
  expect(await fail('browser_wait', { selector, gone: true })).toContain('[BAD_INPUT]');
  expect(await fail('browser_wait', { selector: 'e999999', gone: true })).toContain('[BAD_INPUT]');
  expect(await fail('browser_click', { selector })).toContain('[BAD_INPUT]');
  expect(await fail('browser_snapshot', { selector })).toContain('[BAD_INPUT]');
});

test('prose with punctuation is text, there or not', async () => {
  const phrases = [
    'Total: $5.00',
    'Loading...',
    'Save (2)',
    "Don't save",
    'Are you sure?',
    'a@example.com',
    '50%',
    'Step 1/3',
    'x = 5',
    '+ Add',
    'Note: see [1]',
    '1. Start',
    'Error: not found',
  ];
  await open('<p>Nothing</p>');
  for (const phrase of phrases) expect.soft(await count(phrase), phrase).toBe(0);
  const likeSelectors = ['#1234', 'Next >>', 'Home >> Tools', '/about', 'a=b'];
  await open([...phrases, ...likeSelectors].map((phrase) => `<p>${phrase}</p>`).join(''));
  for (const phrase of [...phrases, ...likeSelectors]) expect.soft(await count(phrase), phrase).toBe(1);
});

test('a mixed checkbox is told from a checked one', async () => {
  await open(`<input type=checkbox checked onclick="did('checked')"><input type=checkbox id=m onclick="did('mixed')">
    <script>m.indeterminate = true</script>`);
  await click('role=checkbox[checked=mixed]');
  expect(await done()).toEqual(['mixed']);
});

test('closed shadow roots are searched as open ones are', async () => {
  await open(
    `<div id=host>Pay</div><script>host.attachShadow({ mode: 'closed' }).innerHTML = '<button><slot></slot> now</button>'</script>`,
  );
  for (const selector of ['#host > button', 'role=button[name="Pay now"]', 'div:has(button)', 'text=now'])
    expect.soft(await count(selector), selector).toBe(1);
});

test('an action also takes the role and name that a snapshot printed', async () => {
  const view = await open(`<details><summary onclick="did('more')">More</summary></details>
    <label>Name <span aria-hidden=true>*</span><input></label><p onclick="did('words')">Two <b>words</b></p>`);
  expect(refOf(view, 'button', 'More')).toBeDefined();
  await click('role=button[name="More"]');
  await click('text="Two words"');
  await type('label="Name"', 'Ada');
  expect(await done()).toEqual(['more', 'words']);
  expect(await evaluate('document.querySelector("input").value')).toBe('Ada');
  expect(await fail('browser_click', { selector: 'role=button[name="Mor"]', ...BRIEFLY })).toContain('[NOT_FOUND]');
});

test('a ref that was given and whose element has gone does not exist', async () => {
  const selector = refOf(await open('<button onclick="this.remove()">Close</button>'), 'button', 'Close');
  await click(selector);
  expect(await count(selector)).toBe(0);
});
