/** A small shop, and scenarios for it. Each verdict is model-labelled from what the pages do. */
import type { Site } from '../support/site.js';

export function serveShop(site: Site): void {
  site.page(
    `<h1>Sign in</h1><form><input type="email"><input type="password"><button type="submit">Sign in</button></form>
    <p class="error" hidden>Wrong password</p>
    <script>document.forms[0].onsubmit = (event) => {
      event.preventDefault();
      if (event.target[1].value === 'password123') setTimeout(() => location.assign('/dashboard'), 300);
      else document.querySelector('.error').hidden = false;
    }</script>`,
    '/login',
  );
  site.page('<h1>Dashboard</h1><nav><a href="/products" class="tab active">Products</a></nav>', '/dashboard');
  site.file('["Green tea","Rye bread","Black tea"]', { 'content-type': 'application/json' }, '/api/products');
  site.page(
    `<input id="search"><ul></ul><p>Cart: <b id="cart">0</b></p>
    <script>const show = async () => {
      const names = (await (await fetch('/api/products')).json()).filter((name) => name.includes(search.value));
      document.querySelector('ul').innerHTML = names
        .map((name) => '<li class="product">' + name + ' <button class="add" onclick="cart.textContent++">Add</button>').join('');
      document.body.dataset.query = search.value;
    };
    search.addEventListener('keydown', ({ key }) => key === 'Enter' && show());
    show()</script>`,
    '/products',
  );
  site.page(
    `<select id="country" onchange="chosen.textContent = this.value"><option value="">Choose<option value="no">Norway</select>
    <p id="chosen"></p><label><input type="checkbox" id="terms" onchange="pay.disabled = !this.checked">Agree</label>
    <button id="pay" disabled onclick="alert('Thank you'); this.after('Order placed')">Pay</button>
    <button id="clear" onclick="if (confirm('Sure?')) document.querySelector('#basket').remove()">Clear</button>
    <p id="basket">1 item</p>`,
    '/checkout',
  );
  site.page(
    `<style>.menu ul { display: none } .menu:hover ul { display: block }</style>
    <div class="menu">Account<ul><li><a href="/dashboard">Overview</a></ul></div>
    <div style="height: 3000px"></div><footer>About us</footer>
    <script>new IntersectionObserver(([{ isIntersecting, target }]) => isIntersecting && target.append(' since 1999'))
      .observe(document.querySelector('footer'))</script>`,
    '/about',
  );
  site.page(
    `<h1></h1><script>document.querySelector('h1').append('Theme: ' + (localStorage.theme ?? 'light'))</script>`,
    '/settings',
  );
  site.page('<h1>Reports</h1><script>reports.load()</script>', '/reports');
}

const step = (action: string, fields = {}) => ({ name: action, action, ...fields });
const go = (url: string) => step('navigate', { url });
const click = (selector: string, fields = {}) => step('click', { selector, ...fields });
const type = (selector: string, value: string) => step('type', { selector, value });
const check = (kind: string, fields = {}) => step('assert', { type: kind, timeout: 2000, ...fields });
const signIn = (password: string) => [
  go('/login'),
  type("input[type='email']", 'user@test.com'),
  type("input[type='password']", password),
  click("button[type='submit']"),
];

interface Case {
  scenario: { name: string; steps: object[]; [field: string]: unknown };
  verdict: 'pass' | 'fail';
  /** Why Glance gives the other verdict. */
  glanceIsWrong?: string;
}
const passes = (name: string, steps: object[], fields = {}): Case => ({
  scenario: { name, ...fields, steps },
  verdict: 'pass',
});
const fails = (name: string, steps: object[]): Case => ({ scenario: { name, steps }, verdict: 'fail' });

