import { z } from 'zod';
import { shellCommands } from '../../src/cli/shell/derive.ts';
import { usageOf } from '../../src/cli/shell/help.ts';
import { Runtime } from '../../src/runtime.ts';
import { code, entry, list, page, prose } from './markdown.mjs';

/** Fields that mean the same in every action whose `manual` says nothing of them. */
const COMMON = {
  timeout: 'In milliseconds. Every action takes it',
  session:
    'A name with its own tabs and cookies, for agents that share a server. Every MCP tool takes it. ' +
    'Under `--profile`, `--cdp` or `--extension`, cookies are shared',
  selector: '[The element](tools.md#selectors), or the part of the page to read',
  x: 'With `y`, a point in place of `selector`',
  y: 'With `x`',
  cursor: 'Go on from an earlier reply',
  save: 'Write all of it to a file in `texts/` in the data directory',
  savePath: 'A file name in the data directory',
  waitUntil: 'Wait for this state, in place of settling',
  resubmit: "Go ahead if the page is a form's answer, which may send the form again",
  against: 'The origin of [a new build](../guides/capsules.md#testing-a-new-build) of the front end',
  index: 'An element of the last `extract`',
  ref: 'A ref in place of `index`',
  groupLabel: "Names the agent's tab group",
};

function typeOf({ type, enum: choices, const: only, anyOf, items, properties = {}, required = [] }) {
  if (choices || only) return (choices ?? [only]).map(code).join(', ');
  if (anyOf) return anyOf.map(typeOf).join(' or ');
  if (items) return items.type === 'string' && !items.enum ? 'list' : `list of ${typeOf(items)}`;
  const keys = Object.keys(properties).map((key) => (required.includes(key) ? key : `${key}?`));
  return keys.length ? code(`{${keys.join(', ')}}`) : [type].flat().join(' or ');
}

/** A field's type, unless it is a plain string, and whether it is required. */
const traitsOf = (schema, isRequired) => [typeOf(schema).replace(/^string$/, ''), isRequired && 'required'];

const schemaOf = ({ input }) => ({ properties: {}, required: [], ...z.toJSONSchema(input, { io: 'input' }) });

function section(action, command) {
  const { name, description, manual: { about, ...meanings } = {} } = action;
  const { properties, required } = schemaOf(action);
  const fields = Object.keys(properties);
  const unknown = Object.keys(meanings).find((field) => !fields.includes(field));
  if (unknown) throw new Error(`The \`manual\` of ${name} describes "${unknown}", which is not in its input.`);
  const common = fields.filter((field) => field in COMMON && !(field in meanings));
  const own = fields
    .filter((field) => !common.includes(field))
    .map((field) => {
      const schema = properties[field];
      const meaning = meanings[field] ?? schema.description;
      if (meaning === undefined) throw new Error(`Describe the field "${field}" in the \`manual\` of ${name}.`);
      return entry(field, meaning, schema.default, traitsOf(schema, required.includes(field)));
    });
  const shared = common.map((field) => entry(field, '', undefined, [required.includes(field) && 'required']));
  const summary = [description, about, command && `Shell: ${code(usageOf(command))}.`].filter(Boolean).join(' ');
  return [`### ${code(name)}`, prose(summary), list([...own, shared.length && `Common: ${shared.join(', ')}`])];
}

function commonFields(actions) {
  const schemas = actions.map(schemaOf).map(({ properties }) => properties);
  return Object.entries(COMMON).map(([field, meaning]) => {
    const schema = schemas.find((properties) => field in properties)?.[field];
    return entry(field, meaning, undefined, schema ? traitsOf(schema) : []);
  });
}

export function actionsPage() {
  const { toolSets } = new Runtime({ env: {} });
  const commands = new Map(shellCommands().map((command) => [command.action, command]));
  return page('Actions', [
    'Each action is an MCP tool, in the sets that `tabwright mcp --tools` takes. All but those of `relay` are also ' +
      '[shell commands](tools.md#shell-commands) and [`/v1` routes](http.md#v1). A field is an optional string unless ' +
      'its entry says otherwise.',
    '## Common fields',
    list(commonFields(Object.values(toolSets).flat())),
    ...Object.entries(toolSets).map(([set, actions]) => [
      `## The ${code(set)} set`,
      ...actions.map((action) => section(action, commands.get(action.name))),
    ]),
  ]);
}
