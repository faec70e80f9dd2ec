/** What a view says of what is painted: its words, their shape and the states of controls. */
import { describe, expect, test } from 'vitest';
import { useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

const { open, call, click } = useStage(useAgent());

/** The default view of a page, and its Markdown. */
const both = async (html: string) => [await open(html), await call('browser_read')];

describe('generated text', () => {
  test('joins the words around it, with its attributes, quotes and counters worked out', async () => {
    const replies = await both(`<style>.owed::before { content: "\\2212" } [data-m]::after { content: attr(data-m) }
      .gone::after { content: 'Sold "out"'; margin-left: 8px } .icon::before { content: "\\f101" url("data:,a)b.png") }
      main { counter-reset: step 2 } h2::before { counter-increment: step; content: "Step " counter(step, upper-roman) ": " }
      ul { counter-reset: n; list-style: none } li::before { counter-increment: n; content: counters(n, ".") " " }</style>
      <p>Balance <span class="owed">40.00</span><p class="gone">Blanket<p class="icon">Say <q>hello</q></p>
      <table><tr><td data-m="+"><td>allow</table><main><h2>Pack</h2><h2 hidden>Wait</h2><h2>Sail</h2></main>
      <ul><li>Fore<ul><li>Jib<li>Stay</ul><li>Aft</ul>`);
    const words = [
      'Balance −40.00',
      'Blanket Sold "out"',
      ' “hello”',
      '+ | allow',
      'Step IV: Sail',
      '1.2 Stay',
      '2 Aft',
    ];
    for (const reply of replies) for (const each of words) expect(reply).toContain(each);
    expect(replies.join()).not.toMatch(/\uf101|b\.png/);
  });

  test('is part of a name, by its alternative if it has one', async () => {
    const view = await open(`<style>#a::after { content: " (3)" } #b::before { content: "★" / "Starred" }
      #c::after { content: "›" / "" }</style><button id="a">Inbox</button><button id="b">Mail</button><button id="c">Next</button>`);
    expect(view).toMatch(/button "Inbox \(3\)".*\n.*button "Starred Mail".*\n.*button "Next"/);
  });

  test('is left out where it is hidden', async () => {
    const hidings = ['opacity: 0', 'visibility: hidden', 'display: none', 'font-size: 0', 'color: transparent'];
    hidings.push(
      'display: block; height: 0; overflow: hidden',
      'display: block; scale: 0',
      'position: absolute; left: -9999px',
    );
    const page = hidings.map(
      (rule, n) => `<style>#p${n}::after { content: "UNSEEN"; ${rule} }</style><p id="p${n}">Tide</p>`,
    );
    expect((await both(page.join(''))).join()).not.toContain('UNSEEN');
  });

  test('is a change when it comes, and only then', async () => {
    await open(`<style>[data-error]::after { content: attr(data-error) } div::before { content: "Voucher" }</style>
      <div id="row" role="status"><button onclick="row.dataset.error = 'Expired'">Apply</button></div>`);
    expect(await click('Apply')).toContain('Expired');
    expect(await click('Apply')).not.toMatch(/Expired|Voucher/);
  });
});

test('a region keeps all the pieces that are folded into its line', async () => {
  const view = await open(`<div role="alert" style="display:flex"><b>Error</b><span>Your card was declined</span></div>
    <article aria-label="Taco Hut"><div>Tacos</div><div>12 Main St</div><button>Bookmark</button></article>`);
  expect(view).toMatch(/alert: Error Your card was declined.*12 Main St.*Bookmark/s);
});
