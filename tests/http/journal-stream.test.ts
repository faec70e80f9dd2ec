import type { ServerResponse } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { streamJournal } from '../../src/http/v1/journal-stream.js';
import { Runtime } from '../../src/runtime.js';
import { useSite } from '../support/site.js';

const site = useSite();

test('a reader that falls behind costs no memory, and is told what it missed', async () => {
  const runtime = new Runtime({ env: {} });
  onTestFinished(() => runtime.close());
  const session = runtime.openSession();
  let stream: ServerResponse | undefined;
  const reader = await fetch(
    site.route((_, response) => {
      stream = response;
      streamJournal(session, 0, response);
    }),
  );
  for (let count = 0; count < 5000; count++)
    session.journal.add({ kind: 'console', level: 'log', text: 'x'.repeat(2000) });
  expect(stream?.writableLength).toBeLessThan(200_000);
  await session.close();
  const events = await reader.text();
  const missed = Number(/"missed":(\d+)/.exec(events)?.[1]);
  expect(missed + events.split('"kind":"console"').length - 1).toBe(5000);
});
