/** A project's own webpack in watch mode. It has a process to itself, so that a build holds up no browser session. */
import type { ProcessSpec } from '../process-spec.js';

const FIRST_BUILD_MS = 600_000;

/** Runs in the project's folder, so `require` finds the project's webpack. */
const WATCHER = String.raw`
const webpack = require('webpack');
import(require('node:url').pathToFileURL(process.argv[1])).then(async ({ default: given }) => {
  const compiler = webpack(await (typeof given === 'function' ? given({}, {}) : given));
  compiler.hooks.watchRun.tap('tabwright', (each) => {
    // The watcher's record of the files can be behind the disk.
    each.fileTimestamps = each.contextTimestamps = undefined;
    each.inputFileSystem.purge();
    console.log('Building');
  });
  const watching = compiler.watch({ aggregateTimeout: 100 }, (error, stats) => {
    if (!error && !stats.hasErrors()) return console.log('Built');
    console.log(String(error ?? stats.toString('errors-only')).replace(/^\s+at .*\n/gm, ''));
    console.log('The build failed');
  });
  process.stdin.on('data', () => watching.invalidate()).on('end', () => process.exit());
});`;

export function webpackProcess(cwd: string, configFile: string, watch: string[]): ProcessSpec {
  return {
    name: 'webpack',
    command: [process.execPath, '--eval', WATCHER, configFile],
    cwd,
    watch,
    build: { start: /^Building$/, done: /^Built$/, failed: /^The build failed$/, onRequest: true },
    timeoutMs: FIRST_BUILD_MS,
  };
}
