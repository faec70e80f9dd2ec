import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { captured, cursorOf, testAgent, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();
const agent = useAgent();
const call = (name: string, input = {}) => agent().call(`browser_${name}`, input);
const open = (html: string) => call('navigate', { url: site.page(html) });
const answer = (status: number, body: string, headers = {}) =>
  site.route((_, response) => response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(body));
const idIn = (reply: string) => captured(reply, /\[(r\d+)\]/);

async function pressing(code: string, head = '') {
  await open(
    `${head}<button>Go</button><script>document.querySelector('button').onclick = function go() { ${code} }</script>`,
  );
  return call('click', { selector: 'Go' });
}

const CART = `interface Cart {\n  owner: { name: string };\n}\nfunction greet(cart: Cart) {\n  return cart.owner.name;\n}`;
const compiled = (sourcemap: 'inline' | 'external') =>
  transformSync(CART, { loader: 'ts', sourcefile: 'src/cart.ts', sourcemap, minifyWhitespace: true });
const linkedTo = (map: string) =>
  `<script src="${site.script(`${compiled('external').code}//# sourceMappingURL=${map}`)}"></script>`;

test.each([{}, { 'cache-control': 'no-store' }])(
  'a failed request shows a body that nobody read: %o',
  async (headers) => {
    const reply = await pressing(`fetch('${answer(500, '{"error":"no such column"}', headers)}', { method: 'POST' })`);
    expect(reply).toMatch(/Failed request: POST \S+ 500 \[r\d+\]: .*no such column/);
  },
);

test('one request in full has its sender and pages of its bodies, and no credential', async () => {
  const body = JSON.stringify({
    accessToken: 'opensesame-1',
    echo: 'hidden-bearer',
    rows: 'row '.repeat(3000),
    z: 'END',
  });
  const url = answer(200, body, { 'set-cookie': 'sid=crumbs-of-it; HttpOnly' });
  const reply = await pressing(`fetch('${url}', { method: 'POST', headers: { authorization: 'Bearer hidden-bearer' },
    body: JSON.stringify({ user: 'ada', password: 'hunter22' }) }).then((response) => response.text())`);
  const pages = [await call('network_requests', { id: idIn(reply) })];
  for (let cursor = cursorOf(pages[0] ?? ''); cursor; cursor = cursorOf(pages.at(-1) ?? ''))
    pages.push(await call('network_requests', { id: idIn(reply), cursor }));
  expect(pages[0]).toMatch(/Sent by: go \(p\d+:2\).*Bearer ••••.*sid=••••; HttpOnly.*Request body: .*ada/s);
  expect(pages.at(-1)).toContain('END');
  expect(pages.join()).not.toMatch(/opensesame|hidden-bearer|hunter22|crumbs/);
  expect(await agent().fail('browser_network_requests', { id: 'r99999' })).toContain('NOT_FOUND');
});

test('GraphQL errors and CORS are failures, and a list of errors elsewhere is not', async () => {
  const errors = '{"errors":[{"message":"Unknown field"}]}';
  const reply =
    await pressing(`const post = (url, body) => fetch(url, { method: 'POST', body }).then((r) => r.text(), did);
    post('${answer(200, errors)}', '{"query":"{ me }"}'); post('${answer(200, errors)}', '{}');
    post('${site.named(answer(200, '{}'))}')`);
  expect(reply).toMatch(/Failed request: POST \S+ 200 with GraphQL errors \[r\d+\]: .*Unknown field/);
  expect(reply).toContain('blocked by CORS (MissingAllowOriginHeader)');
  expect(reply.match(/^Sent:/gm)).toHaveLength(1);
});

test("a WebSocket's messages are kept", async () => {
  await pressing(`const socket = new WebSocket('ws://${site.host}/live'); socket.onopen = () => socket.send('ping');
    socket.onmessage = ({ data }) => document.body.append(data)`);
  await call('wait', { text: 'echo:ping' });
  const id = idIn(await call('network_requests', { urlPattern: '/live' }));
  expect(await call('network_requests', { id })).toContain('Sent: "ping"\nReceived: "echo:ping"');
});

test.each([
  ['inline', () => `<script src="${site.script(compiled('inline').code)}"></script>`],
  ['linked', () => linkedTo(site.file(compiled('external').map, {}))],
  [
    'evaluated',
    () =>
      `<script>eval(${JSON.stringify(`${compiled('inline').code}//# sourceURL=webpack-internal:///./x.js`)})</script>`,
  ],
])('an error is placed by a map that is %s, unseen by the page', async (_, head) => {
  expect(await pressing('greet({})', head())).toMatch(/Console error: .*TypeError.* \(src\/cart\.ts:5\)/);
  expect(await call('console_messages', { clear: true })).toMatch(/at greet \(src\/cart\.ts:5\)\n {2}at \S*go /);
  const fetched = `performance.getEntriesByType('resource').filter((each) => each.initiatorType === 'fetch').length`;
  expect(await agent().evaluate(fetched)).toBe(0);
});

test('a map is not fetched against the URL rules, even by a redirect', async () => {
  const guarded = await testAgent({ env: { BROWSER_ALLOW: site.origin } });
  const map = site.file(compiled('external').map, { 'access-control-allow-origin': '*' });
  for (const link of [site.named(map), site.redirect(site.named(map))]) {
    const url = site.page(`${linkedTo(link)}<script>greet({})</script>`);
    expect(await guarded.call('browser_navigate', { url })).toMatch(/Console error: .*:1 as served\)/);
  }
  expect(site.hits(map)).toBe(0);
});

