// Builds dist/. With --fast it skips the type declarations and keeps chunks of earlier builds.
// Files are replaced atomically, so a build never breaks a process that is running from dist/.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, extname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { printedBy } from './printed-by.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const SHEBANG = '#!/usr/bin/env node\n';

const readJson = async (path) => JSON.parse(await readFile(path, 'utf8'));
const manifest = await readJson(join(root, 'package.json'));
/** The folders of the packages that have gone into a bundle, by name. */
const bundled = new Map();

/** The package's licence file, or else the name of its licence. */
async function licenceOf(folder) {
  const file = (await readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
  return file ? readFile(join(folder, file), 'utf8') : (await readJson(join(folder, 'package.json'))).license;
}

async function licences() {
  const read = async (name) => `${name}\n\n${await licenceOf(join(root, bundled.get(name)))}`;
  return {
    path: join(dist, 'THIRD-PARTY-LICENSES.txt'),
    text: (await Promise.all([...bundled.keys()].sort().map(read))).join('\n\n'),
  };
}

async function bundle(options) {
  const built = await build({ absWorkingDir: root, bundle: true, write: false, metafile: true, ...options });
  for (const input of Object.keys(built.metafile.inputs)) {
    const [folder, name] = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input) ?? [];
    if (name) bundled.set(name, folder);
  }
  return built.outputFiles.map(({ path, text }) => ({ path, text }));
}

