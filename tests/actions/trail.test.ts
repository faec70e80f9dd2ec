import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Runtime } from '../../src/runtime.js';
import { testFolder } from '../support/folders.js';
import { serverEnv } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();

test.each([
  ['manual', [false, false, false, false]],
  ['always', [true, true, true, false]],
  ['on-change', [true, false, true, false]],
])('%s decides which actions have a picture in their reply and journal entry', async (mode, expected) => {
  const runtime = new Runtime({ env: serverEnv({ BROWSER_SCREENSHOT_ON_ACTION: mode }), cwd: testFolder() });
  onTestFinished(() => runtime.close());
  const session = runtime.openSession();
  await runtime.run(session, 'browser_navigate', { url: site.page('<p>Idle</p><p onclick="this.remove()">Drop</p>') });
  await runtime.run(session, 'browser_click', { selector: 'Idle' });
  await runtime.run(session, 'browser_click', { selector: 'Drop' });
  await runtime.run(session, 'browser_snapshot');
  const saved = session.journal
    .since(0, 'action')
    .map(({ reply, screenshotPath: path = '' }) => existsSync(path) && reply.includes(`Screenshot: ${path}`));
  expect(saved).toEqual(expected);
});
