import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Served, startServe, testServe } from '../support/serve.js';
import { useSite } from '../support/site.js';
import { expectAccessible, press, shows, takeControl, useViewer } from './support.js';

const site = useSite();
const view = useViewer();
const PATIENCE = { timeout: 15_000 };
const VIEWPORT = { width: 1000, height: 600 };
let server: Served;

beforeAll(async () => {
  server = await startServe();
});
afterAll(() => server?.stop());

const close = (id: string) => fetch(`${server.url}/v1/sessions/${id}`, { method: 'DELETE' });

async function start(id: string, html: string) {
  await server.post('/v1/sessions', { id, viewport: VIEWPORT });
  onTestFinished(async () => void (await close(id)));
  const url = site.page(html);
  await server.act(id, 'browser_navigate', { url });
  return url;
}

const at = (x: number, y: number) => `style="position:absolute;left:${x}px;top:${y}px;width:200px;height:40px"`;

/** Where a point of the agent's page lies in the viewer's window. */
async function onPicture(page: Page, x: number, y: number): Promise<[number, number]> {
  await page.locator('canvas').waitFor();
  const box = await page.locator('canvas').boundingBox();
  if (!box) throw new Error('The picture is not shown.');
  return [box.x + (x * box.width) / VIEWPORT.width, box.y + (y * box.height) / VIEWPORT.height];
}

/** Which of red, green and blue is strongest in the middle of the picture. */
const tint = (page: Page) =>
  page.locator('canvas').evaluate((canvas: HTMLCanvasElement) => {
    const pixel = canvas.getContext('2d')?.getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data ?? [];
    return ['red', 'green', 'blue'].filter((_, channel) => Number(pixel[channel]) > 200).join();
  });

test('a person finds a session, watches it, and reads what each action caused', async () => {
  const { page, errors } = await view(server.url);
  await shows(page, `curl ${server.url}/v1/actions/browser_navigate`);
  const url = await start(
    'watched',
    `<title>Shop</title><body style="background:red"><script>console.error('On load')</script>
    <button onclick="document.body.style.background='blue'; console.error('No stock'); fetch('/missing')">Buy</button>`,
  );
  const card = page.getByRole('link', { name: /Shop/ });
  expect(await card.innerText()).toContain(url);
  expect(await card.innerText()).toContain('Agent has control');
  expect((await card.locator('img').boundingBox())?.width).toBeGreaterThanOrEqual(320);
  await expectAccessible(page);

  await card.press('Enter');
  await expect.poll(() => tint(page), PATIENCE).toBe('red');
  const { body } = await server.act('watched', 'browser_click', { selector: 'Buy' });
  await expect.poll(() => tint(page), PATIENCE).toBe('blue');
  const step = page.getByRole('listitem').filter({ hasText: 'browser_click' });
  expect(await step.locator('pre').textContent()).toBe(body.text);
  expect(await step.innerText()).toMatch(/button "Buy"\s+.* · [\d.]+ m?s · \d+ tokens/);
  expect(await step.locator('.fault').allInnerTexts()).toEqual([
    'Console error No stock',
    `Failed request GET ${site.origin}/missing 404`,
  ]);
  await server.act('watched', 'browser_click', { selector: 'e999' });
  await page.getByRole('img', { name: 'Failed' }).waitFor();
  await expectAccessible(page);

  await page.setViewportSize({ width: 360, height: 740 });
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  await close('watched');
  await shows(page, 'This session has ended');
  expect(await step.count()).toBe(2);
  expect(errors).toEqual([]);
});

test('a person takes over, signs in and gives back, while the agent is refused and learns no password', async () => {
  await start(
    'login',
    `<form onsubmit="event.preventDefault(); document.title = 'Hello ' + user.value + ' ' + (pw.value === 'Tr0ub4dor&é')">
    <input id="user" aria-label="User" ${at(600, 300)}><input id="pw" type="password" aria-label="Password" ${at(600, 360)}>
    <button ${at(600, 420)}>Sign in</button></form>`,
  );
  const address = `${server.url}/#/sessions/login`;
  const { page, errors } = await view(address, { permissions: ['clipboard-write'] });
  await takeControl(page);
  const refused = await server.act('login', 'browser_snapshot');
  expect(refused.status).toBe(409);
  expect(refused.body.error.message).toMatch(/control/);

  const other = await view(address);
  await shows(other.page, 'Someone else has control');
  await other.page.getByRole('img', { name: 'Live view of login' }).waitFor();
  await press(other.page, 'Take control');
  await shows(other.page, 'A person has control of this session already');
  await expectAccessible(other.page);
  await page.reload();
  await page.getByRole('textbox', { name: /^The page/ }).waitFor();

  await page.mouse.click(...(await onPicture(page, 610, 310)));
  await page.keyboard.type('adx');
  await page.keyboard.press('Backspace');
  await page.keyboard.type('a');
  await page.keyboard.press('Tab');
  await page.keyboard.type('Tr0u');
  await page.evaluate(`navigator.clipboard.writeText('b4dor&')`);
  await page.keyboard.press('ControlOrMeta+v');
  await page.keyboard.insertText('é');
  await page.mouse.click(...(await onPicture(page, 790, 450)));
  await shows(page, 'Hello ada true');

  await page.keyboard.press('Shift+Escape');
  await page.keyboard.press('Enter');
  await shows(other.page, 'Agent has control');
  expect((await server.act('login', 'browser_snapshot')).status).toBe(200);
  const stream = await fetch(`${server.url}/v1/sessions/login/journal`);
  await close('login');
  const journal = await stream.text();
  expect(journal).toContain('browser_snapshot');
  expect(journal).not.toMatch(/Tr0u|b4dor/);
  expect(errors).toEqual([]);
  expect(other.errors).toEqual([expect.stringContaining('409')]);
});

