import { readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { putFile } from '../../support/folders.js';
import { captured, tabIds, useAgent } from '../../support/mcp.js';
import { useSite } from '../../support/site.js';

const site = useSite();
const getAgent = useAgent();
const TOKEN = 'k3j4h5g6f7d8s9a0q1w2e3';

const PAGE = `<p id="out"></p><script>
  const opened = indexedDB.open('app', 1);
  opened.onupgradeneeded = () => opened.result.createObjectStore('users');
  const users = (mode) => opened.result.transaction('users', mode).objectStore('users');
  opened.onsuccess = () => (users().get('me').onsuccess = ({ target: { result } }) => {
    out.textContent = ['Holds', localStorage.theme, sessionStorage.step, result?.name, result?.since.getUTCFullYear()].join('/');
  });
  const signIn = () => new Promise((done) => {
    localStorage.theme = 'dark';
    sessionStorage.step = 'two';
    users('readwrite').put({ name: 'Ada', since: new Date('2001-02-03') }, 'me').transaction.oncomplete = done;
  });
</script>`;

function app() {
  return site.route((request, response) => {
    const cookie = request.url.includes('?in') ? { 'set-cookie': `sid=${TOKEN}; HttpOnly` } : {};
    response.writeHead(200, { 'content-type': 'text/html', ...cookie });
    response.end(`<h1>${request.headers.cookie?.includes(TOKEN) ? 'Member' : 'Guest'}</h1>${PAGE}`);
  });
}

test('a sign-in is saved privately, cleared and loaded, and its token is never shown', async () => {
  const agent = getAgent();
  const url = app();
  await agent.call('browser_navigate', { url: `${url}?in` });
  await agent.evaluate('signIn()');
  await agent.call('browser_navigate', { url });
  const saved = await agent.call('browser_state', { save: 'ada' });
  expect(saved).toContain(`1 cookie and the storage of ${site.origin}`);
  const path = captured(saved, /Saved: (.+)/);
  expect(readFileSync(path, 'utf8')).toContain(TOKEN);
  if (process.platform !== 'win32') expect(statSync(path).mode & 0o777).toBe(0o600);

  expect(await agent.call('browser_state', { clear: true })).toMatch(/Guest.*Holds\/\/\/\//s);
  const loaded = await agent.call('browser_state', { load: 'ada' });
  expect(loaded).toMatch(/Member.*Holds\/dark\/two\/Ada\/2001/s);
  expect(await agent.evaluate(`'Echo ${TOKEN}'`)).toBe('Echo ••••');
  expect(tabIds(await agent.call('browser_tab_list'))).toEqual(['t1']);
  expect(site.requests.join()).not.toContain('tabwright');

  await agent.call('browser_close');
  await agent.call('browser_state', { load: 'ada' });
  expect(await agent.call('browser_navigate', { url })).toMatch(/Member.*Holds\/dark\/two\/Ada\/2001/s);
  await agent.evaluate('sessionStorage.step = "three"');
  expect(await agent.call('browser_reload')).toContain('Holds/dark/three');
});

test("Playwright's file loads from its usual folder, and an expired cookie is named", async () => {
  const agent = getAgent();
  const cookie = { name: 'sid', value: TOKEN, domain: '127.0.0.1', path: '/', expires: -1, sameSite: 'Lax' };
  const valueEncoded = {
    o: [
      { k: 'name', v: 'Grace' },
      { k: 'since', v: { d: '1999-05-05T00:00:00.000Z' } },
    ],
    id: 1,
  };
  const stores = [{ name: 'users', autoIncrement: false, indexes: [], records: [{ key: 'me', valueEncoded }] }];
  const origin = {
    origin: site.origin,
    localStorage: [{ name: 'theme', value: 'pale' }],
    indexedDB: [{ name: 'app', version: 1, stores }],
  };
  const file = { cookies: [cookie, { ...cookie, name: 'old', expires: 1000 }], origins: [origin] };
  putFile(agent.cwd, 'playwright/.auth/user.json', `\ufeff${JSON.stringify(file)}`);
  const loaded = await agent.call('browser_state', { load: 'playwright/.auth/user.json' });
  expect(loaded).toContain('Not loaded: the cookie "old" (it has expired)');
  expect(await agent.call('browser_navigate', { url: app() })).toMatch(/Member.*Holds\/pale\/\/Grace\/1999/s);
});

test.each([
  [{ load: 'nobody' }, /no saved state "nobody"/],
  [{ load: 'package.json' }, /neither "cookies" nor "origins"/],
  [{ load: '../elsewhere.json' }, /outside the working directory/],
  [{ save: 'a', clear: true }, /Give one of/],
])('%j is refused', async (input, cause) => {
  putFile(getAgent().cwd, 'package.json', '{}');
  expect(await getAgent().fail('browser_state', input)).toMatch(cause);
});
