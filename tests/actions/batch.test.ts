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

const LINKS = ['Orders', 'Stock', 'Staff', 'Bills', 'Taxes', 'Leave', 'Rota', 'Sales', 'Loans', 'Sites', 'Cars'];
const MENU = `<p>Shop admin</p>${LINKS.map((name) => `<a href="#${name}">${name}</a>`).join('<hr>')}`;

function briefSteps(...more) {
  const saved = site.route((_, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(`${MENU}<p>Saved Ada</p><button>Undo</button>`),
  );
  const url = site.page(`${MENU}<form method="post" action="${saved}"><input aria-label="Name"><button>Save</button>`);
  const actions = [
    { action: 'navigate', url },
    { action: 'type', selector: 'Name', value: 'Ada' },
    { action: 'click', selector: 'Save' },
  ];
  return { brief: true, actions: [...actions, ...more] };
}

test('a brief batch tells its last step, its writes and the new words, and no page', async () => {
  const reply = await batch(briefSteps());
  expect(reply).toMatch(
    /^3\. Clicked button "Save"\nNavigated to: .*\nTitle:.*\n- text: Saved Ada\nSent: POST \S+ 200 \[r\d+\]$/,
  );
});

test('a brief batch that fails shows the page on which it stopped', async () => {
  const reply = await getAgent().fail('browser_batch', briefSteps({ action: 'click', selector: 'Redo', timeout: 100 }));
  expect(reply).toMatch(/^2\. Typed "Ada".*^link: "Orders", "Stock", .*^button: "Undo"$/ms);
});

test('a brief batch keeps a step that did nothing, threw, or left another value', async () => {
  await open(`<button>Idle</button><button onclick="oops()">Break</button><button onclick="last.append('Bye')">End</button>
    <input aria-label="Code" oninput="value = value.toUpperCase()"><p id="last"></p>`);
  const click = (selector) => ({ action: 'click', selector });
  const actions = [click('Idle'), click('Break'), { action: 'type', selector: 'Code', value: 'ab' }, click('End')];
  expect(await batch({ brief: true, actions })).toMatch(/No change.*oops is not defined.*now holds "AB".*Bye/s);
});

test('controls of one name are told apart by their landmark', async () => {
  await open('<nav><a href="#all">Issues</a></nav><main><a href="#own">Issues</a></main>');
  const error = await getAgent().fail('browser_click', { selector: 'Issues' });
  expect(error).toMatch(/\[ref=e\d+\] \(in the navigation\)\n- link "Issues" \[ref=e\d+\]\n/);
});

test('a brief batch shows a dialog that its last step opened', async () => {
  await open(`<button onclick="ask.showModal()">Delete</button><dialog id="ask">${MENU}<button>Yes</button></dialog>`);
  expect(await batch({ brief: true, actions: [{ action: 'click', selector: 'Delete' }] })).toContain('- button "Yes"');
});

test('like controls past the first three share a line, whose refs work, and a snapshot lists them all', async () => {
  const reply = await open(MENU);
  expect(reply).toMatch(/- link "Staff" \[ref=e\d+\]\n- 8 more link: e\d+ "Bills", e\d+ "Taxes", .* "Cars"$/);
  const selector = captured(reply, /(e\d+) "Rota"/);
  expect(await getAgent().call('browser_click', { selector })).toContain('Clicked link "Rota"');
  expect(await getAgent().call('browser_snapshot')).toContain('- link "Cars" [ref=');
});

test.each([
  ['are given by their ends', (n) => [`Lap ${n}`, `Drop lap ${n}`], /more button: e\d+ "Lap 3" to e\d+ "Lap 11"\n/],
  ['are listed if one is missing', (n) => [`Lap ${n > 6 ? n + 1 : n}`, `Drop ${n}`], /"Lap 6", e\d+ "Lap 8"/],
  ['keep their lines if only neighbours tell them apart', (n) => [`Lap ${n}`, 'Drop'], /- button "Lap 11" \[ref=/],
])('numbered items %s', async (_, namesOf, expected) => {
  const rows = Array.from({ length: 12 }, (_, n) => namesOf(n));
  const html = rows.map(([name, other]) => `<div><button>${name}</button> <a href="#">${other}</a></div>`);
  expect(await open(html.join(''))).toMatch(expected);
});

test.each(['Edit page [e]', 'Edit page (Ctrl+E)', 'Edit page…'])(
  'the words of the control %s choose it, and not the text that mentions it',
  async (name) => {
    await open(`<p>Press <b>Edit page</b> to begin.</p><button>${name}</button><button>Edit page list</button>`);
    const reply = await getAgent().call('browser_click', { selector: 'Edit page' });
    expect(reply).toContain(`Clicked button "${name}"`);
  },
);

test('a page that a brief batch left out is not taken as seen', async () => {
  const nav = `<nav>${LINKS.slice(0, 5).map((name) => `<a href="#">${name}</a> `)}</nav>`;
  await batch({ brief: true, actions: [{ action: 'navigate', url: site.page(`${nav}<p>One</p>`) }] });
  expect(await open(`${nav}<p>Two</p>`)).toContain('- link "Taxes"');
});

test('words that only an editor shows can be clicked, to put the caret on their line', async () => {
  await open('<div contenteditable aria-label="Code"><p>port = 1</p><p>retries&nbsp;=&nbsp;2</p><p>end</p></div>');
  await getAgent().call('browser_click', { selector: 'retries = ' });
  expect(await getAgent().evaluate('getSelection().anchorNode.textContent')).toMatch(/^retries/);
});

test('an option of a list box is clicked by its words, and named in full to one who selects by a part', async () => {
  const labels = Array.from(
    { length: 30 },
    (_, n) => `Authentication and Authorization of staff | Can view part ${n}.`,
  );
  await open(`<select multiple id="rights">${labels.map((label) => `<option>${label}`).join('')}</select>`);
  await getAgent().call('browser_click', { selector: 'Can view part 25.' });
  expect(await getAgent().evaluate('rights.value')).toBe(labels[25]);
  const error = await getAgent().fail('browser_select_option', { selector: '#rights', value: 'part 7', timeout: 100 });
  expect(error).toContain(`These hold those words: "${labels[7]}"`);
});

test('a brief batch tells of a form that was refused before its last step', async () => {
  await open('<form><label>Name <input required></label><button>Send</button></form><button>Help</button>');
  const actions = ['Send', 'Help'].map((selector) => ({ action: 'click', selector }));
  expect(await batch({ brief: true, actions })).toMatch(/^1\. Clicked button "Send"\n.*"Name".*\[invalid="/);
});

test('a control whose name looks like many shortcuts does not hold up a search by words', async () => {
  await open(`<button>${'(a+b)'.repeat(40)} is long</button><button>Next</button>`);
  expect(await getAgent().call('browser_click', { selector: 'Next' })).toContain('Clicked button "Next"');
});

test('a brief batch ends with the tag that was added, and leaves slow scripts out', async () => {
  const fields = '<input aria-label="Note">'.repeat(8);
  await open(`<p id="out"></p><button>Save</button><script>document.querySelector('button').onclick = () => {
    for (const end = Date.now() + 300; Date.now() < end; );
    out.innerHTML = '${fields} <a href="#trips">Trips</a>';
  }</script>`);
  const reply = await batch({ brief: true, actions: [{ action: 'click', selector: 'Save' }] });
  expect(reply).toContain('link "Trips"');
  expect(reply).not.toMatch(/Slow:|textbox/);
});

test("a control's tooltip comes before a text that only holds its words", async () => {
  await open('<p>Add a note with the plus sign.</p><button aria-label="new" title="Add a note">+</button>');
  expect(await getAgent().call('browser_click', { selector: 'Add a note' })).toContain('Clicked button "new"');
});

test('read gives each match that is on show, and one inside another only once', async () => {
  await open(
    '<p class="a">Tent</p><p>Pegs</p><p class="a" hidden>Map</p><div class="a">Stove <b class="b a">lit</b></div>',
  );
  expect(await getAgent().call('browser_read', { selector: '.a' })).toMatch(/^Tent\n\nStove \**lit\**$/);
});
