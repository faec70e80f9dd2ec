import { expect, test } from 'vitest';
import { withReplays } from '../apps/replays.js';
import { useRoundTrips } from '../capsule/round-trip.js';
import { type Site, useSite } from '../support/site.js';

const site = useSite();
const next = useSite();
const { capture } = useRoundTrips();

const SESSION = 'sid=7c1f09ab44e2d8';
const HTML = { 'content-type': 'text/html' };
const shell = (script: string, more = '') =>
  `<!doctype html><link rel="icon" href="data:,"><p id=out></p>${more}<script src="${script}"></script>`;

interface Build {
  script: string;
  word?: string;
  more?: string;
  /** How a visitor who is not signed in is turned away. */
  refusal?: [status: number, location?: string];
  hasOpenIndex?: boolean;
  guardsScript?: boolean;
}

const cookies: unknown[] = [];

/** An app under `base` whose page only a visitor who is signed in may have. */
function serve(server: Site, base: string, build: Build): void {
  const { script, word = 'Berths', more, refusal: [status, location] = [302, `${base}/login`] } = build;
  const page = shell(`${base}/${script}`, more);
  const guard = (path: string, headers: Record<string, string>, body: string) =>
    server.route((request, response) => {
      if (server === next) cookies.push(request.headers.cookie);
      if (request.headers.cookie === SESSION) response.writeHead(200, headers).end(body);
      else response.writeHead(status, location ? { location } : {}).end();
    }, path);
  guard(`${base}/app`, HTML, page);
  server.route((request, response) => {
    if (request.method === 'GET') response.writeHead(200, HTML).end('<form method=post><button>Enter</button></form>');
    else response.writeHead(303, { location: `${base}/app`, 'set-cookie': `${SESSION}; HttpOnly; Path=/` }).end();
  }, `${base}/login`);
  const [code, type] = [`out.append('${word}')`, { 'content-type': 'text/javascript' }];
  if (build.guardsScript) guard(`${base}/${script}`, type, code);
  else server.file(code, type, `${base}/${script}`);
  server.file(build.hasOpenIndex ? page : 'Welcome', HTML, `${base}/index.html`);
}

async function signedIn(base: string, build: Build) {
  serve(site, base, build);
  const archive = await capture([
    { action: 'browser_navigate', url: `${site.origin}${base}/app` },
    { action: 'browser_click', selector: 'Enter' },
  ]);
  expect([...archive.files.values()].join() + JSON.stringify(archive.manifest)).not.toContain(SESSION.slice(4));
  return archive;
}

test("a guarded page comes from the build's open copy, so new file names and new markup are tested", async () => {
  const archive = await signedIn('/hashed', { script: 'main-B3xk9_Qa.js' });
  await withReplays(async (replay) => {
    const against = (build: Build) => {
      serve(next, '/hashed', build);
      return replay(archive, next.origin);
    };
    const script = 'main-Zr81mLp0.js';
    expect(await against({ script: 'main-B3xk9_Qa.js', hasOpenIndex: true })).toMatch(/^PASS/);
    expect(await against({ script, hasOpenIndex: true, refusal: [401] })).toMatch(/^PASS/);
    expect(await against({ script, hasOpenIndex: true, word: 'Births' })).toMatch(/^FAIL.*step 1.*Births/s);
    expect(await against({ script, hasOpenIndex: true, more: '<p>Oops' })).toMatch(/^FAIL.*step 1.*Oops/s);
    // The server still has the old script, which the recorded page would load and pass with.
    await expect(against({ script, word: 'Births' })).rejects.toThrow(/asks for a sign-in at .*\/hashed\/app \(302\)/);
  });
  expect(cookies.filter(Boolean)).toEqual([]);
});

test('a guarded page with no open copy is no pass, nor is a guarded script', async () => {
  const script = 'main.js';
  const archive = await signedIn('/plain', { script });
  await withReplays(async (replay) => {
    const against = (build: Build) => {
      serve(next, '/plain', build);
      return replay(archive, next.origin);
    };
    await expect(against({ script })).rejects.toThrow(/asks for a sign-in at .*\/plain\/app/);
    expect(await against({ script, refusal: [302, '/plain/index.html'] })).toMatch(/^FAIL.*step 1.*Welcome/s);
    await expect(against({ script, hasOpenIndex: true, guardsScript: true })).rejects.toThrow(
      /asks for a sign-in at .*main\.js/,
    );
  });
});
