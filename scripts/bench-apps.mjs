// `npm run bench:apps`: installs the apps and the other tools, then does jobs in them.
import { run } from './setup/command.mjs';
import { django, gitea, jupyterLab } from './setup/conda.mjs';
import { ensureDependenciesOf } from './setup/dependencies.mjs';
import { dokuWiki } from './setup/dokuwiki.mjs';
import { setUp } from './setup/index.mjs';
import { ensurePrograms } from './setup/programs.mjs';

try {
  await setUp('bench');
  ensureDependenciesOf('tests/apps');
  ensureDependenciesOf('bench/apps');
  await ensurePrograms([...dokuWiki, gitea, jupyterLab, django]);
  // The apps' launchers are those of the tests, in TypeScript.
  run(process.execPath, ['bench/apps/node_modules/tsx/dist/cli.mjs', 'bench/apps/run.mjs', ...process.argv.slice(2)]);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
