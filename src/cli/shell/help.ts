import { type Field, hasJsonSwitch, positionalsOf, readManifest, type ShellCommand } from './manifest.js';

const KINDS: Partial<Record<Field['type'], string>> = {
  list: 'may be repeated',
  json: 'JSON, or - for standard input',
  steps: 'commands, each in quotes; or JSON, or - for standard input',
};

const WAYS = `
A target is a ref (e12), visible text or a label ("Sign in"; a part will do), or CSS. Each command waits for the page and
prints what changed, so snapshot and wait are rarely needed. Do every step that you can foresee in one batch, guessing
names: it stops at a wrong one and lists the right ones. --brief prints just the outcome, and needs no filtering.
  tabwright batch --brief 'open localhost:3000' 'type Email ada@example.com' 'select Plan Team' 'click "Sign up"'
  tabwright batch --brief 'click Orders --count 2' 'snapshot Total'    # a double click, then the lines that say Total
  tabwright batch --brief 'type --value ls' 'press Enter' 'dialog accept'    # with no target, keys go to the focus
  tabwright batch 'read table' 'click Next' --while Next`;

function table(rows: string[][]): string[] {
  const width = Math.max(...rows.map(([left = '']) => left.length));
  return rows.map(([left = '', right = '']) => `  ${left.padEnd(width)}  ${right}`.trimEnd());
}

function flagRow({ flag, type, choices, description }: Field): string[] {
  const kind = KINDS[type];
  const value = type === 'number' || type === 'json' ? type : 'text';
  return [
    type === 'boolean' ? `--[no-]${flag}` : `--${flag} <${value}>`,
    [description, choices?.join(' | '), kind].filter(Boolean).join('; '),
  ];
}

export function usageOf(command: ShellCommand): string {
  const positionals = positionalsOf(command).map(({ flag, required, type }) => {
    const name = type === 'list' || type === 'steps' ? `${flag}...` : flag;
    return required ? `<${name}>` : `[${name}]`;
  });
  return [command.words[0], ...positionals].join(' ');
}

export function helpFor(command: ShellCommand): string {
  const [word, ...aliases] = command.words;
  return [
    `Usage: tabwright ${usageOf(command)} [options]`,
    '',
    command.description,
    ...(command.action ? [`Action: ${command.action}`] : []),
    ...(aliases.length ? [`Also: ${aliases.join(', ')}`] : []),
    '\nOptions:',
    ...table([
      ...command.fields.filter(({ unlisted }) => !unlisted).map(flagRow),
      ['--session <name>', 'a separate set of tabs and cookies'],
      ['--extension', "use the person's own Chrome for this session"],
      ['--cdp <url>', 'use a running browser for this session'],
      ['--profile <dir>', "keep this session's sign-ins in a folder"],
      ...(hasJsonSwitch(command) ? [['--json', 'print the structured result']] : []),
    ]),
    '\nExamples:',
    ...command.examples.map((example) => `  tabwright ${word} ${example}`.trimEnd()),
  ].join('\n');
}

/** The shell commands' part of `tabwright --help`. */
export function overview(): string {
  const rows = readManifest().commands.map(({ words, description }) => [words[0], description.replace(/\. .*/s, '.')]);
  return ['\nBrowser commands (each has --help):', ...table(rows), WAYS].join('\n');
}
