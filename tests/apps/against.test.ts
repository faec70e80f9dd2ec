import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, createServer, preview } from 'vite';
import { expect, test } from 'vitest';
import webpack from 'webpack';
import WebpackDevServer from 'webpack-dev-server';
import { seenAt, useRoundTrips } from '../capsule/round-trip.js';
import { putFile } from '../support/folders.js';
import { unusedPort } from '../support/own-chrome.js';
import { useSite } from '../support/site.js';
import { PROOF } from './proof.js';
import { withReplays } from './replays.js';
import { type Edit, FAULTS, REFACTORS, serveTodos, todoFlow, todoProject } from './todomvc.js';
import { serveVite } from './vite.js';

/** Every how many edits one is tried. */
const STRIDE = Number(process.env.CAPSULE_EDIT_STRIDE ?? 1);
const api = useSite();
const { capture } = useRoundTrips();

type Serve = (root: string, port: number) => Promise<{ close(): Promise<unknown> }>;

const viteSettings = (root: string, port: number) => {
  const server = { host: '127.0.0.1', port, strictPort: true, proxy: { '/api': api.origin } };
  return { root, configFile: false, logLevel: 'silent', server, preview: server } as const;
};

const SERVERS: Record<string, Serve> = {
  'the Vite dev server': async (root, port) => (await createServer(viteSettings(root, port))).listen(),
  'a hashed build': async (root, port) => {
    await build(viteSettings(root, port));
    return preview(viteSettings(root, port));
  },
  'the webpack dev server': async (root, port) => {
    putFile(root, 'index.html', readFileSync(join(root, 'index.html'), 'utf8').replace('type="module"', 'defer'));
    const quiet = { stats: 'none', infrastructureLogging: { level: 'none' } } as const;
    const compiler = webpack({ ...quiet, mode: 'development', context: root, entry: './main.js' });
    const files = [root, join(root, 'public')].map((directory) => ({ directory, watch: false }));
    const proxy = [{ context: ['/api'], target: api.origin }];
    const server = new WebpackDevServer({ host: '127.0.0.1', port, hot: true, static: files, proxy }, compiler);
    await server.start();
    return { close: () => server.stop() };
  },
};

async function serving<Value>(
  name: string,
  port: number,
  edit: Edit | undefined,
  work: (origin: string) => Promise<Value>,
) {
  const server = await SERVERS[name](todoProject(edit), port);
  return work(`http://127.0.0.1:${port}`).finally(() => server.close());
}

test.each([
  { captured: 'the Vite dev server', against: 'the Vite dev server', isSamePort: false },
  { captured: 'the Vite dev server', against: 'a hashed build', isSamePort: false },
  { captured: 'the webpack dev server', against: 'the webpack dev server', isSamePort: true },
])('TodoMVC on $against: each fault fails at its step, and each refactor passes', PROOF, async (servers) => {
  serveTodos(api);
  const first = await unusedPort();
  const archive = await serving(servers.captured, first, undefined, (origin) => capture(todoFlow(origin)));
  expect(archive.replies.filter((reply) => reply.startsWith('TabwrightError'))).toEqual([]);
  expect(seenAt(archive, -1)).toContain('Clear completed (2)');

  const asked = api.requests.length;
  const cases = [
    ...FAULTS.map(([step, ...edit]) => ({ edit, says: `First divergence at step ${step}:` })),
    ...REFACTORS.map((edit) => ({ edit, says: 'PASS' })),
  ].filter((_, index) => index % STRIDE === 0);
  const wrong: string[] = [];
  await withReplays(async (replay) => {
    for (const { edit, says } of cases) {
      const port = servers.isSamePort ? first : await unusedPort();
      const verdict = await serving(servers.against, port, edit, (origin) => replay(archive, origin));
      if (!verdict.includes(says)) wrong.push(`${edit.join(' → ')}\n${verdict}`);
    }
  });
  console.log(`${servers.against}: ${cases.length - wrong.length} of ${cases.length} verdicts were right`);
  expect(wrong).toEqual([]);
  expect(api.requests.slice(asked)).toEqual([]);
});

test("React's strict mode: a capsule of the dev server passes on a cold one and on a build", PROOF, async () => {
  const open = { action: 'browser_navigate', url: await serveVite(api) };
  await capture([open]);
  const archive = await capture([open, { action: 'browser_reload' }]);
  expect(seenAt(archive, -1)).toContain('Mend the nets');
  await withReplays(async (replay) => {
    for (const isBuilt of [false, true])
      expect(await replay(archive, new URL(await serveVite(api, isBuilt)).origin)).toMatch(/^PASS/);
  });
});
