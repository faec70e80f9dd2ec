import { Router } from 'express';
import { parseLeniently } from '../../actions/input.js';
import { personInControl } from '../../actions/person/control-notes.js';
import { observe, openDropdown, refBoxes, shownTab, stillOf } from '../../browser/person/observer.js';
import type { Engine } from '../../engine.js';
import type { AccessSettings } from '../../policy/address.js';
import type { Runtime } from '../../runtime.js';
import { admit, answerErrors, HttpError, hangUpOf } from '../json-routes.js';
import { type Mount, TOO_LATE } from '../mount.js';
import { savedRoutes } from '../saved/routes.js';
import type { OpenedFile } from '../saved/store.js';
import { giveControlBack, takeControl } from './control.js';
import { streamJournal } from './journal-stream.js';
import { openApiOf } from './openapi.js';
import { screenUpgrade } from './screen.js';
import { ServedSessions } from './sessions.js';
import { ActionQuery, GiveBack, JournalQuery, NewSession } from './shapes.js';

export interface V1Options {
  /** An engine alone offers no actions. */
  runtime: Runtime | Engine;
  access: AccessSettings;
  /** Given when other mounts share the sessions. They close with this mount. */
  sessions?: ServedSessions;
  /** Refuses to run actions and to open or close sessions, in a process whose agent comes by another way. */
  viewerOnly?: boolean;
  /** Served beside the saved work of the data directory. */
  opened?: OpenedFile;
}

export function v1Mount({
  runtime,
  access,
  sessions = new ServedSessions(runtime),
  viewerOnly,
  opened,
}: V1Options): Mount {
  const actions = 'actions' in runtime ? runtime.actions : [];
  const routes = Router();

  if (viewerOnly) {
    const refuse = (): never => {
      throw new HttpError(403, 'BLOCKED', 'This port serves only the viewer. Use tabwright serve to run actions.');
    };
    routes.post(['/actions/:name', '/sessions'], refuse).delete('/sessions/:id', refuse);
  }
  routes.post('/actions/:name', async ({ params: { name }, query, body }, response) => {
    if (!actions.some((action) => action.name === name))
      throw new HttpError(404, 'BAD_INPUT', `There is no action ${JSON.stringify(name)}. See /v1/openapi.json.`);
    const { session } = parseLeniently(ActionQuery, { ...query });
    const { data, text, images, verdict } = await sessions.run(session, name, body, { signal: hangUpOf(response) });
    const encoded = images.map((image) => ({ mimeType: image.mimeType, base64: image.data.toString('base64') }));
    response.json({ data: data ?? null, text, images: encoded, passed: verdict?.pass });
  });
  routes.get('/sessions', async (_request, response) => {
    response.json({ sessions: await sessions.list(), viewerOnly });
  });
  routes.post('/sessions', async ({ body }, response) => {
    const { id } = sessions.open(parseLeniently(NewSession, body ?? {}));
    response.status(201).json(await sessions.describe(id));
  });
  routes.get('/sessions/:id', async ({ params }, response) => {
    response.json(await sessions.describe(params.id));
  });
  routes.delete('/sessions/:id', async ({ params }, response) => {
    const session = sessions.get(params.id);
    if (session.control.isAttended) throw personInControl();
    await session.close();
    response.status(204).end();
  });
  routes.get('/sessions/:id/picture', async ({ params }, response) => {
    const session = sessions.get(params.id);
    const tab = shownTab(session);
    const jpeg = tab && (await observe(session, tab, stillOf));
    response.set('Cache-Control', 'no-store');
    if (jpeg) response.type('jpeg').send(jpeg);
    else response.status(204).end();
  });
  routes.get('/sessions/:id/refs', async ({ params }, response) => {
    response.json({ refs: await refBoxes(sessions.get(params.id)) });
  });
  routes.get('/sessions/:id/dropdown', async ({ params }, response) => {
    const session = sessions.get(params.id);
    response.json(session.redactor.data((await openDropdown(session)) ?? { options: [] }));
  });
  routes.post('/sessions/:id/control', ({ params }, response) => {
    response.json(takeControl(sessions.get(params.id)));
  });
  routes.delete('/sessions/:id/control', async ({ params, body }, response) => {
    await giveControlBack(sessions.get(params.id), parseLeniently(GiveBack, body ?? {}).token);
    response.status(204).end();
  });
  routes.get('/sessions/:id/journal', ({ params, query, headers }, response) => {
    const resumed = headers['last-event-id'];
    const { since } = parseLeniently(JournalQuery, { ...query, ...(resumed && { since: resumed }) });
    streamJournal(sessions.get(params.id), since, response);
  });
  routes.use('/saved', savedRoutes(runtime.config, opened));
  routes.get('/openapi.json', (_request, response) => {
    response.json(openApiOf(actions));
  });

  const errors = answerErrors(({ code, message }) => ({ error: { code, message } }));
  return {
    router: Router().use('/v1', admit(access), routes, errors),
    upgrade: screenUpgrade(access, sessions),
    lateAnswers: { '/v1': { error: { code: 'CANCELLED', message: TOO_LATE } } },
    close: () => sessions.close(),
  };
}
