import { expect, test } from 'vitest';
import { tabIds, useAgent } from '../support/mcp.js';
import { BRIEFLY, useStage } from '../support/stage.js';

const { site, open, call, fail, click, done, pages } = useStage(
  useAgent(() => ({ args: ['--tools', 'browser,capsules'] })),
);

/** @param level code that adds a level inside `at` and gives it */
const nested = (levels: number, level: string, innermost: string): string =>
  `<p>Rim</p><div id="pit"></div><p>Floor</p><script>
    let at = pit;
    const make = (tag) => document.createElement(tag);
    for (let n = 0; n < ${levels}; n++) at = ${level};
    at.innerHTML = ${JSON.stringify(innermost)};
  </script>`;

test.each([
  ['elements', `at.appendChild(make('div'))`],
  ['shadow roots', `at.attachShadow({ mode: n % 2 ? 'open' : 'closed' }).appendChild(make('div'))`],
])('sees and clicks through 1,800 levels of %s', async (_, level) => {
  const view = await open(nested(1800, level, '<button onclick="did(1)">Dig</button>'));
  expect(view).toMatch(/Rim.*button "Dig".*Floor/s);
  await click('Dig');
  expect(await done()).toEqual([1]);
});

test('pages through very deep content in order, and loses none', async () => {
  const lines = Array.from({ length: 400 }, (_, n) => `Stratum ${n}`);
  await open(nested(1100, `at.appendChild(make('div'))`, `<p>${lines.join('<p>')}`));
  const views = await pages('browser_snapshot');
  expect(views.length).toBeGreaterThan(1);
  expect(views.join('\n').match(/Rim|Stratum \d+|Floor/g)).toEqual(['Rim', ...lines, 'Floor']);
});

test('refuses to read what is nested deeper than the call stack', async () => {
  await open(nested(5000, `at.appendChild(make('span'))`, 'Ore'));
  expect(await fail('browser_read')).toMatch(/nested too deeply.*\[LIMIT\]/);
});

test('does not wait for the end of a document that a script opened and never closes', async () => {
  await open(`<button onclick="document.write('<p>Rewritten')">Write</button>`);
  expect(await click('Write')).toContain('Rewritten');
});

test('shows a popup that its opener wrote and never closes', async () => {
  await open(`<button onclick="window.open().document.write('<p>Receipt')">Print</button>`);
  await click('Print');
  const tabId = tabIds(await call('browser_tab_list')).at(-1);
  expect(await call('browser_tab_select', { tabId })).toContain('Receipt');
});

test('navigates away from a timer that starts one endless loop after another', async () => {
  await open('<p>Kiln</p>');
  await fail('browser_evaluate', { script: 'setInterval(() => { for (;;); }, 50); for (;;);', ...BRIEFLY });
  expect(await open('<p>Calm</p>')).toContain('Calm');
});

/** A page, and what makes it enter an endless loop. */
function spinner(): { url: string; spin(): Promise<void> } {
  const [cue, sign] = [site.held(), site.page('')];
  const url = site.page(`<p>Kiln</p><script>
    // A stream of events holds up no action, as a request would.
    new EventSource('${new URL(cue.url).pathname}').onerror = () => {
      const request = new XMLHttpRequest();
      request.open('GET', '${new URL(sign).pathname}', false);
      request.send();
      for (;;);
    };
  </script>`);
  async function spin(): Promise<void> {
    cue.release();
    await expect.poll(() => site.hits(sign), { timeout: 10_000 }).toBe(1);
  }
  return { url, spin };
}

test('gives up on capturing a page that spins', async () => {
  const { url, spin } = spinner();
  await call('browser_navigate', { url });
  await spin();
  expect(await fail('capsule_start', BRIEFLY)).toContain('[TIMEOUT]');
  expect(await open('<p>Calm</p>')).toContain('Calm');
});

test('says which frames a search could not look in', async () => {
  const { url, spin } = spinner();
  await open(`<iframe src="${site.named(url)}"></iframe>`);
  await spin();
  expect(await call('browser_snapshot', { find: 'Kiln' })).toContain('(not shown:');
});
