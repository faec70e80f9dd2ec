/** Derives the MCP tools from the actions' declarations. Only the build runs this. */
import type { Tool } from '@modelcontextprotocol/server';
import * as z from 'zod';
import type { Action } from '../actions/action.js';

type Schema = z.core.JSONSchema.JSONSchema;

/** Limits are enforced with a clear error either way, so a model need not pay to read them. */
const UNLISTED_KEYS = new Set(
  '$schema additionalProperties minLength maxLength minimum maximum minItems maxItems pattern propertyNames'.split(' '),
);

function lean(schema: unknown, isPropertyMap = false): unknown {
  if (Array.isArray(schema)) return schema.map((each) => lean(each));
  if (!schema || typeof schema !== 'object') return schema;
  const kept = Object.entries(schema).filter(([key, value]) =>
    isPropertyMap ? !value.unlisted : !UNLISTED_KEYS.has(key),
  );
  const entries = kept.map(([key, value]) => [key, lean(value, !isPropertyMap && key === 'properties')]);
  return isPropertyMap ? Object.fromEntries(entries) : portable(Object.fromEntries(entries), schema as Schema);
}

/** Gemini knows no `const`, and some clients close an object unless it says that it is open. */
function portable({ const: only, ...schema }: Schema, { additionalProperties }: Schema): Schema {
  return {
    ...schema,
    ...(only !== undefined && { enum: [only] }),
    ...(additionalProperties && { additionalProperties: true }),
  };
}

export function toolOf({ name, description, input, effect }: Action): Tool {
  return {
    name,
    description,
    inputSchema: lean(z.toJSONSchema(input, { io: 'input' })) as Tool['inputSchema'],
    // `openWorldHint` is true by default.
    annotations: { readOnlyHint: effect === 'read', destructiveHint: effect !== 'read' },
  };
}
