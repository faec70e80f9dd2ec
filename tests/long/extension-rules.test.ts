import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MockRelay, PATIENCE } from '../extension/mock-relay.js';
import { press, usePairing } from '../extension/pairing.js';
import { makeFolder, putFile } from '../support/folders.js';
import { captured } from '../support/mcp.js';
import { startPerson } from '../support/person.js';
import { useSite } from '../support/site.js';

const site = useSite();

function profileWith(preferences: object): { folder: string } {
  const folder = makeFolder();
  const download = { default_directory: join(folder, 'Downloads') };
  putFile(folder, 'profile/Default/Preferences', JSON.stringify({ download, ...preferences }));
  return { folder };
}

const attachment = (name: string) => site.file(`In ${name}`, { 'content-disposition': `attachment; filename=${name}` });

describe('with a local relay', () => {
  const pairing = usePairing(
    ({ port }) => ({ localPort: port }),
    () => profileWith({}),
  );
  const { relay } = pairing;

  test.each([
    '<input type="password">',
    '<input autocomplete="cc-number">',
    '<label>Card number <input name="n"></label>',
    '<input name="cardCvc">',
    '<iframe srcdoc="<input type=password>"></iframe>',
    `<sign-in></sign-in><script>document.querySelector('sign-in').attachShadow({ mode: 'closed' }).innerHTML = '<input type=password>'</script>`,
  ])('a page that shows %s is sensitive', async (field) => {
    const agent = relay.agent();
    const heard = relay.heard.length;
    const url = site.page(`<title>hush</title><h1>hush</h1>${field}`, '/sso/authorize');
    expect(await agent.run('navigate', { url })).toContain('password or card field');
    expect(await agent.run('screenshot')).toContain('sensitive_page');
    expect(await agent.run('evaluate', { script: 'document.title' })).toContain('sensitive_page');
    expect(relay.heard.slice(heard).filter((each) => each.includes('hush'))).toEqual([]);
  });

  test('a page is sensitive only while its field shows', async () => {
    const agent = relay.agent();
    const url = site.page(
      `<h1>Branches</h1><input aria-label="Gift card number"><button onclick="box.show()">Account</button>
      <dialog id="box"><input type="password"></dialog>`,
      '/docs/how-to-checkout-a-branch',
    );
    expect(await agent.run('navigate', { url })).toContain('Branches');
    expect(await agent.run('click', { selector: 'Account' })).toContain('sensitive_page');
    await (await pairing.person.page(url)).evaluate('box.close()');
    expect(await agent.run('snapshot')).toContain('Branches');
  });

  test.each([
    ['its address', '/payment', '<input>'],
    ['its field', '/v3/inner', '<input autocomplete="cc-number">'],
  ])("another site's frame that is sensitive by %s is hidden, and its page is not", async (_, path, field) => {
    const agent = relay.agent();
    const heard = relay.heard.length;
    const frame = site.named(site.page(`<body style="background: rgb(200 10 20)">hush ${field}`, path));
    const url =
      site.page(`<h1>Basket</h1><button>Before</button><iframe src="${frame}" style="opacity: 1 !important"></iframe>
      <div style="height: 2000px; background: rgb(30 40 210)"></div>`);
    const view = await agent.run('navigate', { url });
    expect(view).toMatch(/Basket.*hidden: a payment or sign-in frame/s);
    expect(await agent.run('read')).toContain('Basket');
    for (const input of [{}, { fullPage: true }]) {
      const { data } = PNG.sync.read(readFileSync(await agent.screenshot(input)));
      const has = (colour: number[]) => data.includes(Buffer.from([...colour, ...colour]));
      expect({ red: has([200, 10, 20, 255]), blue: has([30, 40, 210, 255]) }).toEqual({ red: false, blue: true });
    }
    expect(await agent.run('evaluate', { script: 'document.getAnimations().length + " masks"' })).toContain('0 masks');
    await agent.run('click', { selector: 'Before' });
    await agent.run('press_key', { key: 'Tab' });
    expect(await agent.run('press_key', { key: '4' })).toContain('would go to a hidden frame');
    expect(relay.heard.slice(heard).filter((each) => each.includes('hush'))).toEqual([]);
  });

  test.each([
    ['a link', (url: string) => `<a href="${url}">Save</a>`],
    ['a redirect', (url: string) => `<a href="${site.redirect(url)}">Save</a>`],
    ['a popup', (url: string) => `<a target="_blank" href="${url}">Save</a>`],
    [
      'a blob',
      () =>
        `<a download="report.txt" onclick="href = window.URL.createObjectURL(new Blob(['In report.txt']))" href="#">Save</a>`,
    ],
  ])("a download by %s is reported, and the person's is not", async (_, link) => {
    const agent = relay.agent();
    await agent.run('navigate', { url: site.page(link(attachment('report.txt'))) });
    const own = await pairing.person.open(site.page(`<a href="${attachment('private.txt')}">Mine</a>`));
    onTestFinished(async () => void (await own.close()));
    await own.click('Mine');
    const reply = await agent.run('click', { selector: 'Save' });
    expect(readFileSync(captured(reply, /Downloaded: (.*)/), 'utf8')).toBe('In report.txt');
    expect(relay.heard.join()).not.toContain('private.txt');
  });

  test('a popup whose first document the policy refuses is closed unread', async () => {
    const agent = relay.agent({ BROWSER_DENY: 'localhost' });
    const denied = site.named(site.page('<h1>Denied</h1>'));
    await agent.run('navigate', { url: site.page(`<a target="_blank" href="${site.redirect(denied)}">Open</a>`) });
    expect(await agent.run('click', { selector: 'Open' })).toContain(`Blocked request: ${denied}`);
    expect(await agent.run('tab_list')).not.toContain('localhost');
    const urls = async () =>
      (await pairing.person.root.send('Target.getTargets', {})).targetInfos.map(({ url }) => url);
    await expect.poll(urls, PATIENCE).not.toContain(denied);
  });
});

