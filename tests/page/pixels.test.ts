import { expect, test } from 'vitest';
import { inspectedAgent } from '../judges/inspector.js';
import { generatePage } from '../judges/layouts.js';
import { judgePixels } from '../judges/pixels.js';
import { seeded } from '../support/properties.js';
import { useSite } from '../support/site.js';

const site = useSite();

test('replies hold each painted word of generated layouts, and none that cannot be seen', {
  timeout: 1_800_000,
}, async () => {
  const { agent, inspector } = await inspectedAgent();
  const { seed, numRuns } = seeded(80);
  const totals = { layouts: 0, painted: 0, unpainted: 0 };
  const faults: string[] = [];
  for (let index = 0; totals.layouts < numRuns; index++) {
    const page = generatePage(seed * 10_000 + index, index % 6 === 5);
    const verdict = await judgePixels(agent, inspector, site.page(page.html), page);
    totals.layouts += page.layouts;
    totals.painted += verdict.painted;
    totals.unpainted += verdict.unpainted;
    faults.push(...verdict.faults.map((fault) => `Page ${index}: ${fault}`));
  }
  if (process.env.MODE === 'long' || faults.length) console.log(totals, faults.join('\n'));
  expect(faults.length).toBe(0);
  expect(Math.min(totals.painted, totals.unpainted)).toBeGreaterThan(totals.layouts);
});
