import * as z from 'zod';
import { evaluate } from '../../actions/debug/evaluate.js';
import { pageText } from '../../actions/translation.js';
import { listPage } from '../../browser/reading/listing.js';
import { shorten } from '../../protocol/text.js';
import { perform, readTitle, relayAction } from './dialect.js';
import { lastExtract } from './indexes.js';

const MAX_ELEMENTS = 1000;
const ELEMENT_CHARS = 200;
const TEXT_CHARS = 10_000;

export const extract = relayAction({
  name: 'extract',
  description: 'List the interactive elements, each with the index that other actions take.',
  manual: { about: 'Gives [`elements`](http.md#indexes) and `truncated`.' },
  input: z.object({}),
  effect: 'read',
  async run(context) {
    const { session } = context;
    const listed = await listPage(await context.turn(), { kind: 'controls', limit: MAX_ELEMENTS + 1 });
    const controls = listed.entries.flatMap(({ text, control }) => (control ? [{ text, ...control }] : []));
    const shown = controls.slice(0, MAX_ELEMENTS);
    session.state(lastExtract).refs = shown.map(({ ref }) => ref);
    // Half a secret would no longer be recognised, so cutting comes second.
    const brief = (text: string): string => shorten(session.redactor.text(text), ELEMENT_CHARS);
    return {
      elements: shown.map(({ ref: _, text, value, ...facts }, index) => ({
        index,
        ...facts,
        text: brief(text),
        ...(value && { value: brief(value) }),
      })),
      truncated: listed.partial || controls.length > shown.length,
    };
  },
});

export const getText = relayAction({
  name: 'gettext',
  description: `The page's visible text, up to ${TEXT_CHARS} characters.`,
  manual: { about: 'Gives `extractedText`, frames included, and `truncated`.' },
  input: z.object({}),
  effect: 'read',
  async run(context) {
    const { text, truncated } = await pageText(await context.turn(), TEXT_CHARS);
    return { extractedText: text, truncated };
  },
});

export const snapshot = relayAction({
  name: 'snapshot',
  description: 'The page as text, with refs that work in place of indexes. find searches all of it.',
  manual: {
    about: 'Gives `snapshot`, the view of `browser_snapshot`.',
    find: 'Text to search the whole page for',
    full: 'The whole page, up to 2 MB',
  },
  input: z.object({
    find: z.string().optional(),
    selector: z.string().optional(),
    cursor: z.string().optional(),
    full: z.boolean().optional(),
  }),
  effect: 'read',
  run: async (context, input) => ({ snapshot: (await perform(context, 'browser_snapshot', input)).report }),
  render: ({ snapshot }) => String(snapshot),
});

export const exec = relayAction({
  name: 'exec',
  description: 'Run JavaScript in the page; returns JSON.',
  manual: {
    about: 'Gives `result`: the value, or `null`; or `interrupted` if a dialog opened or the tab closed first.',
    script: 'Promises are awaited',
  },
  input: z.object({ script: z.string().min(1) }),
  async run(context, { script }) {
    const { data } = await context.run(evaluate, { script, timeout: context.timeoutMs });
    await readTitle(context);
    return { ...data, result: data.result ?? null };
  },
});
