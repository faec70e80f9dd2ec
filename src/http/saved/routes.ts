import { Router } from 'express';
import { parseLeniently } from '../../actions/input.js';
import { SAVED_KINDS, type SavedKind, type SavedOverview } from '../../protocol/saved-work/saved.js';
import { quote } from '../../protocol/text.js';
import { HttpError } from '../json-routes.js';
import { ExportQuery, ListQuery } from './shapes.js';
import type { OpenedFile, SavedStore } from './store.js';

const NEWEST = { offset: 0, limit: 5 };

function kindOf(name: string): SavedKind {
  const kind = SAVED_KINDS.find((each) => each === name);
  if (kind) return kind;
  throw new HttpError(404, 'NOT_FOUND', `There is no kind ${quote(name)}. The kinds are ${SAVED_KINDS.join(', ')}.`);
}

/** The routes under `/v1/saved`. The code that reads files loads with the first request. */
export function savedRoutes(config: { dataDir: string }, opened?: OpenedFile): Router {
  let current: SavedStore | undefined;
  const store = async (): Promise<SavedStore> => {
    // An MCP client's roots may move the data directory.
    if (current?.dataDir !== config.dataDir)
      current = new (await import('./store.js')).SavedStore(config.dataDir, opened);
    return current;
  };
  const routes = Router();

  routes.get('/', async (_request, response) => {
    const saved = await store();
    const lists = await Promise.all(SAVED_KINDS.map((kind) => saved.list(kind, NEWEST)));
    response.json({ lists } satisfies SavedOverview);
  });
  routes.get('/:kind', async ({ params, query }, response) => {
    response.json(await (await store()).list(kindOf(params.kind), parseLeniently(ListQuery, { ...query })));
  });
  routes.get('/:kind/:id', async ({ params }, response) => {
    response.json(await (await store()).read(params.kind === 'files' ? 'files' : kindOf(params.kind), params.id));
  });
  routes.get('/recordings/:id/export', async ({ params, query }, response) => {
    response.json(await (await store()).export(params.id, parseLeniently(ExportQuery, { ...query }).format));
  });
  routes.post('/diffs/:id/accept', async ({ params }, response) => {
    await (await store()).accept(params.id);
    response.status(204).end();
  });
  return routes;
}