async function nodeCode() {
  const outputs = await bundle({
    entryPoints: {
      bin: 'src/bin.ts',
      index: 'src/index.ts',
      browser: 'src/sdk/index.ts',
      'pdf-worker': 'src/browser/documents/pdf-worker.ts',
    },
    outdir: dist,
    chunkNames: 'chunks/[name]-[hash]',
    platform: 'node',
    target: 'node20.19',
    format: 'esm',
    splitting: true,
    // Less to read at each start. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    // Every package is bundled, so that an install brings no others. ws uses these two only if they are there.
    external: ['bufferutil', 'utf-8-validate'],
    alias: {
      '@modelcontextprotocol/server/_shims': './scripts/mcp-shims.mjs',
      // Its default build is UMD, whose imports a bundler cannot follow.
      'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    },
    // Bundled CommonJS code requires Node's own modules.
    banner: {
      js: "import { createRequire as __require_ } from 'node:module'; const require = __require_(import.meta.url);",
    },
  });
  return outputs.map(({ path, text }) =>
    path === join(dist, 'bin.js') ? { path, text: SHEBANG + text.replace(/^#!.*\n/, ''), mode: 0o755 } : { path, text },
  );
}

function browserCode(folder, entries) {
  return bundle({
    entryPoints: entries.map((entry) => `src/${folder}/${entry}`),
    outdir: join(dist, folder),
    platform: 'browser',
    target: 'es2022',
    format: 'iife',
    minify: true,
  });
}

/** The extension carries its own copies of the page scripts, since it lets no others run in every page. */
async function extension() {
  const folder = join(dist, 'extension');
  const source = await readJson(join(root, 'src/extension/manifest.json'));
  const pageScripts = await browserCode('page', ['agent.ts', 'tracker.ts']);
  return [
    ...(await browserCode('extension', ['background.ts', 'guard/guard.ts', 'popup/popup.tsx', 'popup/popup.css'])),
    { path: join(folder, 'popup.html'), text: await readFile(join(root, 'src/extension/popup/popup.html')) },
    { path: join(folder, 'icon.png'), text: await readFile(join(root, 'src/extension/icon.png')) },
    ...pageScripts.map(({ path, text }) => ({ path: join(folder, relative(dist, path)), text })),
    { path: join(folder, 'manifest.json'), text: JSON.stringify({ ...source, version: manifest.version }, null, 2) },
    { path: join(folder, 'preset.json'), text: '{}\n' },
  ];
}

/** Made by the code that reads scenarios, so that the two cannot drift apart. */
async function scenarioSchema() {
  const { printed } = await printedBy(`import { scenarioJsonSchema } from './src/testing/scenario.ts';
    console.log(JSON.stringify(scenarioJsonSchema(), null, 2));`);
  return { path: join(dist, 'scenario.schema.json'), text: printed };
}

/** The shell's commands, and a name for this build by which they know an outdated background server. */
async function shellManifest() {
  const { code, printed } = await printedBy(`import { shellCommands } from './src/cli/shell/derive.ts';
    console.log(JSON.stringify(shellCommands()));`);
  const id = `${manifest.version}+${createHash('sha256').update(code).digest('hex').slice(0, 12)}`;
  return { path: join(dist, 'commands.json'), text: JSON.stringify({ build: id, commands: JSON.parse(printed) }) };
}

async function toolCatalogue() {
  const { printed } = await printedBy(`import { toolOf } from './src/mcp/tools.ts';
    import { Runtime } from './src/runtime.ts';
    const sets = Object.entries(new Runtime({ env: {} }).toolSets);
    console.log(JSON.stringify(Object.fromEntries(sets.map(([name, actions]) => [name, actions.map(toolOf)]))));`);
  return { path: join(dist, 'tools.json'), text: printed };
}

/** The devices of the pinned Playwright, and the Chromium that it downloads. Loading it is slow, so that is done once. */
async function playwrightData(isFast) {
  const folder = 'node_modules/playwright-core';
  bundled.set('playwright-core', folder);
  const path = join(dist, 'playwright.json');
  const { version } = await readJson(join(root, folder, 'package.json'));
  if (isFast && existsSync(path) && (await readJson(path)).version === version) return [];
  const { browsers } = await readJson(join(root, folder, 'browsers.json'));
  const { revision, browserVersion } = browsers.find(({ name }) => name === 'chromium');
  const { devices } = await import('playwright-core');
  return { path, text: JSON.stringify({ version, chromium: { revision, browserVersion }, devices }) };
}

/** Only those that the library's entries reach, with zod's, from which some are inferred. */
async function declarations() {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  const staging = await mkdtemp(join(tmpdir(), 'tabwright-types-'));
  try {
    // Types are checked by `npm run typecheck`; here they are only written out.
    const args = [tsc, '--project', join(root, 'tsconfig.build.json'), '--noCheck', '--outDir', staging];
    execFileSync(process.execPath, args, { stdio: 'inherit' });
    const isDeclaration = (path) => !extname(path) || path.endsWith('.d.ts');
    await cp(join(root, 'node_modules/zod'), join(staging, 'zod'), { recursive: true, filter: isDeclaration });
    const { preProcessFile } = createRequire(import.meta.url)('typescript');
    const reached = new Set(['index.d.ts', 'sdk/index.d.ts'].map((entry) => join(staging, entry)));
    const outputs = [];
    for (const file of reached) {
      const zod = `./${relative(dirname(file), join(staging, 'zod/index.js')).replaceAll('\\', '/')}`;
      const text = (await readFile(file, 'utf8')).replace(/(from |import\()(['"])zod\2/g, `$1'${zod}'`);
      outputs.push({ path: join(dist, 'types', relative(staging, file)), text });
      // TypeScript's scanner misses `export * as name from`.
      for (const { fileName } of preProcessFile(text.replace(/export \* as \w+/g, 'export *')).importedFiles)
        if (fileName.startsWith('.')) reached.add(join(dirname(file), fileName.replace(/\.js$/, '.d.ts')));
    }
    return outputs;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

async function filesUnder(directory) {
  const entries = await readdir(directory, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

async function writeAtomically({ path, text, mode }) {
  const temporary = `${path}.${process.pid}.tmp`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(temporary, text, { mode });
  await rename(temporary, path);
}

async function removeAllBut(outputs) {
  const current = new Set(outputs.map(({ path }) => path));
  // A .tmp file belongs to another build that is still running.
  const stale = (await filesUnder(dist)).filter((file) => !current.has(file) && !file.endsWith('.tmp'));
  await Promise.all(stale.map((file) => rm(file, { force: true })));
}

const fast = process.argv.includes('--fast');
const outputs = (
  await Promise.all([
    nodeCode(),
    browserCode('page', [
      'agent.ts',
      'tracker.ts',
      'axe.ts',
      'clockwork.ts',
      'storage.ts',
      'video.ts',
      'input-recorder.ts',
      'input-recorder-bridge.ts',
    ]),
    browserCode('viewer', ['report.tsx', 'report.css', 'app/app.tsx', 'app/app.css']),
    scenarioSchema(),
    shellManifest(),
    toolCatalogue(),
    playwrightData(fast),
    extension(),
    fast ? [] : declarations(),
  ])
).flat();
outputs.push(await licences());

// Entries go last, so that every file they load is already in place.
const isEntry = ({ path }) => dirname(path) === dist;
await Promise.all(outputs.filter((output) => !isEntry(output)).map(writeAtomically));
await Promise.all(outputs.filter(isEntry).map(writeAtomically));
if (!fast) await removeAllBut(outputs);
