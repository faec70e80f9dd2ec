/** Derives the shell's commands from the actions' declarations. Only the build runs this. */

import * as z from 'zod';
import type { Action } from '../../actions/action.js';
import { shortName } from '../../actions/registry.js';
import { Runtime } from '../../runtime.js';
import type { Field, ShellCommand } from './manifest.js';

type Schema = z.core.JSONSchema.JSONSchema;

interface Habit {
  word?: string;
  description?: string;
  positionals?: string[];
  verbs?: ShellCommand['verbs'];
  /** The field that holds other commands. */
  steps?: string;
  examples?: string[];
}

/** Where a shell's habits differ from what the declaration implies. An action needs no entry. */
const HABITS: Record<string, Habit> = {
  browser_batch: {
    description: 'Run several commands in one call, to the first failure. --while and --until repeat them.',
    steps: 'actions',
    examples: [
      `--brief 'type Email ada@example.com' 'click "Sign in"'`,
      `'read table' 'click Next' --while Next`,
      `'click "Load more"' --until "No more results" --repeat 50`,
      '- < steps.json',
    ],
  },
  browser_navigate: { word: 'open', examples: ['http://localhost:3000', 'http://localhost:3000 --session admin'] },
  browser_snapshot: { examples: ['', '--find "Sign in"', '--full'] },
  browser_click: { examples: ['e12', '"Sign in"', '--x 200 --y 120 --button right'] },
  browser_type: { positionals: ['selector', 'value'], examples: ['e9 "Buy milk" --submit', 'e9 -- -5', '--value ls'] },
  browser_select_option: {
    word: 'select',
    positionals: ['selector', 'value'],
    examples: ['e4 Norway', 'e5 --values Red --values Blue'],
  },
  browser_wait: {
    description: 'Wait for text, a --selector or a --url to come, or be --gone.',
    examples: ['Saved', '--selector .spinner --gone'],
  },
  browser_press_key: { word: 'press', examples: ['Enter'] },
  browser_drag: {
    positionals: ['sourceSelector', 'targetSelector'],
    examples: ['e3 e8 --position after', 'e5 --path "[[20,60],[240,80]]"'],
  },
  browser_scroll: { positionals: ['direction', 'pixels'], examples: ['down 600'] },
  browser_upload: { positionals: ['selector', 'paths'], examples: ['e7 front.png back.png'] },
  browser_dialog: {
    verbs: { accept: '--accept', dismiss: '--no-accept' },
    examples: ['accept', 'accept --text Ada', 'dismiss'],
  },
  browser_screenshot: { positionals: ['savePath'], examples: ['home.png --full-page'] },
  browser_evaluate: { word: 'eval', examples: ['document.title'] },
  browser_go_back: { word: 'back' },
  browser_go_forward: { word: 'forward' },
  browser_tab_list: { word: 'tabs' },
  browser_console_messages: { word: 'console' },
  browser_network_requests: { word: 'network' },
  test_fill_form: {
    word: 'fill',
    examples: [`'[{"selector":"Name","value":"Ada"},{"selector":"Newsletter","value":"true"}]'`],
  },
  test_assert: { word: 'assert', positionals: ['type', 'selector', 'expected'], examples: ['textContains h1 Tasks'] },
};

const TIMEOUT: Field = { name: 'timeout', flag: 'timeout', type: 'number', required: false, description: 'in ms' };

const OWN_COMMANDS: ShellCommand[] = [
  {
    words: ['call'],
    description: 'Run any action by its name, with its input as JSON.',
    fields: [
      { name: 'action', flag: 'action', type: 'string', required: true },
      { name: 'input', flag: 'input', type: 'json', required: false },
    ],
    positionals: ['action', 'input'],
    examples: [`browser_click '{"selector":"e12"}'`, 'test_scenario_run - < login.json'],
  },
  {
    words: ['stop'],
    description: "End this folder's background servers, or with --session only that session.",
    fields: [{ name: 'all', flag: 'all', type: 'boolean', required: false, description: 'those of every folder' }],
    positionals: [],
    examples: ['', '--session admin', '--all'],
  },
];

function typeOf({ type, items, anyOf }: Schema): Field['type'] {
  if (type === 'boolean') return type;
  if (type === 'number' || type === 'integer') return 'number';
  if (type === 'array') return (items as Schema | undefined)?.type === 'string' ? 'list' : 'json';
  return [type, anyOf?.map((each) => each.type)].flat(2).includes('string') ? 'string' : 'json';
}

function fieldsOf({ input }: Action): Field[] {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  return Object.entries(properties as Record<string, Schema>).map(([name, schema]) => ({
    name,
    flag: name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`),
    type: typeOf(schema),
    required: required.includes(name),
    choices: (schema.enum ?? (schema.items as Schema | undefined)?.enum)?.map(String),
    description: schema.description,
    unlisted: schema.unlisted === true || undefined,
  }));
}

/** The required fields, or else a leading text field. A list takes all that follows, so it comes last. */
function positionalsIn(fields: Field[]): string[] {
  const required = fields.filter((field) => field.required && field.type !== 'boolean');
  const list = required.find(({ type }) => type === 'list');
  const chosen = required.length
    ? [...required.filter(({ type }) => type !== 'list'), ...(list ? [list] : [])]
    : fields.slice(0, 1).filter(({ type }) => type === 'string');
  return chosen.map(({ name }) => name);
}

function exampleFor(fields: Field[]): string {
  const sample = ({ choices, type, flag }: Field): string =>
    type === 'json' ? `- < ${flag}.json` : (choices?.[0] ?? flag.toUpperCase());
  return fields
    .filter(({ required }) => required)
    .map((field) => `--${field.flag}${field.type === 'boolean' ? '' : ` ${sample(field)}`}`)
    .join(' ');
}

function commandOf(action: Action): ShellCommand {
  const { word, description, positionals, verbs, steps, examples } = HABITS[action.name] ?? {};
  const derived = shortName(action.name).replaceAll('_', '-');
  const fields = fieldsOf(action).map((field): Field => (field.name === steps ? { ...field, type: 'steps' } : field));
  return {
    words: word ? [word, derived] : [derived],
    description: description ?? action.description,
    action: action.name,
    fields: fields.some(({ name }) => name === TIMEOUT.name) ? fields : [...fields, TIMEOUT],
    positionals: positionals ?? positionalsIn(fields),
    verbs,
    examples: examples ?? [exampleFor(fields)],
  };
}

export function shellCommands(): ShellCommand[] {
  const actions = new Set(new Runtime({ env: {} }).actions);
  const commands = [...[...actions].map(commandOf), ...OWN_COMMANDS];
  const shared = commands.flatMap(({ words }) => words).find((word, at, all) => all.indexOf(word) !== at);
  if (shared) throw new Error(`Two actions have the shell word "${shared}".`);
  return commands;
}
