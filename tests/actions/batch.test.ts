import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { captured, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';

const site = useSite();
const getAgent = useAgent();
const batch = (input) => getAgent().call('browser_batch', input);
const open = (html: string) => getAgent().call('browser_navigate', { url: site.page(html) });

const PAGED = `<p id="list">Row 1</p><button id="next">Next</button><script>let page = 1;
  next.onclick = () => { list.textContent = 'Row ' + ++page; next.disabled = page === 3; };</script>`;
const READ = { action: 'read', selector: '#list' };
const NEXT = { action: 'click', selector: 'Next' };

test.each([
  [READ, { while: 'Next' }],
  [READ, { until: 'Row 3' }],
  [READ, { while: 'Next', repeat: 2 }],
  [{ action: 'evaluate', script: 'list.textContent' }, { while: '#next' }],
])('paging with %j and %j reads the last page too', async (read, condition) => {
  await open(PAGED);
  const reply = await batch({ actions: [read, NEXT], ...condition });
  expect(reply).toMatch(/^Stopped after 2 rounds/);
  expect(reply).toMatch(/^1\. [^.]*Row 1.*^3\. [^.]*Row 2.*^5\. [^.]*Row 3"?$/ms);
});

test('reaching the limit fails, and gives what was read', async () => {
  await open(PAGED);
  const inner = { actions: [READ, NEXT], until: 'Row 9', repeat: 1 };
  expect(await getAgent().fail('browser_batch', { actions: [{ action: 'batch', ...inner }] })).toMatch(
    /\[FAIL\] Reached the limit of 1 round: "Row 9" is not shown.*1\. Row 1.*3\. Row 2/s,
  );
});

test('repeat alone is a count', async () => {
  await open(PAGED);
  await batch({ actions: [NEXT], repeat: 2 });
  expect(await getAgent().evaluate('page')).toBe(3);
});

test('a page that was left keeps its messages and changes, and the last is whole', async () => {
  const last = site.page('<h1>Done</h1><button>Print</button><button>Share</button>');
  const url = site.page(`<p role="alert">Trial ends today</p><p id="said"></p><a href="${last}">On</a>
    <button>Unused</button><button onclick="said.textContent = 'Saved as 7'; console.error('Oops')">Save</button>`);
  const actions = [{ action: 'navigate', url }, ...['Save', 'On'].map((selector) => ({ action: 'click', selector }))];
  const reply = await batch({ actions });
  for (const kept of ['Trial ends today', 'Saved as 7', 'Oops', '3 outdated lines', 'button "Print"', 'button "Share"'])
    expect(reply).toContain(kept);
  expect(reply).not.toContain('Unused');
});

test('reads that do not fit in an error are in a file', async () => {
  await open(`<p>${'word '.repeat(1500)}last</p>`);
  const actions = [{ action: 'read' }, { action: 'read' }, { ...NEXT, timeout: 0 }];
  const error = await getAgent().fail('browser_batch', { actions });
  expect(readFileSync(captured(error, /Saved: (.+)/), 'utf8').match(/word last/g)).toHaveLength(2);
});
