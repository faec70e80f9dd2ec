import { afterAll, expect, test } from 'vitest';
import { removeFolder } from '../support/folders.js';
import { refOf } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { PATIENCE } from './mock-relay.js';
import { usePairing } from './pairing.js';
import { passwordManager } from './password-manager.js';

const site = useSite();
const manager = passwordManager();
const pairing = usePairing(
  ({ port }) => ({ localPort: port }),
  () => ({ others: [manager] }),
);
const { relay } = pairing;
afterAll(() => removeFolder(manager));

const FORM = `<input type="email" aria-label="Email" onkeydown="did(event.key)" onblur="did('blur')">
  <button onclick="this.after('Sent ' + document.querySelector('input').value)">Send</button>`;
const SHOW_MENU = "document.dispatchEvent(new Event('show-menu'))";

test.each(['', 'data-steered'])('typing goes on, once, when a password manager opens its menu %s', async (mode) => {
  const agent = relay.agent();
  const view = await agent.run('navigate', {
    url: site.page(`<body ${mode}>${FORM}<script>console.error('Old')</script>`),
  });
  const typed = await agent.run('type', { selector: refOf(view, 'textbox', 'Email'), text: 'ada@b.c' });
  expect(typed).toMatch(/Typed.*Another extension's frame.* made Chrome detach from t1/s);
  expect(typed).not.toContain('Old');
  expect(await agent.run('evaluate', { script: 'done.join("")' })).toContain('"ada@b.c"');
  expect(await agent.run('click', { selector: refOf(view, 'button', 'Send') })).toContain('Sent ada@b.c');
});

test("a click that brings a frame is made once, its effects are told, and another site's frame keeps its refs", async () => {
  const agent = relay.agent();
  const inner = site.named(site.page(`<button onclick="this.after('Inner pressed')">Inner</button>`));
  const script = `did('click'); ${SHOW_MENU}; setTimeout(() => this.after('Pressed ' + done.length), 300)`;
  const view = await agent.run('navigate', {
    url: site.page(`<button onclick="${script}">Go</button><iframe src="${inner}"></iframe>`),
  });
  expect(await agent.run('click', { selector: 'Go' })).toContain('Pressed 1');
  expect(await agent.run('click', { selector: refOf(view, 'button', 'Inner') })).toContain('Inner pressed');
});

test("typing goes on in a field of another site's frame", async () => {
  const agent = relay.agent();
  const view = await agent.run('navigate', {
    url: site.page(`<iframe src="${site.named(site.page(FORM))}"></iframe>`),
  });
  expect(await agent.run('type', { selector: refOf(view, 'textbox', 'Email'), text: 'ada@b.c' })).toContain('Typed');
  expect(await agent.run('click', { selector: refOf(view, 'button', 'Send') })).toContain('Sent ada@b.c');
});

test('a navigation that happens while Chrome has detached is followed', async () => {
  const agent = relay.agent();
  const next = site.page('<h1>Next page</h1>');
  await agent.run('navigate', { url: site.page(`<button onclick="${SHOW_MENU}; location = '${next}'">Go</button>`) });
  expect(await agent.run('click', { selector: 'Go' })).toContain('Next page');
});

test('a frame that is always there comes back for the person, and makes way again for the agent', async () => {
  const agent = relay.agent();
  const url = site.page(`<body data-always><h1>Article</h1>${FORM}`);
  expect(await agent.run('navigate', { url })).toContain('Article');
  const page = await pairing.person.page(url);
  const menus = () => page.evaluate('document.body.dataset.menus');
  const before = await menus();
  await page.click('Send');
  await expect.poll(menus, PATIENCE).toBe(`${before}+`);
  expect(await agent.run('snapshot')).toContain('Sent');
  await agent.release();
  await expect.poll(menus, PATIENCE).toBe(`${before}++`);
  expect(await agent.run('snapshot')).toContain('Article');
});

test('a script whose result is lost is not run again, and the error names the cause', async () => {
  const agent = relay.agent();
  await agent.run('navigate', { url: site.page('Start') });
  const script = `did('ran'); ${SHOW_MENU}; new Promise(() => {})`;
  expect(await agent.run('evaluate', { script })).toMatch(/Another extension's frame.*UNCERTAIN/s);
  expect(await agent.run('evaluate', { script: 'done.join()' })).toContain('"ran"');
});
