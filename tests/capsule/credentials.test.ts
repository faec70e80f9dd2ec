import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { Capture, type CaptureOptions } from '../../src/capsule/capture/capture.js';
import { unpackCapsule } from '../../src/capsule/file/archive.js';
import type { CapsuleArchive } from '../../src/capsule/file/format.js';
import { Runtime } from '../../src/runtime.js';
import { makeFolder, removeFolder } from '../support/folders.js';
import { serverEnv } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { type Act, seenAt, useRoundTrips } from './round-trip.js';

const site = useSite();
const { replay } = useRoundTrips();
const folder = makeFolder();
const runtime = new Runtime({ env: serverEnv({ BROWSER_SESSIONS_DIR: folder }) });
afterAll(() => runtime.close().then(() => removeFolder(folder)));

const SESSION = 'f3a9c1d27be84a60';
const textOf = ({ files }: CapsuleArchive): string => Buffer.concat([...files.values()]).toString('latin1');
const signIn = (cookie: string): string => site.file('In', { 'set-cookie': cookie, 'content-type': 'text/html' });

/** Visits `earlier`, then captures the acts and checks that they replay. */
async function roundTrip(earlier: string[], options: CaptureOptions, acts: Act[] = []): Promise<CapsuleArchive> {
  const session = runtime.openSession();
  for (const url of earlier) await runtime.run(session, 'browser_navigate', { url });
  const capture = await Capture.start(session, options);
  for (const { action, ...input } of acts) await runtime.run(session, action, input);
  await capture.step();
  const archive = await capture.finish().finally(() => session.close());
  expect(await replay(archive)).toMatchObject({ divergences: [] });
  return archive;
}

test("another host's cookies are left out, and an HttpOnly one has a stand-in", async () => {
  const earlier = [site.named(signIn('other=plain')), signIn(`sid=${SESSION}; HttpOnly`), signIn('theme=dark')];
  const url = site.page(`<img src="${site.named(site.page(''))}"><script>document.write(document.cookie)</script>`);
  const archive = await roundTrip(earlier, { url });
  expect(archive.manifest.initialState.cookies.map(({ name }) => name)).toEqual(['sid', 'theme']);
  expect(textOf(archive)).not.toContain(SESSION);
  expect(seenAt(archive, 0)).toContain('theme=dark');
});

test('keepCredentials keeps them for a live server, and says so', async () => {
  const options = { url: site.page('Hello'), keepCredentials: true };
  const { manifest } = await roundTrip([signIn(`sid=${SESSION}; HttpOnly`)], options);
  expect(manifest.initialState.cookies).toMatchObject([{ value: SESSION }]);
  expect(manifest.warnings).toEqual([expect.stringContaining('real cookies')]);
});

test('tokens from responses and storage have stand-ins, and one that the page made stays its own', async () => {
  const [signature, refresh, stored] = ['c2ln9Ka7xQ2mB4', 'rt_7Hq2Lm9Xc4Vb8Nz1', 'b81d4fae7dec11d0a765'];
  const jwt = `${btoa('{"alg":"HS256"}')}.${btoa('{"name":"Ada"} ')}.${signature}`;
  const login = site.file(JSON.stringify({ jwt, refresh_token: refresh }), { 'content-type': 'application/json' });
  const echo = site.route(({ headers }, response) => response.end(headers['x-csrf-token']));
  const url = site.page(`<p id="out"></p><script type="module">
    const { jwt } = await (await fetch('${login}')).json();
    const own = crypto.randomUUID();
    const headers = { authorization: 'Bearer ' + jwt, 'x-access-token': localStorage.pass, 'x-csrf-token': own };
    const same = (await (await fetch('${echo}', { headers })).text()) === own;
    out.dataset.token = jwt;
    out.textContent = ['Hello', JSON.parse(atob(jwt.split('.')[1])).name, same].join(' ');
  </script>`);
  const earlier = site.page(`<script>localStorage.pass = '${stored}'</script>`);
  const archive = await roundTrip([earlier], { url }, [{ action: 'browser_wait', text: 'Hello' }]);
  expect(seenAt(archive, 0)).toContain('Hello Ada true');
  for (const token of [signature, refresh, stored]) expect(textOf(archive)).not.toContain(token);
});

test('a card, a boxed code, a password pressed key by key and one in the address are all left out', async () => {
  const pay = site.file('Paid', {});
  const url = site.page(`<input id="card" oninput="value = value.replace(/ /g, '').replace(/(....)(?=.)/g, '$1 ')">
    <p id="boxes" oninput="event.target.nextElementSibling?.focus()">${'<input maxlength="1" name="otp">'.repeat(6)}</p>
    <input id="word" type="password"><button onclick="const code = [...boxes.children].map((box) => box.value).join('');
      fetch('${pay}', { method: 'POST', body: [card.value.replace(/ /g, ''), code, word.value].join('&') });
      this.after('Ending ' + card.value.slice(-4))">Pay</button>`);
  const archive = await roundTrip([], { url: url.replace('//', '//ada:wren7@') }, [
    { action: 'browser_type', selector: '#card', value: '5555555555554444' },
    { action: 'browser_type', selector: '#boxes :first-child', value: '905317' },
    ...[...'zq7x', 'Backspace', ...'kv'].map((key) => ({ action: 'browser_press_key', selector: '#word', key })),
    { action: 'browser_click', selector: 'button' },
  ]);
  // Stand-ins, hashes and times are random, and may hold a few of a secret's characters by chance.
  const { PASSWORD_4: word } = archive.manifest.standIns;
  expect(word).not.toBe('zq7kv');
  expect(textOf(archive).replaceAll(word, '')).not.toMatch(/(5555 ?){3}|\b905317\b|zq7|wren7|"key":"\w"/);
  expect(seenAt(archive, 0)).not.toMatch(/"\d"/);
  expect(seenAt(archive, 0)).toContain('Ending 4444');
});

test("a capsule of the first release replays, with its cookies and its reload of a form's answer", async () => {
  const archive = unpackCapsule(readFileSync(new URL('../released/signed-in.capsule', import.meta.url)));
  expect(seenAt(archive, 0)).toContain('Welcome Ada theme=dark');
  const { success, divergences } = await replay(archive);
  // Fonts differ between machines.
  expect(divergences.filter(({ type }) => type !== 'screenshot_mismatch')).toEqual([]);
  expect(success).toBe(true);
});
