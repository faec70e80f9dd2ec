import { expect, test } from 'vitest';
import { testAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();

test('the protocol log has each message, and nothing of a secret', async () => {
  const agent = await testAgent({ env: { NODE_DEBUG: 'tabwright:protocol', BROWSER_SECRET_KEY: 'zqzqzqzq' } });
  const url = site.page('<form><input name="q" type="password" onkeydown="console.log(value)"></form>');
  await agent.call('browser_navigate', { url });
  await agent.call('browser_type', { selector: 'input', value: '{{secret:KEY}}', submit: true });
  await agent.call('browser_close');
  await expect
    .poll(() => agent.stderr())
    .toMatch(/SEND .*"Target\.(closeTarget|disposeBrowserContext)"|"Browser.close"/);
  const log = agent.stderr();
  expect(log).toMatch(new RegExp(`SEND .*"Page.navigate".*${site.origin}/…`));
  expect(log).toMatch(/SEND .*"Input.dispatchKeyEvent"/);
  expect(log).toMatch(/RECV .*"Runtime.consoleAPICalled"/);
  expect(log).not.toMatch(/zq|KeyZ|"z"|KeyCode":\d/);
});
