import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { testAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { PROOF } from './proof.js';
import { serveVite } from './vite.js';

const OPENINGS = 50;
const site = useSite();

test.each([
  ['', 0],
  [' with every core busy', availableParallelism()],
])('a Vite and React dev server has drawn each time that it is opened%s', PROOF, async (_, burners) => {
  const url = await serveVite(site);
  for (let count = 0; count < burners; count++) {
    const burner = spawn(process.execPath, ['-e', 'for (const end = Date.now() + 600_000; Date.now() < end; );']);
    onTestFinished(() => void burner.kill());
  }
  const agent = await testAgent();
  const undrawn: string[] = [];
  for (let count = 0; count < OPENINGS; count++) {
    // A closed browser forgets its cache, so some openings are first ones.
    if (count % 10 === 9) await agent.call('browser_close');
    const reply = await agent.call('browser_navigate', { url });
    if (!/Hello, Ada.*Mend the nets/s.test(reply)) undrawn.push(reply);
  }
  expect(undrawn).toEqual([]);
});
