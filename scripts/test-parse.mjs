// `npm run test:parse`: gets MongoDB and a display, then runs the tests of the Parse preset.
import { delimiter } from 'node:path';
import { CONDA_BIN, mongoDb } from './setup/conda.mjs';
import { ensurePrograms, isOnPath } from './setup/programs.mjs';

await ensurePrograms([mongoDb, { name: 'Xvfb', apt: ['xvfb', 'xauth'], isPresent: () => isOnPath('xvfb-run') }]);
process.env.PATH += delimiter + CONDA_BIN;
process.argv.push('--mode', 'parse');
await import('./test.mjs');
