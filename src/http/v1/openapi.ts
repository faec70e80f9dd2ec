import * as z from 'zod';
import type { Action } from '../../actions/action.js';
import { version } from '../../package.js';
import { SAVED_KINDS } from '../../protocol/saved-work/saved.js';
import { ExportQuery, ListQuery } from '../saved/shapes.js';
import { ActionQuery, ANSWERS, GiveBack, JournalQuery, NewSession } from './shapes.js';

const TIMEOUT = { type: 'number', minimum: 0, description: 'In milliseconds.' };

function schemaOf(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, {
    io: 'input',
    override: ({ jsonSchema }) => void delete jsonSchema.unlisted,
  });
  return rest;
}

function json(schema: object): object {
  return { content: { 'application/json': { schema } } };
}

function answer(name: keyof typeof ANSWERS): object {
  return { description: name, ...json({ $ref: `#/components/schemas/${name}` }) };
}

function queryOf({ shape }: z.ZodObject): object[] {
  return Object.entries(shape).map(([name, schema]) => ({ name, in: 'query', schema: schemaOf(schema) }));
}

function operation(operationId: string, description: string, responses: object, request: object = {}): object {
  return { operationId, description, ...request, responses: { ...responses, default: answer('Failure') } };
}

function actionPath({ name, description, input }: Action): [string, object] {
  const schema = schemaOf(input);
  const requestBody = json({ ...schema, properties: { ...schema.properties, timeout: TIMEOUT } });
  const request = { parameters: queryOf(ActionQuery), requestBody };
  return [`/v1/actions/${name}`, { post: operation(name, description, { 200: answer('Reply') }, request) }];
}

function savedPaths(id: object[]): object {
  const kind = { name: 'kind', in: 'path', required: true, schema: { type: 'string', enum: SAVED_KINDS } };
  return {
    '/v1/saved': {
      get: operation('getSavedOverview', 'List the newest saved work of each kind.', { 200: answer('SavedOverview') }),
    },
    '/v1/saved/{kind}': {
      parameters: [kind, ...queryOf(ListQuery)],
      get: operation('listSaved', 'List saved work of one kind, newest first.', { 200: answer('SavedList') }),
    },
    '/v1/saved/{kind}/{id}': {
      parameters: [kind, ...id],
      get: operation('getSaved', 'Read saved work, with its pictures.', { 200: answer('SavedItem') }),
    },
    '/v1/saved/recordings/{id}/export': {
      parameters: [...id, ...queryOf(ExportQuery)],
      get: operation('exportRecording', 'Write a recording as a test.', { 200: answer('SavedExport') }),
    },
    '/v1/saved/diffs/{id}/accept': {
      parameters: id,
      post: operation('acceptDiff', "Make a comparison's picture the baseline.", { 204: { description: 'Accepted' } }),
    },
  };
}

export function openApiOf(actions: Action[]): object {
  const parameters = [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }];
  const events = { description: 'Journal entries', content: { 'text/event-stream': { schema: { type: 'string' } } } };
  const requestBody = json(schemaOf(NewSession));
  return {
    openapi: '3.1.0',
    info: { title: 'Tabwright', version },
    security: [{}, { apiKey: [] }],
    paths: {
      ...Object.fromEntries(actions.map(actionPath)),
      ...savedPaths(parameters),
      '/v1/sessions': {
        get: operation('listSessions', 'List the sessions.', { 200: answer('Sessions') }),
        post: operation('openSession', 'Open a session.', { 201: answer('Session') }, { requestBody }),
      },
      '/v1/sessions/{id}': {
        parameters,
        get: operation('getSession', 'Describe a session.', { 200: answer('Session') }),
        delete: operation('closeSession', 'Close a session.', { 204: { description: 'Closed' } }),
      },
      '/v1/sessions/{id}/picture': {
        parameters,
        get: operation('getPicture', 'Picture the current tab.', {
          200: { description: 'The viewport', content: { 'image/jpeg': {} } },
          204: { description: 'No tab can be pictured now' },
        }),
      },
      '/v1/sessions/{id}/refs': {
        parameters,
        get: operation('getRefs', "Place the agent's refs in the viewport.", { 200: answer('Refs') }),
      },
      '/v1/sessions/{id}/dropdown': {
        parameters,
        get: operation('getDropdown', 'List the options of the open dropdown.', { 200: answer('Dropdown') }),
      },
      '/v1/sessions/{id}/screen': {
        parameters,
        get: operation('openScreen', "A WebSocket for the current tab's pictures and a person's input.", {
          101: { description: 'Switching protocols' },
        }),
      },
      '/v1/sessions/{id}/control': {
        parameters,
        post: operation('takeControl', 'Pause the agent and take control.', { 200: answer('Control') }),
        delete: operation(
          'giveControlBack',
          'Give control back to the agent.',
          { 204: { description: 'Given back' } },
          { requestBody: json(schemaOf(GiveBack)) },
        ),
      },
      '/v1/sessions/{id}/journal': {
        parameters: [...parameters, ...queryOf(JournalQuery)],
        get: operation('streamJournal', "Stream a session's journal.", { 200: events }),
      },
    },
    components: {
      schemas: Object.fromEntries(Object.entries(ANSWERS).map(([name, schema]) => [name, schemaOf(schema)])),
      securitySchemes: { apiKey: { type: 'http', scheme: 'bearer' } },
    },
  };
}
