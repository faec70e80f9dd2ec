import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import type { CapsuleArchive } from '../../src/capsule/file/format.js';
import { DOCS_STEPS, docsApp, PYTHON_DOCS } from '../capsule/python-docs.js';
import { RESTLESS_STEPS, restlessApp } from '../capsule/restless-app.js';
import { seenAt, useRoundTrips } from '../capsule/round-trip.js';
import { Site } from '../support/site.js';

const RUNS = 20;
const { capture, replay } = useRoundTrips();

/** Replays twenty times, the second ten beside two threads that spin, and prints the times. */
async function divergencesOf(name: string, archive: CapsuleArchive) {
  const [found, times, load] = [[] as unknown[], [] as number[], [] as Worker[]];
  try {
    for (let run = 0; run < RUNS; run++) {
      if (run === RUNS / 2) load.push(...[1, 2].map(() => new Worker('for (;;);', { eval: true })));
      const startedAt = performance.now();
      found.push(...(await replay(archive)).divergences.slice(0, 1).map((first) => ({ run, ...first })));
      times.push(Math.round(performance.now() - startedAt));
    }
  } finally {
    await Promise.all(load.map((worker) => worker.terminate()));
  }
  console.log(`${name}: captured in ${archive.manifest.metrics.durationMs} ms, replayed in ${times.join(', ')}`);
  return found;
}

test('the restless app replays 20 times of 20, also under load', async () => {
  const site = new Site();
  await site.start();
  const archive = await capture(RESTLESS_STEPS(restlessApp(site))).finally(() => site.close());
  expect(await divergencesOf('Restless app', archive)).toEqual([]);
}, 900_000);

test.runIf(existsSync(PYTHON_DOCS))(
  'a search of the Python docs replays 20 times of 20, also under load',
  async () => {
    const server = docsApp().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const archive = await capture(DOCS_STEPS(`http://127.0.0.1:${(server.address() as AddressInfo).port}`));
    server.close().closeAllConnections();
    expect(seenAt(archive, 3)).toContain('Manage executable Python zip archives');
    expect(await divergencesOf('Python docs', archive)).toEqual([]);
  },
  900_000,
);
