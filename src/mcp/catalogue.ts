/** The tools of each set. The build writes them down, so that a server lists them without loading the engine. */
import { readFileSync } from 'node:fs';
import type { Tool } from '@modelcontextprotocol/server';
import { TabwrightError } from '../errors.js';
import { packageFile } from '../package.js';

/** @param names sets, as `--tools` takes them */
export function toolsIn(names: string): Tool[] {
  const sets: Record<string, Tool[]> = JSON.parse(readFileSync(packageFile('dist', 'tools.json'), 'utf8'));
  return [...new Set(names.split(/[\s,]+/).filter(Boolean))].flatMap((name) => {
    if (Object.hasOwn(sets, name)) return sets[name] ?? [];
    throw new TabwrightError(
      'BAD_CONFIG',
      `--tools has no set ${JSON.stringify(name)}.`,
      `Choose from ${Object.keys(sets).join(', ')}.`,
    );
  });
}
