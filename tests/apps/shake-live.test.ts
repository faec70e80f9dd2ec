import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { saveCapsule } from '../../src/capsule/file/archive.js';
import { shake } from '../shake/planted.js';
import { testFolder } from '../support/folders.js';
import { useSite } from '../support/site.js';
import { liveApp } from './live-check.js';
import { PROOF } from './proof.js';
import { FLOWS } from './shaken-flows.js';

const budgetSeconds = Number(process.env.SHAKE_SECONDS ?? 120);
const site = useSite();

test.each(Object.keys(FLOWS))('%s: each finding of a shake happens in the live app too', PROOF, async (name) => {
  const folder = testFolder();
  const flow = await FLOWS[name](folder, site);
  onTestFinished(async () => void (await flow.app.stop()));
  const live = await liveApp(folder, flow);
  const path = join(folder, 'flow.capsule');
  await saveCapsule(path, await live.capture());

  const { findings, tried, skipped } = await shake(path, { budgetSeconds });
  console.log(`${name}: ${findings.length} findings in ${tried} changes, and ${skipped.length} skipped`);
  expect(tried).toBeGreaterThan(0);
  for (const finding of findings) {
    const { isReal, saw } = await live.check(finding);
    console.log(`${finding.kind} at step ${finding.step}: ${finding.summary}\nLive: ${saw}`);
    expect.soft(isReal, finding.summary).toBe(true);
  }
});
