import { beforeEach, expect, test } from 'vitest';
import { useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

const { site, open, call, fail, click, evaluate } = useStage(useAgent());
const REFUSED = /answer to a form.*resubmit: true/s;
let posts = 0;

beforeEach(() => {
  posts = 0;
});

/** Sends a form, whose answer is a page unless `status` redirects it. */
async function pay({ method = 'post', status = 200, location = '' } = {}): Promise<void> {
  const action = site.route((request, response) => {
    if (request.method === 'POST') posts++;
    response.writeHead(status, { 'content-type': 'text/html', 'cache-control': 'no-store', location });
    response.end(`<h1>Paid</h1><a href="#terms">Terms</a><a href="${site.page('Next')}">Next</a>`);
  });
  await open(`<form method="${method}" action="${action}"><button>Pay</button></form>`);
  await click('Pay');
}

test("a form's answer is reloaded only with resubmit, each time", async () => {
  await pay();
  expect(await fail('browser_reload')).toMatch(REFUSED);
  expect(posts).toBe(1);
  await call('browser_reload', { resubmit: true });
  expect(await fail('browser_reload')).toMatch(REFUSED);
  expect(posts).toBe(2);
});

test.each([
  ['browser_go_back', () => click('Next')],
  ['browser_go_forward', () => call('browser_go_back')],
])('%s to it needs resubmit too', async (tool, leave) => {
  await pay();
  await leave();
  expect(await fail(tool)).toMatch(REFUSED);
  expect(posts).toBe(1);
  expect(await call(tool, { resubmit: true })).toContain('Paid');
});

test('a fragment of the answer is the same answer, within which Back is free', async () => {
  await pay();
  await click('Terms');
  expect(await fail('browser_reload')).toMatch(REFUSED);
  await call('browser_go_back');
  expect(await fail('browser_reload')).toMatch(REFUSED);
  expect(posts).toBe(1);
});

test('a redirect that keeps the POST keeps the refusal', async () => {
  await pay({ status: 307, location: site.page('Paid') });
  expect(await fail('browser_reload')).toMatch(REFUSED);
});

test.each<[string, () => Promise<unknown>, number]>([
  ['a GET form', () => pay({ method: 'get' }), 0],
  ['a redirect after the POST', () => pay({ status: 303, location: site.page('Paid') }), 1],
  ['a replaced address', () => pay().then(() => evaluate("history.replaceState(null, '', location.href); 0")), 1],
])('%s reloads freely', async (_, arrive, sent) => {
  await arrive();
  await call('browser_reload');
  expect(posts).toBe(sent);
});
