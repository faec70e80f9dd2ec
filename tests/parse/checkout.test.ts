import { cpSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/package.js';
import { packageFolder } from '../../src/stack/parse/packages.js';
import { Readiness } from '../../src/stack/readiness.js';
import type { StartedServers } from '../../src/stack/servers.js';
import { Supervisor } from '../../src/stack/supervisor.js';
import { testDev } from '../support/dev.js';
import { putFile, testFolder } from '../support/folders.js';

/** The first run installs the Parse packages. */
const START_MS = 900_000;
const CONFIG = 'Parse-Dashboard/parse-dashboard-config.json';
const banner = (words: string): string => `document.body.insertAdjacentHTML('afterbegin', '<h1 id="b">${words}</h1>');`;

/** The npm package has no sources, so its own bundle stands in for them, beside a module that can be edited. */
async function checkout(): Promise<string> {
  const supervisor = new Supervisor({ readiness: new Readiness(), env: process.env });
  const published = await packageFolder('parse-dashboard', { cwd: packageFile(), env: process.env }, supervisor);
  await supervisor.stop();
  const outer = testFolder();
  const root = join(outer, 'dashboard');
  cpSync(published, root, { recursive: true });
  symlinkSync(dirname(published), join(outer, 'node_modules'));
  putFile(
    root,
    'node_modules/webpack.js',
    `module.exports = require(${JSON.stringify(packageFile('node_modules/webpack'))});`,
  );
  const bundles = join(root, 'Parse-Dashboard/public/bundles');
  renameSync(join(bundles, 'dashboard.bundle.js'), join(bundles, 'published.js'));
  const loader =
    "document.body.append(Object.assign(document.createElement('script'), { src: 'bundles/published.js' }));";
  putFile(root, 'src/dashboard/index.js', `import './banner.js';\n${loader}`);
  putFile(root, 'src/dashboard/banner.js', banner('First'));
  putFile(
    root,
    'webpack/build.config.js',
    `const { resolve } = require('node:path');
    module.exports = {
      mode: 'development',
      context: resolve('src'),
      entry: { dashboard: './dashboard/index.js' },
      output: { filename: '[name].bundle.js', path: resolve('Parse-Dashboard/public/bundles') },
    };`,
  );
  return root;
}

async function start(cwd: string) {
  // The dashboard's page asks for web fonts.
  const dev = testDev({ args: ['--preset', 'parse'], cwd, env: { BROWSER_ALLOW: 'localhost' } });
  await dev.untilReady(START_MS);
  const { sessionId } = await dev.control('/session/start', {});
  const page = (route: string, body: Record<string, unknown>) => dev.control(`/session/${sessionId}/${route}`, body);
  return { dev, page, origin: await dev.origin() };
}

test('an edit shows after /ready/wait, and a syntax error is not ready', { timeout: START_MS }, async () => {
  const root = await checkout();
  const { dev, page, origin } = await start(join(root, 'src'));
  expect((await dev.ready()).parts.parse?.output).toContain(`Serving the checkout ${root}, rebuilt by`);
  await page('navigate', { url: `${origin}/apps/hello/browser` });
  expect(await page('wait', { selector: '::-p-text(Create a class)' })).toMatchObject({ found: true });

  for (let edit = 0; edit < 20; edit++) {
    putFile(root, 'src/dashboard/banner.js', banner('Passing'));
    // The next edit then comes during a build.
    if (edit % 2) await dev.ready();
    putFile(root, 'src/dashboard/banner.js', banner(`Edit ${edit}.`));
    await dev.untilReady();
    expect(await (await fetch(`${origin}/bundles/dashboard.bundle.js`)).text()).toContain(`Edit ${edit}.`);
  }
  await page('reload', {});
  expect(await page('query', { selector: '#b' })).toMatchObject({ element: { text: 'Edit 19.' } });
  expect((await dev.ready()).webpack.compileCount).toBeGreaterThan(20);

  putFile(root, 'src/dashboard/banner.js', 'const = ;');
  const error = expect.stringMatching(/banner\.js 1:6.*Unexpected token/s);
  expect(await dev.settled()).toMatchObject({ ready: false, error });
  expect(await dev.ready()).toMatchObject({ ready: false, webpack: { errors: [error] } });
  putFile(root, 'src/dashboard/banner.js', banner('Mended'));
  await dev.untilReady();
  await page('reload', {});
  expect(await page('query', { selector: '#b' })).toMatchObject({ element: { text: 'Mended' } });
});

test('the config file is read, and edits to it and to the server count', { timeout: START_MS }, async () => {
  const root = await checkout();
  const app = { serverURL: 'http://localhost:1/parse', appId: 'shop', masterKey: 'key', appName: 'Shop' };
  const config = { browserControl: true, apps: [app, { ...app, appName: 'Other' }] };
  putFile(root, CONFIG, `\ufeff// Mine\n${JSON.stringify(config)}`);
  const { dev, origin } = await start(root);
  const apps = async () => (await (await fetch(`${origin}/parse-dashboard-config.json`)).json()).apps;
  const serverURL = async () => (await dev.control<StartedServers>('/servers/status')).parseServer.serverURL;
  const notes = async (init?: RequestInit) => {
    const headers = { 'X-Parse-Application-Id': 'shop', 'X-Parse-Master-Key': 'key' };
    return (await fetch(`${await serverURL()}/classes/Note`, { headers, ...init })).json();
  };
  expect(await apps()).toEqual([{ ...app, serverURL: await serverURL() }, config.apps[1]]);
  await notes({ method: 'POST' });

  putFile(root, CONFIG, '{\n"apps": [}');
  expect(await dev.settled()).toMatchObject({ ready: false, error: expect.stringMatching(/config.json.*line 2/) });
  putFile(root, CONFIG, JSON.stringify({ apps: [{ ...app, appName: 'Renamed' }] }));
  await dev.untilReady(120_000);
  expect(await apps()).toMatchObject([{ appName: 'Renamed' }]);

  const server = readFileSync(join(root, 'Parse-Dashboard/app.js'), 'utf8');
  putFile(root, 'Parse-Dashboard/app.js', `${server}}`);
  expect(await dev.settled(120_000)).toMatchObject({ error: expect.stringMatching(/app\.js.*SyntaxError/s) });
  putFile(root, 'Parse-Dashboard/app.js', server.replaceAll('<title>Parse Dashboard', '<title>Edited'));
  await dev.untilReady(120_000);
  expect(await (await fetch(origin)).text()).toContain('<title>Edited');
  expect((await notes()).results).toHaveLength(1);
});
