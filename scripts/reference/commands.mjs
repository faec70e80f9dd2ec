import { createProgram } from '../../src/cli/program.ts';
import { shellCommands } from '../../src/cli/shell/derive.ts';
import { usageOf } from '../../src/cli/shell/help.ts';
import { code, entry, list, page, prose } from './markdown.mjs';

const flagEntry = ({ flags, description, defaultValue, argChoices = [] }) =>
  entry(flags, description, defaultValue, argChoices.map(code));

function section(command) {
  const usage = ['tabwright', command.name(), command.usage().replace('[options]', '').trim()].join(' ').trim();
  return [
    `## ${code(command.name())}`,
    `${code(usage)}: ${prose(command.description())}.`,
    list(command.options.filter(({ hidden }) => !hidden).map(flagEntry)),
  ];
}

function shellSection(command) {
  const flags = command.fields.filter(({ name }) => name !== 'timeout' && !command.positionals.includes(name));
  return [
    `## ${code(command.words[0])}`,
    `${code(`tabwright ${usageOf(command)}`)}: ${prose(command.description)}`,
    list(flags.map(({ flag, description }) => entry(`--${flag}`, description))),
  ];
}

export function commandsPage() {
  const program = createProgram();
  const listed = program.createHelp().visibleCommands(program);
  const notActions = shellCommands().filter(({ action }) => !action);
  return page('Commands', [
    'A flag overrides its [variable](settings.md). Each [action](actions.md) is a [shell command](tools.md#shell-commands) too.',
    ...listed.filter((command) => program.commands.includes(command)).map(section),
    ...notActions.map(shellSection),
  ]);
}
