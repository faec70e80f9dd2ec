import { z } from 'zod';
import { createRuntime } from '../../src/runtime.ts';
import { code, defaultAndMeaning, page, prose, table } from './markdown.mjs';

function typeOf({ type, enum: choices, const: only, anyOf, items, properties = {}, required = [] }) {
  if (choices || only) return (choices ?? [only]).map(code).join(', ');
  if (anyOf) return anyOf.map(typeOf).join(' or ');
  if (items) return `list of ${typeOf(items)}`;
  const keys = Object.keys(properties).map((key) => (required.includes(key) ? key : `${key}?`));
  return keys.length ? code(`{${keys.join(', ')}}`) : [type].flat().join(' or ');
}

function section({ name, description, input, manual: { about, ...meanings } = {} }) {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: 'input' });
  const unknown = Object.keys(meanings).find((field) => !(field in properties));
  if (unknown) throw new Error(`The \`manual\` of ${name} describes "${unknown}", which is not in its input.`);
  const rows = Object.entries(properties).map(([field, schema]) => {
    const meaning = meanings[field] ?? schema.description;
    if (!meaning) throw new Error(`Describe the field "${field}" in the \`manual\` of ${name}.`);
    const [usual, text] = defaultAndMeaning(meaning, schema.default);
    return [code(field), typeOf(schema), required.includes(field) ? 'required' : usual, text];
  });
  const summary = prose([description, about].filter(Boolean).join(' '));
  return [`### ${code(name)}`, summary, table(['Field', 'Type', 'Default', 'Meaning'], rows)];
}

export function actionsPage() {
  const { toolSets } = createRuntime({ env: {} });
  return page('Actions', [
    'Each action is an MCP tool, in the sets that `tabwright mcp --tools` takes. All but those of `relay` are also ' +
      '[shell commands](commands.md#browser-commands) and [`/v1` routes](http.md#v1). Every action also takes ' +
      '`timeout`, in milliseconds. [Browser tools](tools.md) explains selectors, replies and errors.',
    ...Object.entries(toolSets).map(([set, actions]) => [`## The ${code(set)} set`, ...actions.map(section)]),
  ]);
}
