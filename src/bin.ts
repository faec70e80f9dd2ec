import { shell } from './cli/shell/shell.js';
import { unknownVariables } from './cli/variable-names.js';

for (const warning of unknownVariables(process.env)) console.error(`tabwright: ${warning}`);

// A shell command is run many times a minute, so it loads neither the argument parser nor the engine.
const argv = process.argv.slice(2);
if (!(await shell(argv))) await (await import('./cli/program.js')).main(argv);
