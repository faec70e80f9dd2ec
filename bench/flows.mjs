// Flows on the benchmark's site. Each step is written as a scenario's and as a line of Playwright Test.
import { ACCOUNT } from './site.mjs';

const js = JSON.stringify;
const go = (url) => ({ scenario: { action: 'navigate', url }, code: `page.goto(${js(url)})` });
const click = (selector) => ({
  scenario: { action: 'click', selector },
  code: `page.locator(${js(selector)}).click()`,
});
const type = (selector, value) => ({
  scenario: { action: 'type', selector, value },
  code: `page.locator(${js(selector)}).fill(${js(value)})`,
});
const assertion = (kind, matcher) => (selector, expected) => ({
  scenario: { action: 'assert', type: kind, selector, expected },
  code: `expect(page.locator(${js(selector)})).${matcher}(${js(expected) ?? ''})`,
});
const hasText = assertion('textEquals', 'toHaveText');
const hasValue = assertion('valueEquals', 'toHaveValue');
const hasCount = assertion('countEquals', 'toHaveCount');
const isChecked = assertion('isChecked', 'toBeChecked');

const editBerth = (n) => {
  const path = `/berths/${(n % 12) + 1}`;
  return {
    edit: { path, vessel: `Tern ${n}` },
    steps: [
      go('/sign-in'),
      type('[name=email]', ACCOUNT.email),
      type('[name=password]', ACCOUNT.password),
      click('role=button[name="Sign in"]'),
      hasText('h1', 'Berths'),
      click(`a[href="${path}"]`),
      type('[name=vessel]', `Tern ${n}`),
      click('role=button[name="Save"]'),
      hasText('[role=status]', 'Changes saved'),
    ],
  };
};

const fillForm = (n) => ({
  steps: [
    go('/form'),
    ...['vessel', 'master', 'origin', 'destination', 'cargo'].map((name) => type(`[name=${name}]`, `${name} ${n}`)),
    click('[type=checkbox]'),
    click('role=button[name="Count"]'),
    hasValue('[name=cargo]', `cargo ${n}`),
    isChecked('[type=checkbox]'),
    hasText('span', '1'),
  ],
});

const pingBuoys = (n) => {
  const rows = [1, 50 + (n % 50), 200].map((row) => `tbody tr:nth-child(${row})`);
  return {
    steps: [
      go('/table?rows=200'),
      hasCount('tbody tr', 200),
      ...rows.flatMap((row, index) => [click(`${row} button`), hasText(`${row} span`, String(index + 1))]),
    ],
  };
};

const KINDS = [editBerth, fillForm, pingBuoys];

/** Their names sort in this order. `edit` is what the server must get from one. */
export function flows(count) {
  return Array.from({ length: count }, (_, n) => ({
    name: `flow-${String(n).padStart(4, '0')}`,
    ...KINDS[n % KINDS.length](n),
  }));
}
