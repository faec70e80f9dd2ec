import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { browserPath } from '../support/browser.js';
import { captured, tabIds, testAgent, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();
const getAgent = useAgent(() => ({ args: ['--tools', 'browser,extras'] }));
const open = (html: string) => getAgent().call('browser_navigate', { url: site.page(html) });
const saved = (reply: string) => readFileSync(captured(reply, /Saved: (.+)/));

test('cookies are set, listed without their credentials, and cleared', async () => {
  const agent = getAgent();
  await open('<script>document.cookie = "sid=q1w2e3r4t5y6u7i8o9"</script>');
  await agent.call('browser_cookies', { name: 'theme', value: 'dark', httpOnly: true });
  expect(await agent.call('browser_cookies')).toMatch(/^(?=.*"sid"="••••").*"theme"="dark" 127.0.0.1\/ HttpOnly/s);
  expect(await agent.fail('browser_cookies', { name: 'a;b', value: 'c' })).toContain('[VALUE_REJECTED]');
  expect(await agent.call('browser_cookies', { clear: true })).toBe('Cookies (0)');
});

test('a PDF is saved', async () => {
  await open('<h1>Invoice</h1>');
  expect(String(saved(await getAgent().call('browser_pdf')))).toMatch(/^%PDF/);
});

test('a query gives a row for each match, and says if there are more', async () => {
  await open('<li><a href="/a">One</a><li>Two<li>Three');
  const reply = await getAgent().call('browser_query', {
    selector: 'li',
    extract: { to: 'a@href', all: '.' },
    limit: 2,
  });
  expect(reply).toBe('Rows (2; more match)\n{"to":"/a","all":"One"}\n{"to":null,"all":"Two"}');
});

test('a video plays, and shows the page from start to end', async () => {
  const agent = getAgent();
  await open(`<body bgcolor="red"><button onclick="document.bgColor = 'blue'">Turn</button>`);
  await agent.call('browser_video');
  await agent.call('browser_screenshot');
  await agent.call('browser_click', { selector: 'Turn' });
  const webm = saved(await agent.call('browser_video', { stop: true }));
  expect(tabIds(await agent.call('browser_tab_list'))).toHaveLength(1);
  await open(`<video id="clip" src="data:video/webm;base64,${webm.toString('base64')}"></video>`);
  const colours = await agent.evaluate(`async () => {
    const pen = new OffscreenCanvas(1, 1).getContext('2d');
    const colourAt = async (time) => {
      await new Promise((seeked, failed) => Object.assign(clip, { onseeked: seeked, onerror: failed, currentTime: time }));
      pen.drawImage(clip, 0, 0, 1, 1);
      const [red, , blue] = pen.getImageData(0, 0, 1, 1).data;
      return red > 200 ? 'red' : blue > 200 ? 'blue' : 'neither';
    };
    return [await colourAt(0.001), await colourAt(clip.duration - 0.1)];
  }`);
  expect(colours).toEqual(['red', 'blue']);
});

test('a trace names the function of a long task', async () => {
  const agent = getAgent();
  const script = site.script(
    '\nfunction sortRows() { for (const end = Date.now() + 400; Date.now() < end; ); }\nsort.onclick = sortRows;',
  );
  await open(`<button id="sort">Sort</button><script src="${script}"></script>`);
  await agent.call('browser_trace');
  await agent.call('browser_click', { selector: 'Sort' });
  const reply = await agent.call('browser_trace', { stop: true });
  expect(reply).toContain(`ms in sortRows (${script}:2)`);
  expect(JSON.parse(String(saved(reply))).traceEvents.map(({ name }) => name)).toContain('TracingStartedInBrowser');
});

test('a heap comparison names what grew, and what holds it', async () => {
  const agent = getAgent();
  await open(`<button id="more">More</button><script>
    class Order { row = document.createElement('tr'); }
    window.shop = { cache: [] };
    more.onclick = () => { for (let i = 0; i < 5000; i++) shop.cache.push(new Order()); };</script>`);
  await agent.call('browser_heap');
  await agent.call('browser_click', { selector: 'More' });
  const reply = await agent.call('browser_heap');
  expect(reply).toMatch(/"Order" \+500\d, .*held by ".*shop\.cache"/);
  expect(reply).toMatch(/"Detached <tr>" \+5000/);
});

test("a page's WebMCP tool is listed and called", async () => {
  await open('');
  expect(await getAgent().call('browser_page_tools')).toMatch(/no WebMCP|Page tools \(0\)/);
  const launcher = join(getAgent().cwd, 'chromium.sh');
  const features = '--enable-features=WebMCP,WebMCPTesting,DevToolsWebMCPSupport';
  writeFileSync(launcher, `#!/bin/sh\nexec "${await browserPath()}" "$@" ${features}\n`, { mode: 0o755 });
  const agent = await testAgent({ args: ['--tools', 'browser,extras'], env: { BROWSER_EXECUTABLE: launcher } });
  const url = site.page(`<p id="out"></p><script>(document.modelContext ?? navigator.modelContext).registerTool({
    name: 'add', description: 'Add a task', inputSchema: { type: 'object', properties: { task: { type: 'string' } } },
    execute: async ({ task }) => { out.textContent = 'Added ' + task; return 'Done'; } })</script>`);
  await agent.call('browser_navigate', { url });
  expect(await agent.call('browser_page_tools')).toContain('Add a task');
  expect(await agent.call('browser_page_tools', { name: 'add', input: { task: 'milk' } })).toMatch(/Done.*Added milk/s);
});
