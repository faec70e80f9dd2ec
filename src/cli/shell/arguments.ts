/** Turns a command's words into an action's input. The action's own schema checks the values. */
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type ParseArgsConfig, parseArgs } from 'node:util';
import { messageOf, TabwrightError, toTabwrightError } from '../../errors.js';
import { commandFor, type Field, type Manifest, positionalsOf, type ShellCommand } from './manifest.js';
import { wordsOf } from './steps.js';
import type { BrowserChoice } from './wire.js';

type Value = string | boolean | (string | boolean)[];

export interface Invocation {
  input: Record<string, unknown>;
  session: string | undefined;
  browser: BrowserChoice | undefined;
}

const takesMany = (type: Field['type']): boolean => type === 'list' || type === 'steps';

function misuse({ words }: ShellCommand, reason: string): TabwrightError {
  return new TabwrightError('BAD_INPUT', reason, `See \`tabwright ${words[0]} --help\`.`);
}

function split(command: ShellCommand, args: string[]): { values: Record<string, Value>; positionals: string[] } {
  const options: NonNullable<ParseArgsConfig['options']> = {};
  for (const { flag, type } of command.fields) {
    options[flag] = { type: type === 'boolean' ? type : 'string', multiple: takesMany(type) };
    if (type === 'boolean') options[`no-${flag}`] = { type };
  }
  options.session = { type: 'string' };
  options.extension = { type: 'boolean' };
  options.cdp = { type: 'string' };
  options.profile = { type: 'string' };
  // An action's own field of this name comes first.
  options.json ??= { type: 'boolean' };
  try {
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    return { values: values as Record<string, Value>, positionals };
  } catch (error) {
    const flags = command.fields.filter(({ unlisted }) => !unlisted).map(({ flag }) => `--${flag}`);
    throw misuse(command, `${messageOf(error).replace(/\.$/, '')}. Its options are ${flags.join(', ')}.`);
  }
}

function typed(command: ShellCommand, { type, flag }: Field, value: Value): unknown {
  if (typeof value !== 'string' || type === 'string') return value;
  if (type === 'number') {
    if (value.trim() && Number.isFinite(Number(value))) return Number(value);
    throw misuse(command, `${flag} must be a number, not ${JSON.stringify(value)}.`);
  }
  try {
    // Trimming also drops a byte order mark.
    return JSON.parse((value === '-' ? readFileSync(0, 'utf8') : value).trim());
  } catch (error) {
    throw misuse(command, `${flag} is not JSON: ${messageOf(error)}.`);
  }
}

function browserChoice(command: ShellCommand, values: Record<string, Value>): BrowserChoice | undefined {
  const [flag, other] = (['extension', 'cdp', 'profile'] as const).filter((each) => each in values);
  if (other) throw misuse(command, `--${flag} and --${other} each choose the browser. Give one of them.`);
  if (!flag) return undefined;
  if (flag === 'extension') return { flag };
  const value = String(values[flag]);
  if (!value.trim()) throw misuse(command, `--${flag} is empty.`);
  return { flag, value: flag === 'profile' ? resolve(value) : value };
}

function stepOf(manifest: Manifest, line: string): Record<string, unknown> {
  const [word, ...args] = wordsOf(line.replace(/^\s*tabwright\s/, ''));
  const command = commandFor(manifest, word);
  if (!command?.action)
    throw new TabwrightError(
      'BAD_INPUT',
      `There is no step ${JSON.stringify(word ?? '')}.`,
      'Quote each whole command.',
    );
  const { input, session, browser } = readArguments(manifest, command, args);
  if (session || browser) throw misuse(command, 'The session and the browser are chosen for the whole batch.');
  if ('action' in input) throw misuse(command, `${word} cannot be a step.`);
  return { action: command.action, ...input };
}

function stepsOf(manifest: Manifest, command: ShellCommand, field: Field, lines: string[]): unknown {
  const [first = ''] = lines;
  if (lines.length === 1 && /^\s*(-$|[[{])/.test(first)) return typed(command, field, first);
  return lines.map((line, index) => {
    try {
      return stepOf(manifest, line);
    } catch (error) {
      const { reason, hint } = toTabwrightError(error);
      throw new TabwrightError('BAD_INPUT', `Nothing was run. Action ${index + 1}: ${reason}`, hint);
    }
  });
}

export function readArguments(manifest: Manifest, command: ShellCommand, args: string[]): Invocation {
  const meant = new Map(Object.entries(command.verbs ?? {})).get(args[0] ?? '');
  const { values, positionals } = split(command, meant ? args.with(0, meant) : args);
  for (const { flag, type } of positionalsOf(command)) {
    if (flag in values || !positionals.length) continue;
    values[flag] = takesMany(type) ? positionals.splice(0) : (positionals.shift() ?? '');
  }
  if (positionals.length)
    throw misuse(command, `${JSON.stringify(positionals[0])} is one argument too many. Quote text that has spaces.`);

  const input: Invocation['input'] = {};
  for (const field of command.fields) {
    const value = values[`no-${field.flag}`] ? false : values[field.flag];
    if (field.type === 'steps' && value) input[field.name] = stepsOf(manifest, command, field, value as string[]);
    else if (value !== undefined) input[field.name] = typed(command, field, value);
    else if (field.required) throw misuse(command, `${field.flag} is required.`);
  }
  return { input, session: values.session as string | undefined, browser: browserChoice(command, values) };
}
