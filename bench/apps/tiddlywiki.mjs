// TiddlyWiki on its own server, with forty notes.
import { fileURLToPath } from 'node:url';
import { jsonApi, runIn, whenServing } from '../../tests/apps/server-process.ts';
import { freePort } from '../scope.mjs';

const PROGRAM = fileURLToPath(new URL('node_modules/tiddlywiki/tiddlywiki.js', import.meta.url));

const NOTES = [
  { title: 'Harbour', text: 'Berths are on the east side.' },
  { title: 'Moorings', text: 'Two lines fore and aft.' },
  ...Array.from({ length: 38 }, (_, n) => ({
    title: `Log ${n + 1}`,
    text: n === 22 ? 'The sextant is mended.' : `Wind force ${n % 9}.`,
    tags: [6, 19, 30].includes(n) ? 'Urgent' : 'Routine',
  })),
];

export async function serveTiddlyWiki(folder) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/`;
  const tiddlyWiki = (...args) => runIn(folder, process.execPath, [PROGRAM, 'wiki', ...args]);
  await tiddlyWiki('--init', 'server');
  const stop = await whenServing(tiddlyWiki('--listen', `port=${port}`), url);
  const api = jsonApi(`${url}recipes/default/`, { 'x-requested-with': 'TiddlyWiki' });
  for (const note of NOTES) await api(`tiddlers/${note.title}`, note, 'PUT');
  return {
    url,
    note: (title) => api(`tiddlers/${title}`),
    titles: async () => (await api('tiddlers.json')).map(({ title }) => title),
    // No job depends on what another changes.
    reset() {},
    stop,
  };
}
