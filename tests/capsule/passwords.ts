import { text } from 'node:stream/consumers';
import { unzipSync } from 'fflate';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Capture } from '../../src/capsule/capture/capture.js';
import { packCapsule, unpackCapsule } from '../../src/capsule/file/archive.js';
import { Replay } from '../../src/capsule/replay/replay.js';
import { Runtime } from '../../src/runtime.js';
import { makeFolder, removeFolder } from '../support/folders.js';
import { useSite } from '../support/site.js';

const LITERAL = 'Zq7 "kv&<é>@x.Wp/9';
const STORED = 'Mx4+rT9%hu@Lq2';
const UNTYPED = 'sk_live_51Hq8ZtUv';
const TOKEN = 'eyJhbGci.Qm9vT2s3/Zk+x9';
const SESSION = 'f3a9c1d27be84a60';

export const PASSWORDS = [
  { kind: 'a typed password', typed: LITERAL, traces: ['Zq7 ', 'Zq7+', 'x.Wp'] },
  { kind: 'a stored secret', typed: '{{secret:LOGIN}}', traces: ['Mx4+', 'Mx4%', 'rT9%'] },
  { kind: 'a short password', typed: 'hunt3r', traces: ['hunt3r'] },
  { kind: "a password that is one of the app's words", typed: 'password', traces: ['again=password', ':"password"'] },
];

/** Signs in with each during a capture, then searches the capsule and replays it. */
export function passwordTests(passwords: typeof PASSWORDS): void {
  const site = useSite();
  const folder = makeFolder();
  const recorder = new Runtime({
    env: { BROWSER_SESSIONS_DIR: folder, BROWSER_SECRET_LOGIN: STORED, BROWSER_SECRET_KEY: UNTYPED },
  });
  const player = new Runtime({ env: { BROWSER_SESSIONS_DIR: folder } });
  let url = '';

  beforeAll(() => {
    site.route(async (request, response) => {
      const { password } = JSON.parse(await text(request));
      response.setHeader('set-cookie', [`sid=${SESSION}; HttpOnly`, 'theme=dark']);
      response.end(JSON.stringify({ token: TOKEN, key: UNTYPED, echo: password.length > 8 ? password : '' }));
    }, '/login');
    site.file('Ada', {}, '/me');
    url = site.page(`<input id="p" type="password" aria-label="Passphrase"><button>Sign in</button><p id="out"></p>
    <script>
      document.querySelector('button').onclick = async () => {
        const body = JSON.stringify({ password: p.value });
        const { token, echo } = await (await fetch('/login', { method: 'POST', body })).json();
        const name = await fetch('/me?t=' + encodeURIComponent(token), {
          method: 'POST',
          headers: { authorization: 'Bearer ' + token, 'x-trace': token },
          body: new URLSearchParams({ token, again: p.value }),
        }).then((response) => response.text());
        const socket = new WebSocket('ws://' + location.host);
        socket.onopen = () => socket.send(JSON.stringify({ token, again: echo }));
        socket.onmessage = () => { out.textContent = ['Welcome', name, p.value, echo, document.cookie].join(' '); };
      };
    </script>`);
  });

  afterAll(async () => {
    await Promise.all([recorder.close(), player.close()]);
    await removeFolder(folder);
  });

  async function signIn(value) {
    const session = recorder.openSession();
    const capture = await Capture.start(session, { url });
    await recorder.run(session, 'browser_type', { selector: '#p', value });
    await capture.step('typed');
    await recorder.run(session, 'browser_click', { selector: 'button' });
    await recorder.run(session, 'browser_wait', { text: 'Welcome' });
    await capture.step('signed in');
    const zip = packCapsule(await capture.finish());
    await session.close();
    return zip;
  }

  async function replay(archive) {
    const session = player.openSession();
    const run = await Replay.start(session, archive, { compareScreenshots: true });
    while (run.steps.length < run.totalSteps) await run.step();
    const result = await run.finish();
    await session.close();
    return result;
  }

  test.each(passwords)('$kind is not in the capsule, which replays without it', async ({ typed, traces }) => {
    const zip = await signIn(typed);
    const unzipped = Buffer.concat(Object.values(unzipSync(zip))).toString();
    for (const trace of [...traces, UNTYPED, SESSION]) expect(unzipped).not.toContain(trace);

    const archive = unpackCapsule(zip);
    const { networkTranscript, steps } = archive.manifest;
    const asked = networkTranscript.entries.map(({ url, headers, postData }) => [
      url,
      headers,
      archive.files.get(postData)?.toString(),
    ]);
    expect(JSON.stringify([asked, steps])).not.toContain('Qm9vT2s3');
    const [, login, me] = networkTranscript.entries;
    expect(login.response).toMatchObject({ headers: { 'set-cookie': '[REDACTED]' }, cookies: ['theme=dark'] });
    expect(me).toMatchObject({
      url: `${site.origin}/me?t=[REDACTED]`,
      headers: { authorization: '[REDACTED]', 'x-trace': '[REDACTED]' },
      redacted: true,
    });
    expect(steps.map(({ artifacts }) => archive.files.get(artifacts.screenshot).length > 0)).toEqual([true, false]);
    expect(steps[1].warnings).toEqual(['Step 1 has no screenshot, since the page showed a secret.']);

    const served = site.requests.length;
    expect(await replay(archive)).toMatchObject({ replaySuccessRate: 1, divergences: [] });
    expect(site.requests).toHaveLength(served);
  });
}
