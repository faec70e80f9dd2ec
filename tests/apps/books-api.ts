import { json } from 'node:stream/consumers';
import type { Site } from '../support/site.js';

const book = {
  type: 'object',
  required: ['title'],
  properties: { title: { type: 'string' }, year: { type: 'integer' } },
};
const asJson = (schema: object) => ({ 'application/json': { schema } });
const SPEC = {
  openapi: '3.0.3',
  info: { title: 'Library', version: '1.0.0' },
  security: [{ token: [] }],
  components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } }, schemas: { Book: book } },
  paths: {
    '/books': {
      get: {
        summary: 'List books',
        parameters: [{ name: 'since', in: 'query', description: 'The earliest year', schema: { type: 'integer' } }],
        responses: { 200: { description: 'The books', content: asJson({ type: 'array', items: book }) } },
      },
      post: {
        summary: 'Add a book',
        requestBody: { required: true, content: asJson({ $ref: '#/components/schemas/Book' }) },
        responses: { 201: { description: 'Added', content: asJson(book) } },
      },
    },
  },
};

export interface Book {
  title: string;
  year: number;
}

/** Serves `books` at /books to those who hold the token, and its description at /openapi.json. */
export function serveBooks(site: Site, token: string, books: Book[]): void {
  const headers = { 'content-type': 'application/json' };
  site.file(JSON.stringify(SPEC), headers, '/openapi.json');
  site.route(async (request, response) => {
    const answer = (status: number, body: unknown) => response.writeHead(status, headers).end(JSON.stringify(body));
    if (request.headers.authorization !== `Bearer ${token}`) return answer(401, { error: 'Who are you?' });
    const since = Number(new URL(request.url ?? '', site.origin).searchParams.get('since'));
    if (request.method === 'GET')
      return answer(
        200,
        books.filter(({ year }) => year >= since),
      );
    books.push((await json(request)) as Book);
    response.setHeader('location', `/books/${books.length}`);
    answer(201, books.at(-1));
  }, '/books');
}
