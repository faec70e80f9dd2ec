import express, { type ErrorRequestHandler, type Request, Router } from 'express';
import * as z from 'zod';
import { parseLeniently } from '../../actions/input.js';
import { personInControl } from '../../actions/person/control-notes.js';
import { type ErrorCode, hasCode, messageOf, TabwrightError, toTabwrightError } from '../../errors.js';
import type { Readiness } from '../../stack/readiness.js';
import type { Servers } from '../../stack/servers.js';
import { hangUpOf } from '../json-routes.js';
import { picture } from './looks.js';
import { PAGE_ROUTES } from './page-routes.js';
import { type ControlSessions, describeSession, SessionSettings } from './sessions.js';

const MAX_BODY_KB = 100;
const READY_MS = 30_000;
const LONGEST_READY_MS = 3_600_000;

const STATUSES: Partial<Record<ErrorCode, number>> = {
  BAD_INPUT: 400,
  MISSING_SECRET: 400,
  BLOCKED: 403,
  CRASHED: 404,
  NOT_FOUND: 404,
  NO_SESSION: 404,
  PERSON_IN_CONTROL: 409,
  DIALOG_OPEN: 409,
  NO_DIALOG: 409,
  LIMIT: 429,
  RATE_LIMITED: 429,
};

const Body = z.looseObject({});
const port = z.int().min(0).max(65_535).optional();
const word = z.string().min(1).max(2000).optional();
const Start = SessionSettings.extend({
  startServers: z.boolean().default(false),
  parseServerOptions: z.object({ port, appId: word, masterKey: word, databaseURI: word, mountPath: word }).optional(),
  dashboardOptions: z.object({ port, appName: word, mount: word }).optional(),
});
const Picture = z.object({
  fullPage: z.string().default('true'),
  encoding: z.enum(['base64', 'binary']).default('base64'),
});

function hasForeignBody(request: Request): boolean {
  return request.is('json') === false && request.headers['content-length'] !== '0';
}

const answerError: ErrorRequestHandler = (caught, request, response, _next) => {
  const { code, message } = toTabwrightError(caught);
  // Express and its body parser mark the caller's mistakes with a status.
  const refusal = caught?.status >= 400 && caught.status < 500 ? Number(caught.status) : undefined;
  // The parser's own message quotes the body, which may hold a password.
  const unparsed = caught?.type === 'entity.parse.failed' ? 'The body is not a valid JSON object' : message;
  const error = refusal === 413 ? `A body is ${MAX_BODY_KB} KB at most` : unparsed;
  const found = /\/session\/[^/]+\/wait\/?$/.test(request.path) ? false : undefined;
  response.status(refusal ?? STATUSES[code] ?? 500).json({ error, code: refusal ? 'BAD_INPUT' : code, found });
};

function sessionRoutes(sessions: ControlSessions, servers: Servers): Router {
  const router = Router();

  router.post('/session/start', async (request, response) => {
    const { startServers, parseServerOptions, dashboardOptions, ...settings } = parseLeniently(
      Start,
      request.body ?? {},
    );
    const signal = hangUpOf(response);
    const session = await sessions.start(settings);
    try {
      const started = startServers ? await servers.start({ parseServerOptions, dashboardOptions }) : null;
      // Nobody would learn the id, and the session would hold its place until it expired.
      if (signal.aborted) await session.close();
      response.json({
        sessionId: session.id,
        dashboardUrl: started?.dashboard.url ?? null,
        parseServerUrl: started?.parseServer.serverURL ?? null,
        servers: started,
      });
    } catch (error) {
      await session.close();
      throw new TabwrightError(
        hasCode(error, 'BAD_INPUT') ? 'BAD_INPUT' : 'LAUNCH_FAILED',
        `Failed to start servers: ${messageOf(error)}`,
      );
    }
  });

  router.get('/sessions', (_, response) => {
    const all = sessions.all().map(describeSession);
    response.json({ sessions: all, count: all.length });
  });

  router.get('/session/:id/status', ({ params }, response) => {
    response.json({ ...describeSession(sessions.use(params.id)), active: true });
  });

  router.delete('/session/:id', async ({ params }, response) => {
    const found = sessions.find(params.id);
    if (!found) throw new TabwrightError('NO_SESSION', `Session ${params.id} not found`);
    if (found.session.control.isAttended) throw personInControl();
    await found.session.close();
    response.json({ success: true, sessionId: params.id });
  });

  router.get('/session/:id/screenshot', async ({ params, query }, response) => {
    const { fullPage, encoding } = parseLeniently(Picture, { ...query });
    const { images } = await sessions.runnerFor(params.id, hangUpOf(response))(picture, {
      fullPage: fullPage === 'true',
    });
    const png = Buffer.concat(images.map(({ data }) => data));
    if (encoding === 'binary') response.type('png').send(png);
    else response.json({ base64: `data:image/png;base64,${png.toString('base64')}` });
  });

  for (const [name, route] of Object.entries(PAGE_ROUTES)) {
    router.post<string, { id: string }>(`/session/:id/${name}`, async ({ params, body }, response) => {
      const answer = route(parseLeniently(Body, body ?? {}));
      response.json(await answer(sessions.runnerFor(params.id, hangUpOf(response))));
    });
  }
  return router;
}

function readinessRoutes(readiness: Readiness): Router {
  return Router()
    .get('/ready', async (_, response) => {
      response.json(await readiness.check());
    })
    .get('/ready/wait', async ({ query }, response) => {
      const asked = Number.parseInt(String(query.timeout), 10);
      const startedAt = Date.now();
      const report = await readiness.wait(asked > 0 ? Math.min(asked, LONGEST_READY_MS) : READY_MS, hangUpOf(response));
      const [failure] = report.webpack.errors;
      const error = failure ?? 'Timeout waiting for webpack to finish compiling';
      if (!report.ready) response.status(failure ? 503 : 408);
      response.json({ ...report, waited: Date.now() - startedAt, ...(!report.ready && { error }) });
    });
}

/** Every route, by its path below the prefix. No request passes on to whatever is mounted after it. */
export function routes(sessions: ControlSessions, readiness: Readiness, servers: Servers): Router {
  return Router()
    .use((request, response, next) => {
      response.set('Cache-Control', 'no-store');
      if (!hasForeignBody(request)) return next();
      response.status(415).json({ error: 'The body must be JSON, sent as application/json', code: 'BAD_INPUT' });
    })
    .use(express.json({ limit: MAX_BODY_KB * 1024 }), sessionRoutes(sessions, servers), readinessRoutes(readiness))
    .get('/servers/status', (_, response) => {
      response.json(servers.status());
    })
    .post('/servers/stop', async (_, response) => {
      await servers.stop();
      response.json({ success: true });
    })
    .post('/cleanup', async (_, response) => {
      await Promise.all([sessions.close(), servers.stop()]);
      response.json({ success: true });
    })
    .use(({ method, path }) => {
      throw new TabwrightError('NOT_FOUND', `There is no route ${method} ${path}`);
    })
    .use(answerError);
}