test('the map of a later build does not place the code that the page still runs', async () => {
  let source = CART;
  const build = () => transformSync(source, { loader: 'ts', sourcefile: 'src/cart.ts', sourcemap: true });
  const map = site.route((_, response) => response.end(build().map));
  const headers = { 'content-type': 'text/javascript', 'cache-control': 'max-age=99' };
  const script = site.route((_, response) =>
    response.writeHead(200, headers).end(`${build().code}//# sourceMappingURL=${map}`),
  );
  await open(`<script src="${script}"></script><button onclick="greet({})">Go</button>`);
  source = `let tax;\nlet total;\n${CART}`;
  expect(await call('click', { selector: 'Go' })).toMatch(/Console error: .*:2 as served\)/);
});

test('a promise that the browser rejects is not blamed on the first line of the page', async () => {
  const reply = await pressing(`fetch('${answer(200, '<html>')}').then((response) => response.json())`);
  expect(reply).toMatch(/Console error: .*is not valid JSON"$/m);
});

test('the console applies formats and prints nested objects without running getters', async () => {
  await open(
    `<script>console.log('%c%s has %d', 'color: red', 'Ada', 3, { a: { b: [{ c: 1 }] }, get d() { did('d') } })</script>`,
  );
  expect(await call('console_messages')).toContain('Ada has 3 {a: {b: [{c: 1}]}, d: (getter)}');
  expect(await agent().evaluate('done')).toEqual([]);
});

test('a slow handler is named', async () => {
  const reply = await pressing('for (const end = performance.now() + 260; performance.now() < end; );');
  expect(reply).toMatch(/Slow: \d+ ms in go \(p\d+:2\)/);
});

test('inspect traces styles and obstacles to their rules, and evaluate takes the element', async () => {
  const css =
    '.a { color: red !important }\n#b { color: blue; margin: 3px }\n.veil { position: fixed; inset: 0;\nz-index: 5 }\n.off { display: none }';
  site.file(css, { 'content-type': 'text/css' }, '/look.css');
  await open(`<link rel="stylesheet" href="/look.css"><button id="b" class="a">Go</button><div class="veil"></div>
    <p class="off"><i>x</i></p><script>b.addEventListener('click', function save() {}); b.mine = 7</script>`);
  const reply = await call('inspect', { selector: '#b', styles: ['color', 'marginTop', 'colour'] });
  expect(reply).toMatch(/Covered by div\.veil \[ref=e\d+\].*\n.*\(look\.css:4\)/);
  expect(reply).toMatch(/set by "\.a .*\(look\.css:1\)\n {2}overrides "#b .*\(look\.css:2\)/);
  expect(reply).toMatch(/margin-top: 3px\n {2}set by "#b \{ margin: 3px \}"/);
  expect(reply).toMatch(/"colour" is not a CSS property.*Listener: click: save \(p\d+:3\)/s);
  expect(await call('inspect', { selector: 'css=i' })).toMatch(/Hidden by display: none on p\.off.*\n.*look\.css:5/);
  expect(await call('evaluate', { selector: '#b', script: 'async (element) => element.mine;' })).toContain('\n7');
  expect(await agent().fail('browser_evaluate', { selector: '#b', script: '1' })).toContain('must be a function');
});

test('inspect follows logical properties, `var()`, `all` and animations', async () => {
  await open(`<style>* { margin: 0; width: 5px; top: 0; color: red; opacity: 1 } @keyframes dim { to { opacity: 0.5 } }
    p { margin-inline: 1px var(--none, 2px); inline-size: 9px; inset-block: 3px; animation: dim 0s forwards } b { all: initial }
    </style><p id="a">a</p><p id="b" dir="rtl" style="margin-right: 7px">b</p><b>c</b>`);
  const inspected = (selector: string, ...styles: string[]) => call('inspect', { selector, styles });
  const reply = await inspected('#a', 'margin-left', 'width', 'top', 'opacity');
  const setters = [...reply.matchAll(/set by "(?:p \{ )?([^:"]+)/g)].map(([, name]) => name);
  expect(setters).toEqual(['margin-inline', 'inline-size', 'inset-block', '@keyframes dim']);
  expect(await inspected('#b', 'margin-inline-start')).toContain('7px\n  set by "margin-right: 7px"');
  expect(await inspected('css=b', 'color')).toContain('set by "b { all: initial }"');
});

