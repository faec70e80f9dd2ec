import { readFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { captured, cursorOf, useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

const agent = useAgent();
const { site, open, call, click } = useStage(agent);

/** Each page is a list of lines. */
function pdf(...pages: string[][]): string {
  const kids = pages.map((_, index) => `${4 + 2 * index} 0 R`);
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Kids[${kids.join(' ')}]/Count ${pages.length}>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    ...pages.flatMap((lines, index) => {
      const stream = `BT /F1 12 Tf 14 TL 40 760 Td ${lines.map((line) => `(${line}) '`).join(' ')} ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents ${5 + 2 * index} 0 R/Resources<</Font<</F1 3 0 R>>>>>>`,
        `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  let table = '0000000000 65535 f \n';
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const size = objects.length + 1;
  return `${file}xref\n0 ${size}\n${table}trailer\n<</Size ${size}/Root 1 0 R>>\nstartxref\n${file.length}\n%%EOF\n`;
}

const served = (body, type = 'application/pdf', headers = {}) => site.file(body, { 'content-type': type, ...headers });
const INVOICE = pdf(['Invoice 12', 'Amount due', '731.20'], []);

test('a PDF gives its text and is saved, even under a strict policy', async () => {
  await open(`<a href="${served(INVOICE, undefined, { 'content-security-policy': "default-src 'none'" })}">March</a>`);
  const reply = await click('March');
  expect(reply).toContain('Document: a PDF of 2 pages\n- page 1\n  - text: Invoice 12\n');
  expect(reply).toContain('- page 2 (no text');
  expect(readFileSync(captured(reply, /Downloaded: (.*\.pdf)/), 'utf8')).toBe(INVOICE);
  expect(await call('browser_read')).toContain('## Page 1\n\nInvoice 12\nAmount due\n731.20');
  const found = await call('browser_snapshot', { find: 'DUE 731' });
  expect(found).toContain('- page 1\n  - text: Amount due\n  - text: 731.20');
  expect(found).not.toContain('Downloaded');
});

test('a long PDF comes in parts that leave nothing out', async () => {
  const pages = [1, 2, 3, 4, 5, 6].map((page) =>
    Array.from({ length: 50 }, (_, line) => `Clause ${page}.${line} holds`),
  );
  const replies = [await call('browser_navigate', { url: served(pdf(...pages)) })];
  for (let cursor = cursorOf(replies[0]); cursor; cursor = cursorOf(replies.at(-1)))
    replies.push(await call('browser_snapshot', { cursor }));
  expect(replies.length).toBeGreaterThan(1);
  expect(replies.join('\n').match(/Clause .*/g)).toEqual(pages.flat());
});

test('a PDF in a frame, or one that the page made, gives its text', async () => {
  await open(`<h1>Preview</h1><iframe src="${served(INVOICE)}"></iframe>`);
  expect(await call('browser_snapshot')).toContain('731.20');
  const blob = `URL.createObjectURL(new Blob([${JSON.stringify(INVOICE)}], { type: 'application/pdf' }))`;
  await open(`<button id="make">Make</button><script>make.onclick = () => open(${blob})</script>`);
  const tabId = captured(await click('Make'), /Popup: (t\d+)/);
  expect(await call('browser_tab_select', { tabId })).toMatch(/731\.20.*Downloaded: /s);
});

test('a damaged PDF is saved, and says why it has no text', async () => {
  const reply = await call('browser_navigate', { url: served('%PDF-1.4\nrubbish') });
  expect(reply).toMatch(/a PDF whose text cannot be read: Invalid PDF.*Downloaded: /s);
});

test('a PDF that answers a form is not asked for again', async () => {
  const url = served(INVOICE);
  await open(`<form method="post" action="${url}"><button>Issue</button></form>`);
  expect(await click('Issue')).toContain('it is the answer to a form');
  expect(site.hits(url)).toBe(1);
});

test.each([
  ['application/json', '{"due":731}', /Document: JSON.*due.*731/s],
  ['text/plain', 'Due: 731', /Document: plain text.*Due: 731/s],
  ['image/png', PNG.sync.write(new PNG({ width: 30, height: 20 })), /30×20.*Document: an image/s],
])('a document of type %s is told as what it is', async (type, body, told) => {
  expect(await call('browser_navigate', { url: served(body, type) })).toMatch(told);
  expect(await call('browser_snapshot')).toMatch(told);
});

test('nothing is called absent from a PDF that has it, or that could not all be read', async () => {
  const check = (type, selector) => call('test_assert', { type, selector, timeout: 0 });
  await call('browser_navigate', { url: served(pdf(['Amount overdue'])) });
  expect(await check('exists', 'Amount overdue')).toContain('[PASS]');
  expect(await check('notExists', 'Amount overdue')).toContain('[FAIL]');
  // The browser's PDF viewer replaces its own frames for a moment, and no absence is proved until they answer.
  await expect.poll(() => check('notExists', 'Paid in full')).toContain('[PASS]');
  expect(await check('notExists', 'text=overdue')).toContain('[FAIL]');
  await call('browser_navigate', { url: served(INVOICE) });
  await expect.poll(() => check('notExists', 'Paid in full')).toContain('part of a PDF could not be read');
});
