/** What the shell knows of the actions. It is written at build time, so a command need not load them. */
import { readFileSync } from 'node:fs';
import { packageFile } from '../../package.js';

export interface Field {
  name: string;
  flag: string;
  /** `steps` are other commands, each in quotes, or else JSON. */
  type: 'string' | 'number' | 'boolean' | 'list' | 'json' | 'steps';
  required: boolean;
  choices?: string[];
  description?: string;
  unlisted?: boolean;
}

export interface ShellCommand {
  /** The first is the one that help shows. */
  words: [string, ...string[]];
  description: string;
  /** Absent for `call` and `stop`. */
  action?: string;
  fields: Field[];
  /** The fields that may be given by position, in order. */
  positionals: string[];
  /** Words that stand for a flag when they come first. */
  verbs?: Record<string, string>;
  examples: string[];
}

export interface Manifest {
  /** Changes whenever the server's code does. */
  build: string;
  commands: ShellCommand[];
}

export function readManifest(): Manifest {
  return JSON.parse(readFileSync(packageFile('dist', 'commands.json'), 'utf8'));
}

export function commandFor({ commands }: Manifest, word: unknown): ShellCommand | undefined {
  return commands.find(({ words, action }) => [...words, action ?? words[0]].includes(word as string));
}

export function positionalsOf({ fields, positionals }: ShellCommand): Field[] {
  return positionals.flatMap((name) => fields.filter((field) => field.name === name));
}

/** Whether `--json` asks for the structured result, and is not a field of the action. */
export function hasJsonSwitch({ fields }: ShellCommand): boolean {
  return !fields.some(({ flag }) => flag === 'json');
}
