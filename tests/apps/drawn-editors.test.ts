import { expect, test } from 'vitest';
import { captured, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { serveEditor } from './editor.js';

const site = useSite();
const agent = useAgent();
const call = (name: string, input?: Record<string, unknown>) => agent().call(name, input);
const CODE = 'function total(items) {\n  if (items) {\n    return "(" + items.length;\n  }\n\n  return 0;\n}';

async function open(entry: string, query = '') {
  const app = await serveEditor(site, entry);
  const view = await call('browser_navigate', { url: `${app.url}?${query}` });
  const selector = captured(view, /- textbox .*?\[ref=(e\d+)\]/);
  return {
    view,
    selector,
    type: (value: string, input = {}) => call('browser_type', { selector, value, ...input }),
    async saved() {
      await call('browser_click', { selector: '#save' });
      return app.saved.at(-1);
    },
  };
}

test.each([
  ['monaco.js', ''],
  ['monaco.js', 'textarea'],
  ['ace.js', ''],
  ['codemirror5.js', ''],
])('%s %s is one textbox, whose text is replaced and added to', { timeout: 120_000 }, async (entry, query) => {
  const { view, selector, type, saved } = await open(entry, query);
  expect(view.match(/- textbox/g)).toHaveLength(1);
  expect(view).toContain(String.raw`const price1 = 0;\nconst price2 = 3;`);
  expect(view).not.toMatch(/- text[ :]|canvas/);

  expect(await type('\nlast();', { append: true })).toContain(String.raw`1197;\nlast();"`);
  expect(await saved()).toMatch(/^const price1 = 0;\n.*1197;\nlast\(\);$/s);
  await type(CODE);
  expect(await saved()).toBe(CODE);
  expect(await call('browser_read', { selector })).toContain('  return 0;\n}');

  const long = Array.from({ length: 300 }, (_, index) => `step(${index});`).join('\n');
  expect(await type(long)).toContain('only its end could be read back');
  expect(await saved()).toBe(long);

  await type('if (a) { b.c("d"); }');
  expect(await call('browser_type', { value: ' // e' })).toContain('// e"');
  expect(await saved()).toBe('if (a) { b.c("d"); } // e');
  await type('');
  expect(await saved()).toBe('');
});

test('a terminal gets each command once, and the reply has its output', { timeout: 120_000 }, async () => {
  const { view, type, saved } = await open('xterm.js');
  expect(view).toMatch(/- textbox "Terminal input" \[ref=e\d+\]: \$/);
  expect(await type('echo hi', { submit: true })).toMatch(/pressed Enter\n.*ran 1/s);
  await type('ls ');
  await type('café\npwd', { submit: true });
  expect(await saved()).toBe(JSON.stringify(['echo hi', 'ls café', 'pwd']));
});