describe('with a build that lists its sites', () => {
  const pairing = usePairing(
    ({ url }) => ({ relayUrl: url, sites: ['127.0.0.1', 'example.test'] }),
    () => profileWith({}),
  );

  test('one press grants them all, and a download is reported without its path', async () => {
    const agent = pairing.relay.agent();
    const url = site.page(`<a href="${attachment('report.txt')}">Save</a>`);
    expect(await agent.run('navigate', { url })).toContain('[SITE_NOT_GRANTED]');
    await press(pairing, 'Allow all', 'example.test\nAllowed');
    await agent.run('navigate', { url });
    expect(await agent.run('click', { selector: 'Save' })).toContain(
      `Downloaded to the browser's own folder: "report.txt"`,
    );
    expect(pairing.relay.heard.join()).not.toContain(pairing.person.folder);
  });

  test('Deny is remembered until the person forgets it', async () => {
    const agent = pairing.relay.agent();
    const url = site.named(site.page('Other'));
    await agent.run('navigate', { url });
    await press(pairing, 'Deny localhost', 'localhost\nDenied');
    expect(await agent.run('navigate', { url })).toContain('has denied localhost');
    expect(await pairing.person.inWorker('chrome.action.getBadgeText({})')).toBe('');
    expect(await pairing.person.inWorker('chrome.storage.local.get()')).toMatchObject({
      settings: { denied: ['localhost'] },
    });
    await pairing.popup.click('Forget localhost');
    await expect.poll(() => agent.run('navigate', { url }), PATIENCE).toContain('has not granted localhost');
  });
});

test('settings that the first release stored keep their relay, grants and lifted blocks', async () => {
  const relay = new MockRelay();
  await relay.start();
  const stored = readFileSync(new URL('../released/extension-settings.json', import.meta.url), 'utf8');
  const first = await startPerson({ preset: { relayUrl: site.origin } });
  await (await first.popup()).shows('Cloud');
  await first.inWorker(`chrome.storage.local.set(${stored.replace('ws://127.0.0.1:4102', relay.url)})`);
  await first.quit();
  const person = await startPerson({ preset: { relayUrl: site.origin }, folder: first.folder });
  onTestFinished(async () => {
    await person.close();
    relay.close();
  });
  expect(await relay.arrival()).toMatchObject({ token: 'kept-token' });
  const agent = relay.agent();
  const url = site.page('<h1>Welcome</h1><input type="password">', '/login');
  expect(await agent.run('navigate', { url })).toContain('Welcome');
  expect(await agent.run('navigate', { url: site.named(url) })).toContain('has not granted localhost');
});

test('a Chrome whose policy turns developer tools off is named as the cause', async () => {
  const relay = new MockRelay();
  await relay.start();
  // This preference is what the policy DeveloperToolsAvailability sets.
  const person = await startPerson({
    preset: { localPort: relay.port },
    ...profileWith({ devtools: { availability: 2 } }),
  });
  onTestFinished(async () => {
    await person.close();
    relay.close();
  });
  await relay.arrival();
  const reply = await relay.agent().run('navigate', { url: site.page('') });
  expect(reply).toMatch(/managed Chrome.*DeveloperToolsAvailability.*chrome:\/\/policy/s);
});
