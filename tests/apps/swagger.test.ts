import { expect, test } from 'vitest';
import { captured } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { type Book, serveBooks } from './books-api.js';
import { serveBundled } from './bundled.js';
import { PROOF, prove } from './proof.js';
import { Reader } from './reader.js';

const TOKEN = 'tok-8c1f27d9';
const SHELF = [
  { title: 'Emma', year: 1815 },
  { title: 'Dune', year: 1965 },
];
const site = useSite();

test('Swagger UI: authorize, then list and add books', PROOF, async () => {
  const books: Book[] = [];
  const added = { title: 'Ulysses', year: 1922 };
  serveBooks(site, TOKEN, books);
  const app = {
    url: await serveBundled(site, 'swagger.js'),
    env: { BROWSER_SECRET_TOKEN: TOKEN },
    reset: () => books.splice(0, Infinity, ...SHELF),
    stop: () => site.close(),
  };
  await prove(app, async (agent, view) => {
    const reader = new Reader(agent, view);
    // On a slow machine the first reply only says that the description is still on its way.
    await reader.call('browser_wait', { text: 'Authorize' });
    await reader.click('button', 'Authorize');
    await reader.type('textbox', 'auth-bearer-value', '{{secret:TOKEN}}');
    expect(await reader.click('button', 'Apply credentials')).toContain('Authorized');
    await reader.click('button', 'Close');

    const list = reader.ref('button', 'GET /books List books');
    expect(await reader.call('browser_click', { selector: list })).toContain(`[expanded] [ref=${list}]`);
    await reader.click('button', 'Try it out');
    await reader.type('textbox', 'since', '1900');
    const listed = await reader.click('button', 'Execute');
    expect(listed).toContain(JSON.stringify(JSON.stringify([{ title: 'Dune', year: 1965 }], null, 2)));
    expect(listed).not.toContain(TOKEN);

    await reader.click('button', 'POST /books Add a book');
    const selector = captured(await reader.click('button', 'Try it out'), /- textbox .*?\[ref=(e\d+)\]/);
    await reader.call('browser_type', { selector, value: JSON.stringify(added, null, 2) });
    expect(await reader.click('button', 'Execute')).toContain(JSON.stringify(JSON.stringify(added, null, 2)));
    await reader.sees('location: /books/3');
  });
  expect(books).toEqual([...SHELF, added]);
});