test('inspect names the handlers that Svelte and jQuery keep on elements', async () => {
  await open(`<ul id="list"><button id="b">Go</button></ul><script>
    b[Symbol('events')] = { click: function save() {} }; b.__input = [function edit() {}, 1];
    const on = (selector, handler) => ({ origType: 'click', selector, handler });
    list.jQuery3710 = { events: { click: [on('a, button', function remove() {}), on('i', function other() {})] } }</script>`);
  const reply = await call('inspect', { selector: '#b' });
  const heard = reply.match(/(?<=Listener: ).*(?= \()/g);
  expect(heard).toEqual(['input: edit', 'click: save', 'click on ul#list: remove']);
});

test('an audit ranks faults with refs that work, and passes over what is meant', async () => {
  await open(`<title>Shop</title><main><h1>Shop</h1><button id="bare"></button><img src="/none.png" alt="Pot">
    <div id="wide" style="width: 3000px"><p>Wide</p></div><p id="cut" style="width: 30px; overflow: hidden">Marigolds</p>
    <p id="meant" style="width: 30px; overflow: hidden; text-overflow: ellipsis">Marigolds</p>
    <div><span id="under" style="position: absolute">Under it</span><span id="over">Over it</span></div></main>`);
  const reply = await call('audit');
  expect(reply).toMatch(/^Problems found: .*layout 4.*\n\[critical\] .*button-name.*\n {2}button#bare/);
  for (const line of [
    /sideways.*\n {2}div#wide/,
    /Broken image\n.*none\.png/,
    /cut off\n {2}p#cut/,
    /#under.*#over/,
    /CLS 0/,
  ])
    expect(reply).toMatch(line);
  expect(reply).not.toContain('#meant');
  expect(await call('inspect', { selector: captured(reply, /#wide.*?ref=(e\d+)/) })).toContain('Box: 3000×');
  expect(await agent().evaluate('typeof axe')).toBe('undefined');
});
