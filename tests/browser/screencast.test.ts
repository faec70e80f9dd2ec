import { expect, onTestFinished, test, vi } from 'vitest';
import { screencastOf } from '../../src/browser/person/screencast.js';
import { Runtime } from '../../src/runtime.js';
import { testFolder } from '../support/folders.js';
import { serverEnv } from '../support/mcp.js';

const ANIMATE = `(async () => {
  for (let n = 0; n < 20; n++) document.body.textContent = await new Promise(requestAnimationFrame);
})()`;

test('the screencast is paced, and runs only while it is watched', async () => {
  const runtime = new Runtime({ env: serverEnv(), cwd: testFolder() });
  onTestFinished(() => runtime.close());
  const session = runtime.openSession();
  const { cdp } = await session.openTab();
  const animate = () => runtime.run(session, 'browser_evaluate', { script: ANIMATE });
  const [drawn, show] = [vi.fn(), vi.fn()];
  cdp.on('Page.screencastFrame', drawn);

  const startedAt = performance.now();
  const stop = session.state(screencastOf).watch({ show, fail: expect.unreachable });
  await animate();
  await vi.waitUntil(() => show.mock.calls.length > 1, 15_000);
  stop();
  // A busy machine only lowers the rate.
  expect(show.mock.calls.length).toBeLessThanOrEqual((performance.now() - startedAt) / 100 + 2);

  await animate();
  drawn.mockClear();
  await animate();
  expect(drawn).not.toHaveBeenCalled();
});
