import { execa } from 'execa';
import { afterAll, beforeAll, expect } from 'vitest';
import { makeFolder, putFile, removeFolder } from '../support/folders.js';
import { BIN, serverEnv } from '../support/mcp.js';
import { Site, useSite } from '../support/site.js';

export const tabwright = (cwd: string, args: string[], env = {}) =>
  execa(process.execPath, [BIN, ...args], { cwd, env: serverEnv(env), extendEnv: false, reject: false });

const STYLE = `body { font: 16px sans-serif; margin: 32px }
#toast { color: #15753b }
#receipt:not(:empty) { padding: 12px; background: #e0f0ff }`;

const script = (api: string) => `
const $ = (selector) => document.querySelector(selector);
const post = (path, body) => fetch('${api}' + path, { method: 'POST', body: JSON.stringify(body) }).then((r) => r.json());
let products = [];
let count = 0;
const draw = () => { $('#products').innerHTML = products.map((p) => '<li>' + p.name + ' $' + p.price).join(''); };
$('h1').textContent = 'Corner shop';
fetch('${api}/products').then((r) => r.json()).then((list) => { products = list; draw(); });
$('#sort').onclick = () => {
  products.sort((a, b) => a.price - b.price);
  draw();
};
$('#add').onclick = () => {
  count += Number($('#quantity').value);
  $('#total').textContent = count * products[0].price;
  post('/events', { added: count });
};
$('#open').onclick = () => {
  $('#open').setAttribute('aria-expanded', 'true');
  $('#cart').innerHTML = '<button id="order">Place order</button>';
  $('#order').addEventListener('click', order);
};
async function order() {
  const { id } = await post('/orders', { count });
  $('#receipt').textContent = 'Order ' + id;
  $('#toast').textContent = 'Sending';
  setTimeout(() => { $('#toast').textContent = 'Thank you'; }, 300);
}`;

const STEPS = [
  { name: 'Open the shop', action: 'navigate', url: '/' },
  { name: 'Sort by price', action: 'click', selector: '#sort' },
  { name: 'Choose three', action: 'type', selector: '#quantity', value: '3' },
  { name: 'Add to the cart', action: 'click', selector: '#add' },
  { name: 'Open the cart', action: 'click', selector: '#open' },
  { name: 'Place the order', action: 'click', selector: 'Place order' },
];

/** Each changes one line of the front end. `says` is in what the replay tells of `step`. */
export const FAULTS = [
  {
    name: 'a text',
    from: 'Corner shop',
    to: 'Corner shed',
    step: 0,
    says: /Changed: heading "Corner shop".* → heading "Corner shed"/,
  },
  {
    name: 'a sort order',
    from: 'a.price - b.price',
    to: 'b.price - a.price',
    step: 1,
    says: /Moved: text "Cheese.*before text "Bread/,
  },
  {
    name: 'arithmetic',
    from: 'count * products',
    to: 'count + products',
    step: 3,
    says: /Changed: text "6" → text "5"/,
  },
  {
    name: 'a missing request',
    from: "post('/events', { added: count });",
    to: '',
    step: 3,
    says: /Not sent: POST \S+\/events/,
  },
  {
    name: 'an aria attribute',
    from: "expanded', 'true'",
    to: "expanded', 'false'",
    step: 4,
    says: /expanded=true.* → .*expanded=false/,
  },
  { name: 'a renamed control', from: 'Place order', to: 'Buy', step: 4, says: /button "Place order".*button "Buy"/s },
  { name: 'a handler', from: "'click', order", to: "'dblclick', order", step: 5, says: /Gone: text "Order 17"/ },
  { name: "a request's body", from: '{ count }', to: '{ count: 1 }', step: 5, says: /its body.*"count":3.*"count":1/s },
  { name: "a timer's length", from: '300', to: '3000', step: 5, says: /"Thank you" → text "Sending"/ },
  { name: 'CSS only', from: '#e0f0ff', to: '#e0f4ff', step: 5, says: /Redrawn: \d+ of 921600 pixels/ },
];

/** A shop that has been captured as `shop.capsule`. Its API is then off, and its front end still runs. */
export function useShop() {
  const [front, api, cwd] = [useSite(), new Site(), makeFolder()];

  const next = useSite();

  function deploy({ from = '', to = '', bundle = 'app' } = {}, site = front) {
    const serve = (text: string, type: string, path: string) =>
      new URL(site.file(text.replace(from, to), { 'content-type': type }, path)).pathname;
    site.page(
      `<link rel="stylesheet" href="${serve(STYLE, 'text/css', `/${bundle}.css`)}"><h1></h1><ul id="products"></ul>
      <button id="sort">Sort</button> <input id="quantity" aria-label="Quantity"> <button id="add">Add</button>
      <p>Total: <output id="total">0</output></p><button id="open" aria-expanded="false">Cart</button>
      <p id="cart"></p><p id="receipt"></p><p id="toast"></p>
      <script src="${serve(script(api.origin), 'text/javascript', `/${bundle}.js`)}"></script>`,
      '/',
    );
  }

  beforeAll(async () => {
    await api.start();
    const products = Object.entries({ Apples: 4, Bread: 2, Cheese: 9 }).map(([name, price]) => ({ name, price }));
    for (const [path, body] of Object.entries({ '/products': products, '/events': {}, '/orders': { id: 17 } }))
      api.file(JSON.stringify(body), { 'access-control-allow-origin': '*' }, path);
    deploy();
    putFile(cwd, 'shop.json', JSON.stringify({ name: 'Shop', steps: STEPS }));
    const run = await tabwright(cwd, [
      'capture',
      '--scenario',
      'shop.json',
      '--base-url',
      front.origin,
      '-o',
      'shop.capsule',
    ]);
    await api.close();
    expect(run).toMatchObject({ exitCode: 0, stderr: '', stdout: expect.stringContaining('Step 5: Place the order') });
  }, 60_000);
  afterAll(() => removeFolder(cwd));

  function replayLive(change: Parameters<typeof deploy>[0], ...args: string[]) {
    deploy(change);
    return tabwright(cwd, ['replay', 'shop.capsule', '--live', front.origin, ...args]);
  }
  /** The new build is on another port. */
  function replayAgainst(change: Parameters<typeof deploy>[0], ...args: string[]) {
    deploy({ bundle: 'main-9c1e', ...change }, next);
    return tabwright(cwd, ['replay', ...(args.length ? args : ['shop.capsule']), '--against', next.origin]);
  }
  return { cwd, front, next, replayLive, replayAgainst };
}
