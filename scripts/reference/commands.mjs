import { createProgram } from '../../src/cli/program.ts';
import { shellCommands } from '../../src/cli/shell/derive.ts';
import { usageOf } from '../../src/cli/shell/help.ts';
import { code, defaultAndMeaning, page, prose, table } from './markdown.mjs';

function flagRow({ flags, description, defaultValue, argChoices }) {
  const [usual, meaning] = defaultAndMeaning(description, defaultValue);
  return [code(flags), usual, argChoices ? `${meaning}: ${argChoices.map(code).join(' or ')}` : meaning];
}

function section(command) {
  const usage = ['tabwright', command.name(), command.usage().replace('[options]', '').trim()].join(' ').trim();
  const rows = command.options.filter(({ hidden }) => !hidden).map(flagRow);
  return [
    `## ${code(command.name())}`,
    `${code(usage)}: ${prose(command.description())}.`,
    table(['Flag', 'Default', 'Meaning'], rows),
  ];
}

function shellRow(command) {
  const { words, action, description, fields, positionals } = command;
  const flags = fields.filter(({ name }) => name !== 'timeout' && !positionals.includes(name));
  return [
    [usageOf(command), ...words.slice(1)].map(code).join(', '),
    flags.map(({ flag }) => code(`--${flag}`)).join(' '),
    action ? `[${code(action)}](actions.md#${action})` : prose(description),
  ];
}

export function commandsPage() {
  const program = createProgram();
  const listed = program.createHelp().visibleCommands(program);
  return page('Commands', [
    'A flag overrides its [variable](settings.md).',
    ...listed.filter((command) => program.commands.includes(command)).map(section),
    '## Browser commands',
    'Each follows `tabwright`. [Shell commands](tools.md#shell-commands) has their common flags and exit codes.',
    table(['Command', 'Flags', 'Does'], shellCommands().map(shellRow)),
  ]);
}
