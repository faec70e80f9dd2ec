import * as z from 'zod';
import { fromChild, retryOnNavigation } from '../../browser/reading/snapshots.js';
import { defineAction, NOT_REPLAYED } from '../action.js';
import { selector } from '../input.js';

export const QUERY_FIELDS = {
  selector,
  extract: z.record(z.string(), z.string().max(1000)).optional(),
  limit: z.int().min(1).max(10_000).default(100),
  html: z.boolean().optional(),
  contains: z.string().optional(),
};

export const query = defineAction({
  name: 'browser_query',
  description: "The text of a selector's matches, or fields from each: extract {name: 'css', 'css@attr' or '@attr'}.",
  manual: {
    about: 'It reads the first frame that has a match.',
    selector: 'The elements, one for each row',
    extract: "Each field's source within a match. `.` is the match's own text",
    limit: 'The most rows',
    html: 'Markup in place of text',
    contains: 'Only the matches that hold this text',
  },
  input: z.strictObject(QUERY_FIELDS),
  effect: 'read',
  ...NOT_REPLAYED,
  selectors: ['selector'],
  async run(context, { limit, ...request }) {
    const turn = await context.turn();
    const found = await retryOnNavigation(turn, async () => {
      for (const frame of turn.tab.frames.all()) {
        const asked = turn.call(frame, 'query', { ...request, limit: limit + 1 });
        const rows = await (frame.parent ? fromChild(asked) : asked);
        if (rows?.length) return rows;
      }
      return [];
    });
    // JSON would escape a secret, which could then not be recognised.
    return { rows: context.session.redactor.data(found.slice(0, limit)), truncated: found.length > limit };
  },
  render: ({ rows, truncated }) =>
    [`Rows (${rows.length}${truncated ? '; more match' : ''})`, ...rows.map((row) => JSON.stringify(row))].join('\n'),
});
