// `npm run test:apps`: installs the apps that others wrote, then runs their tests.
import { gitea, jupyterLab } from './setup/conda.mjs';
import { ensureDependenciesOf } from './setup/dependencies.mjs';
import { dokuWiki } from './setup/dokuwiki.mjs';
import { ensurePrograms } from './setup/programs.mjs';

ensureDependenciesOf('tests/apps');
await ensurePrograms([...dokuWiki, gitea, jupyterLab]);
process.argv.push('--mode', 'apps');
await import('./test.mjs');
