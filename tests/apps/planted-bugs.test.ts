import { expect, onTestFinished, test } from 'vitest';
import { testFolder } from '../support/folders.js';
import { testAgent } from '../support/mcp.js';
import { BUGS, placeOf, serveBugs } from './planted-bugs.js';
import { PROOF } from './proof.js';

test.each(['react', 'vue'])('each bug in %s is named with its line, in two calls at most', PROOF, async (app) => {
  const { url, stop } = await serveBugs(app, testFolder());
  onTestFinished(stop);
  const agent = await testAgent();
  for (const bug of BUGS.filter((each) => each.app === app)) {
    await agent.call('browser_navigate', { url });
    await agent.call('browser_wait', { selector: 'css=main' });
    let replies = await (bug.click
      ? agent.call('browser_click', { selector: bug.click })
      : agent.call('browser_inspect', bug.inspect));
    const id = /^Failed request: .*? \[(r\d+)\]/m.exec(replies)?.[1];
    if (id) replies += await agent.call('browser_network_requests', { id });
    expect.soft(replies, bug.kind).toMatch(bug.cause);
    expect.soft(replies, bug.kind).toContain(`(${placeOf(bug)})`);
  }
});
