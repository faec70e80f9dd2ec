/** One tool that breaks a vendor's rule makes that vendor refuse the whole request. */
import { expect, test } from 'vitest';
import { toolOf } from '../../src/mcp/tools.js';
import { Runtime } from '../../src/runtime.js';
import { textOf, useAgent } from '../support/mcp.js';

const getAgent = useAgent();
const TOOLS = [...new Set(new Runtime({ env: {} }).actions)].map(toolOf);
/** Gemini's subset of OpenAPI, and `additionalProperties`, which it takes in `parametersJsonSchema`. */
const KEYWORDS = 'type description enum items properties required anyOf default additionalProperties'.split(' ');

function schemasIn(schema, depth = 1) {
  const inner = [...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), schema.items].filter(Boolean);
  return [{ schema, depth }, ...inner.flatMap((each) => schemasIn(each, depth + 1))];
}

test.each(TOOLS)('$name keeps to the rules of Anthropic, OpenAI and Gemini', ({ name, description, inputSchema }) => {
  expect(name).toMatch(/^[a-zA-Z_][\w-]{0,63}$/);
  expect(description?.length, 'OpenAI on Azure').toBeLessThanOrEqual(1024);
  expect(inputSchema, 'the root is a plain object').toMatchObject({ type: 'object', properties: {} });
  expect(inputSchema).not.toHaveProperty('anyOf');
  for (const { schema, depth } of schemasIn(inputSchema)) {
    const keys = Object.keys(schema.properties ?? {});
    expect(KEYWORDS).toEqual(expect.arrayContaining(Object.keys(schema)));
    expect(depth, 'OpenAI').toBeLessThanOrEqual(5);
    if (!schema.anyOf) expect(schema.type, 'Gemini: one type').toBeTypeOf('string');
    if (schema.type === 'array') expect(schema.items, 'OpenAI and Gemini').toBeTypeOf('object');
    if (schema.enum) expect(schema.type, 'Gemini: enums of strings').toBe('string');
    if (schema.type === 'object' && depth > 1) expect(keys.length || schema.additionalProperties).toBeTruthy();
    for (const key of keys) expect(key, 'Anthropic and Gemini').toMatch(/^[a-zA-Z_]\w{0,63}$/);
    expect(keys).toEqual(expect.arrayContaining(schema.required ?? []));
  }
});

test.each([
  ['browser_batch', 'actions'],
  ['test_scenario_run', 'steps'],
])('the steps of %s are open', (tool, field) => {
  const items = { properties: { action: { type: 'string' } }, additionalProperties: true };
  expect(TOOLS.find(({ name }) => name === tool)?.inputSchema.properties?.[field]).toMatchObject({ items });
});

test('no tool gives empty text when there is nothing to tell', async () => {
  const { tools } = await getAgent().client.listTools();
  const readers = tools.filter(({ annotations }) => annotations?.readOnlyHint).map(({ name }) => name);
  for (const name of ['browser_tab_list', ...readers]) expect(textOf(await getAgent().raw(name)), name).toMatch(/\S/);
});
