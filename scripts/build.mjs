// Builds dist/. With --fast it skips the type declarations and keeps chunks of earlier builds.
// Files are replaced atomically, so a build never breaks a process that is running from dist/.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { printedBy } from './printed-by.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const SHEBANG = '#!/usr/bin/env node\n';

const manifest = JSON.parse(await readFile(join(root, 'package.json'), 'utf8'));
/**
 * Development dependencies are bundled: those that load at every start, which as a few files takes a third of the
 * time, and NATS's client, part of which tells npm that it needs Node 22. So is zod, which is installed for its types.
 */
const EXTERNAL = Object.keys(manifest.dependencies).filter((name) => name !== 'zod');
/** The folders of the packages that have gone into a bundle, by name. */
const bundled = new Map();

async function licences() {
  const read = async (name) => `${name}\n\n${await readFile(join(root, bundled.get(name), 'LICENSE'), 'utf8')}`;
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
    entryPoints: { bin: 'src/bin.ts', index: 'src/index.ts', browser: 'src/sdk/index.ts' },
    outdir: dist,
    chunkNames: 'chunks/[name]-[hash]',
    platform: 'node',
    target: 'node20.19',
    format: 'esm',
    splitting: true,
    // Less to read at each start. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    external: EXTERNAL,
    alias: { '@modelcontextprotocol/server/_shims': './scripts/mcp-shims.mjs' },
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
  const source = JSON.parse(await readFile(join(root, 'src/extension/manifest.json'), 'utf8'));
  const pageScripts = await browserCode('page', ['agent.ts', 'tracker.ts']);
  return [
    ...(await browserCode('extension', ['background.ts', 'popup/popup.tsx', 'popup/popup.css'])),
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
    import { createRuntime } from './src/runtime.ts';
    const sets = Object.entries(createRuntime({ env: {} }).toolSets);
    console.log(JSON.stringify(Object.fromEntries(sets.map(([name, actions]) => [name, actions.map(toolOf)]))));`);
  return { path: join(dist, 'tools.json'), text: printed };
}

/** Only those that the library's entries reach. */
async function declarations() {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  const staging = await mkdtemp(join(tmpdir(), 'tabwright-types-'));
  try {
    // Types are checked by `npm run typecheck`; here they are only written out.
    const args = [tsc, '--project', join(root, 'tsconfig.build.json'), '--noCheck', '--outDir', staging];
    execFileSync(process.execPath, args, { stdio: 'inherit' });
    const { preProcessFile } = createRequire(import.meta.url)('typescript');
    const reached = new Set(['index.d.ts', 'sdk/index.d.ts'].map((entry) => join(staging, entry)));
    const outputs = [];
    for (const file of reached) {
      const text = await readFile(file, 'utf8');
      outputs.push({ path: join(dist, 'types', relative(staging, file)), text });
      for (const { fileName } of preProcessFile(text).importedFiles)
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
    browserCode('page', ['agent.ts', 'tracker.ts', 'clockwork.ts', 'storage.ts', 'witness.ts', 'informant.ts']),
    browserCode('viewer', ['report.tsx', 'report.css', 'app/app.tsx', 'app/app.css']),
    scenarioSchema(),
    shellManifest(),
    toolCatalogue(),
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