export const CASES: Case[] = [
  passes('A sign-in with a pause and a screenshot', [
    ...signIn('password123'),
    step('sleep', { ms: 2000 }),
    check('urlContains', { expected: '/dashboard' }),
    step('screenshot', { screenshotName: 'post-login' }),
  ]),
  passes('A wait for a navigation, then attributes and classes', [
    ...signIn('password123'),
    step('waitForNavigation'),
    check('hasAttribute', { selector: 'nav a', attribute: 'href', expected: '/products' }),
    check('hasClass', { selector: 'nav a', expected: 'active' }),
  ]),
  passes(
    'Descriptions, tags and fields of other steps',
    [
      { ...go('/dashboard'), description: 'Open it', selector: '', value: '' },
      step('waitForText', { expected: 'Dashboard', selector: 'h1' }),
      click('text=Products', { expected: 'the list opens', comment: 'by its words' }),
      step('waitForSelector', { selector: '#search', type: 'isVisible' }),
      check('urlContains', { expected: 'products', selector: 'body' }),
      check('consoleNoErrors', { expected: 0 }),
    ],
    { description: 'Smoke test', tags: ['smoke'], author: 'QA' },
  ),
  passes('A search by key, counted as a number', [
    go('/products'),
    step('waitForNetworkIdle'),
    check('countEquals', { selector: '.product', expected: 3 }),
    type('#search', 'tea'),
    step('press', { key: 'Enter' }),
    step('waitForSelector', { selector: '[data-query=tea]' }),
    check('countEquals', { selector: '.product', expected: 2 }),
    check('notExists', { selector: 'text=Rye bread' }),
  ]),
  passes('Selectors with several matches', [
    go('/products'),
    step('waitForSelector', { selector: '.product' }),
    click('.add'),
    click('button:has-text("Add")'),
    check('textContains', { selector: '.product', expected: 'Green tea' }),
    check('textEquals', { selector: '#cart', expected: 2 }),
  ]),
  passes('A form that ends in an alert', [
    go('/checkout'),
    step('select', { selector: '#country', value: 'no' }),
    check('textEquals', { selector: '#chosen', expected: 'no' }),
    click('#terms'),
    check('isEnabled', { selector: '#pay' }),
    click('#pay'),
    step('waitForText', { expected: 'Order placed' }),
  ]),
  passes('A confirm that nobody answers', [go('/checkout'), click('#clear'), check('exists', { selector: '#basket' })]),
  passes('Scrolling and a hover menu', [
    go('/about'),
    step('scroll', { pixels: 500 }),
    step('scroll', { selector: 'footer' }),
    step('waitForText', { expected: 'since 1999' }),
    step('hover', { selector: '.menu' }),
    check('isVisible', { selector: '.menu a' }),
    click('//a[text()="Overview"]'),
    step('waitForText', { expected: 'Dashboard' }),
  ]),
  passes('Scripts that set storage and raise an alert', [
    go('/settings'),
    step('evaluate', { script: "localStorage.setItem('theme', 'dark'); alert('Saved')" }),
    go('/settings'),
    check('textEquals', { selector: 'h1', expected: 'Theme: dark' }),
  ]),
  fails('A button that is not there', [go('/checkout'), click('#refund', { timeout: 1000 }), step('screenshot')]),
  fails('A disabled button', [go('/checkout'), click('#pay', { timeout: 1000 })]),
  fails('A wait after a wrong password', [
    ...signIn('guess-1234'),
    step('waitForText', { expected: 'Dashboard', timeout: 1000 }),
  ]),
  fails('A script that throws', [
    go('/settings'),
    step('evaluate', { script: 'throw new Error("no theme")' }),
    go('/about'),
  ]),
  {
    ...fails('An assertion that does not hold', [
      ...signIn('guess-1234'),
      check('urlContains', { expected: '/dashboard' }),
    ]),
    glanceIsWrong: 'A failed assertion does not fail its scenario.',
  },
  {
    ...fails('An uncaught exception', [go('/reports'), check('consoleNoErrors')]),
    glanceIsWrong: 'It does not see uncaught exceptions.',
  },
];
