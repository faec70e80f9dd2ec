/** Installs the agent definition and the skills that ship in `skills/`. */
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { writeAtomically } from '../files.js';
import { packageFile } from '../package.js';

const FILES = [
  { source: 'tabwright-tester.md', folder: 'agents' },
  { source: 'tabwright/SKILL.md', folder: 'skills' },
  { source: 'tabwright-test/SKILL.md', folder: 'skills' },
];

/** An editor or git may add a byte order mark or change the line endings, and neither is an edit. */
async function textOf(path: string): Promise<string> {
  return new TextDecoder().decode(await readFile(path)).replaceAll('\r\n', '\n');
}

/** Resolves to the exit code: 1 if a changed file was kept. */
export async function installSkills({ dir, force }: { dir: string; force?: boolean }): Promise<number> {
  let code = 0;
  for (const { source, folder } of FILES) {
    const path = resolve(join(dir, folder, source));
    const shipped = await textOf(packageFile('skills', source));
    const present = existsSync(path) ? await textOf(path) : undefined;
    if (present === shipped) {
      console.log(`Up to date: ${path}`);
    } else if (present === undefined || force) {
      await writeAtomically(path, shipped);
      console.log(`${present === undefined ? 'Installed' : 'Replaced'}: ${path}`);
    } else {
      console.error(`Kept: ${path} differs from this version's. Use --force to replace it.`);
      code = 1;
    }
  }
  return code;
}