test('a person in control scrolls, answers a dialog and changes tabs', async () => {
  await start('tabs', '<title>First</title>');
  const url = site.page(`<body style="height:3000px" onscroll="document.title = 'At ' + scrollY">
    <button ${at(0, 0)} onclick="document.title = 'Named ' + prompt('Which name?', 'none')">Name</button>`);
  await server.act('tabs', 'browser_tab_new', { url });
  const { page, errors } = await view(`${server.url}/#/sessions/tabs`);
  await takeControl(page);
  await page.mouse.click(...(await onPicture(page, 100, 20)));
  await shows(page, 'Which name?');
  expect(await page.getByLabel('Answer').inputValue()).toBe('none');
  await expectAccessible(page);
  await page.getByLabel('Answer').fill('Ada');
  await page.keyboard.press('Enter');
  await shows(page, 'Named Ada');
  await expectAccessible(page);
  await page.mouse.wheel(0, 200);
  await shows(page, 'At 200');
  await press(page, 'First');
  await page.getByRole('img', { name: 'Live picture of First' }).waitFor();
  await press(page, 'Give back');
  await shows(page, 'Agent has control');
  expect(errors).toEqual([]);
});

test('refs lie over their elements, and markup from the page stays text', async () => {
  const markup = '<img src=x onerror=alert(1)><b>bold</b>';
  await start('refs', `<title>${markup}</title><button ${at(500, 300)}>${markup.replaceAll('<', '&lt;')}</button>`);
  const { page, errors } = await view(server.url);
  await page.getByRole('heading', { name: markup }).click();
  await page.getByRole('switch', { name: 'Show refs' }).press('Space');
  const ref = page.getByRole('list', { name: 'Refs' }).getByRole('listitem');
  expect(await ref.innerText()).toBe('e1');
  const [x, y] = await onPicture(page, 500, 300);
  expect(await ref.boundingBox()).toMatchObject({ x: expect.closeTo(x, 0), y: expect.closeTo(y, 0) });
  expect(await page.locator('pre').innerText()).toContain(`button "${markup}"`);
  expect(await page.getByRole('group', { name: 'Tabs' }).innerText()).toBe(markup);
  expect(await page.locator('main img, main b').count()).toBe(0);
  await expectAccessible(page);
  expect(errors).toEqual([]);
});

test('the viewer asks for the API key, and reconnects after the server restarts', async () => {
  const key = 'k3y/with+signs?>>~';
  const env = { TABWRIGHT_API_KEY: key };
  const paint = (served: Served, colour: string) =>
    served.post(
      '/v1/actions/browser_navigate',
      { url: site.page(`<title>All ${colour}</title><body style="background:${colour}">`) },
      { authorization: `Bearer ${key}` },
    );
  const first = await testServe({ env });
  await paint(first, 'red');
  const { page, errors } = await view(`${first.url}/#/sessions/default`);
  await page.getByLabel('API key').fill('wrong');
  await page.keyboard.press('Enter');
  await shows(page, 'did not accept that key');
  await expectAccessible(page);
  await page.getByLabel('API key').fill(key);
  await page.keyboard.press('Enter');
  await expect.poll(() => tint(page), PATIENCE).toBe('red');
  await takeControl(page);
  expect(errors).toEqual([expect.stringContaining('401'), expect.stringContaining('401')]);

  await first.stop();
  await shows(page, 'Reconnecting');
  await paint(await testServe({ env, args: ['--port', new URL(first.url).port] }), 'blue');
  await expect.poll(() => tint(page), PATIENCE).toBe('blue');
  await shows(page, 'Title: All blue');
  await shows(page, 'Agent has control');
  expect(await page.getByText(/Reconnecting|All red/).count()).toBe(0);
});
