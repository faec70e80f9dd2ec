/** What a view says of what is painted: its words, their shape and the states of controls. */
import { describe, expect, test } from 'vitest';
import { useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

const { site, open, call, fail, click } = useStage(useAgent());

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

describe('what is drawn', () => {
  test('a carousel gives the slide that shows, to views, reading and waiting alike', async () => {
    const replies = await both(`<div style="width:300px;overflow:hidden"><div style="display:flex;translate:-100%">
      ${['Lamp', 'Kettle', 'Radio'].map((name) => `<div role="group" aria-label="${name} slide" style="flex:0 0 100%">${name} <button>Buy</button></div>`).join('')}</div></div>`);
    for (const reply of replies) expect(reply.match(/Lamp|Kettle|Radio/g)?.join()).toMatch(/^Kettle(,Kettle)?$/);
    expect(await call('browser_snapshot', { find: 'Radio' })).toContain('Nothing on the page');
    expect(await fail('browser_wait', { text: 'Radio', timeout: 100 })).toContain('TIMEOUT');
  });

  test('lines that are cut off become an ellipsis', async () => {
    const replies = await both(
      '<p style="font:20px/24px monospace;width:6ch;height:48px;overflow:hidden">first second third fourth</p>',
    );
    for (const reply of replies) expect(reply).toMatch(/first second ?…/);
  });

  test('a flip card gives its near side', async () => {
    const side = 'position:absolute;inset:0;backface-visibility:hidden';
    const replies =
      await both(`<div style="position:relative;width:90px;height:90px;transform-style:preserve-3d;rotate:y 180deg">
      <div style="${side}">Question</div><div style="${side};transform:rotateY(180deg)">Answer</div></div>`);
    for (const reply of replies) expect(reply.match(/Question|Answer/g)).toEqual(['Answer']);
  });

  test('a scrolled page gives what overflows a parent that has gone by', async () => {
    const view =
      await open(`<div style="height:100px"><p style="margin-top:0;height:2000px">Top</p><p style="height:2000px">Middle</p></div>
      <script>scrollTo(0, 1900)</script>`);
    expect(view).toContain('Middle');
  });

  test('a body that scrolls by itself keeps what it has scrolled past', async () => {
    await open(`<style>html { overflow: hidden } body { height: 90vh; overflow: auto }</style><p style="margin-bottom:3000px">Top</p>End
      <script>document.body.scrollTop = 2000</script>`);
    expect(await call('browser_snapshot', { full: true })).toContain('Top');
  });

  test('nothing is said to be above where only a spacer or a hidden link is', async () => {
    const view =
      await open(`<a href="#main" style="position:absolute;top:-40px">Skip</a><div style="height:500px"></div>
      <p style="height:2000px">Tides</p><script>scrollTo(0, 510)</script>`);
    expect(view).not.toContain('More');
  });

  test('a section that fades in when scrolled to is said to be there, without its words', async () => {
    const replies = await both(
      '<p style="height:1500px">Top</p><section style="opacity:0">UNSEEN</section><section style="opacity:0">UNSEEN</section>',
    );
    replies.push(await call('browser_snapshot', { find: 'unseen' }));
    for (const reply of replies) expect(reply.match(/once scrolled to|UNSEEN/g)).toEqual(['once scrolled to']);
  });

  test('documents in an object and an embed are given, and fallback content is not', async () => {
    const replies =
      await both(`<object data="${site.page('Timetable')}">UNSEEN</object><embed src="${site.page('Fares')}">
      <video controls>UNSEEN</video><img src="data:," style="width:200px;height:200px;display:block" id="chart">`);
    for (const reply of replies) expect(reply.match(/Timetable|Fares|UNSEEN/g)).toEqual(['Timetable', 'Fares']);
    expect(replies[0]).toMatch(/video \[paused\].*img \[hint=chart\]/s);
  });

  test('controls with no box of their own are listed', async () => {
    const picture = site.file('<svg xmlns="http://www.w3.org/2000/svg" width="200" height="99"/>', {
      'content-type': 'image/svg+xml',
    });
    const view = await open(`<button style="display:contents" onclick="did('go')">Go on</button>
      <p><img src="${picture}" usemap="#wings" alt="Plan"><map name="wings">
      <area shape="rect" coords="0,0,150,99" href="#n" alt="North" onclick="did('north')">
      <area shape="poly" coords="150,0,200,0,200,99" href="#s" alt="South" onclick="did('south')"></map>`);
    expect(view).toMatch(/button "Go on" \[ref.*link "North" \[ref.*link "South" \[ref/s);
  });
});

describe('the shape of text', () => {
  test.each([
    [
      '$19<sup>99</sup>, 10<sup>-5</sup>, 1<sup>st</sup>, C<sub>6</sub>H<sub>12</sub>, 101<sub>2</sub>',
      '$19^99, 10^-5, 1st, C6H12, 101_2',
    ],
    ['$4<span style="position:relative;top:-.5em;font-size:60%">50</span> each', '$4^50 each'],
    ['Now 8 <span style="text-decoration:line-through">12</span>', 'Now 8 ~~12~~'],
    ['<div style="text-decoration:line-through">Buy milk</div>', '~~Buy milk~~'],
    ['<ol start="7"><li>Jib<li>Stay</ol><ol type="a"><li>Fore</ol>', '8. Stay'],
    ['<math><msup><mi>r</mi><mn>2</mn></msup><mo>+</mo><mfrac><mn>1</mn><mn>2</mn></mfrac></math>', 'r^2 + 1/2'],
    ['12<span style="padding-left:9px">34</span> un<mark style="padding:4px">mark</mark>ed', '12 34 unmarked'],
    ['<table><tr><td>Free<td><svg width="9" height="9" class="cross"></svg></table>', 'Free | [icon=cross]'],
    ['<style>li::marker { content: "✓ " }</style><ul><li>Packed</ul>', '✓ Packed'],
    ['Shown <b style="filter:blur(9px)">a</b> <b style="color:#fefefe">b</b> only', 'Shown only'],
    ['You have <span style="display:inline-block">3</span> berths', 'You have 3 berths'],
  ])('%s reads as it looks', async (html, words) => {
    for (const reply of await both(html)) expect(reply.replace(/ +/g, ' ')).toContain(words);
  });

  test('preformatted text keeps its lines and indents, and is found across them', async () => {
    expect(await open('<pre>if tide:\n    <b>sail</b>()\n</pre>')).toContain('- text: "if tide:\\n    sail()"');
    expect(await call('browser_snapshot', { find: 'tide: sail' })).toContain('sail()');
  });

  test('merged cells leave each value in its column', async () => {
    const replies = await both(`<table><tr><th>Route<th>Class<th>Adult<tr><td rowspan="2">Harbour<td>First<td>40
      <tr><td>Second<td>24<tr><td colspan="2">Day pass<td>60<tr><td colspan="3">Sundays</table>`);
    for (const reply of replies)
      expect(reply).toMatch(/Harbour \| Second \| 24.*Day pass \| ← \| 60.*Sundays(?! \| ←)/s);
  });
});

test.each([
  ['<button aria-expanded="false">Shipping</button>', 'button "Shipping" [expanded=false]'],
  ['<details><summary>More</summary></details>', 'button "More" [expanded=false]'],
  ['<a href="/" aria-current="page">Bills</a>', 'link "Bills" [current]'],
  ['<ul><li>Cart<li aria-current="step">Pay</ul>', 'text [current]: Pay'],
  ['<select multiple required aria-label="Crew"><option>Ann</select>', 'combobox "Crew" [multiple] [required]'],
  ['<input type="email" value="ann" aria-label="Mail">', 'textbox "Mail" [invalid]'],
  ['<div role="listbox" aria-multiselectable="true"><p role="option">Ann</div>', 'listbox [multiple]'],
  [
    '<input list="ports" aria-label="Port"><datalist id="ports"><option>Riga<option>Oslo</datalist>',
    '[suggestions=Riga|Oslo]',
  ],
  ['<style>.on { color: red }</style><p><button>14A</button><button class="on">14B</button>', '"14B" [highlighted]'],
  [
    '<ul><li><a href="#">S</a><li style="background:tan"><a href="#">M</a><li><a href="#">L</a></ul>',
    '"M" [highlighted]',
  ],
  ['<p><button>Edit</button><button style="color:red">Delete</button>', 'button "Delete" [ref'],
  ['<label style="text-decoration:line-through"><input type="checkbox">Milk</label>', 'checkbox "Milk" [struck]'],
  ['<button title="Add adult"><span aria-hidden="true">+</span></button>', 'button "Add adult"'],
  ['<button>Total <b aria-hidden="true">40</b></button>', ']: 40'],
  ['<table aria-label="Fares"><caption>In euros</caption><tr><td>40</table>', 'text: In euros'],
  ['<b id="a">Day</b><label>Arrival <input aria-labelledby="a"></label>', 'text: Arrival'],
  ['<label>Day <input placeholder="DD/MM"></label>', '"Day" [placeholder="DD/MM"]'],
  ['<style>label::before { content: "* " }</style><label>Day <input></label>', 'textbox "Day" [required]'],
  ['<a href="/">Lamp <s>9</s> 5</a>', 'link "Lamp ~~9~~ 5"'],
  ['<style>.active { color: red }</style><ul><li>Cart<li class="active">Pay</ul>', 'text [highlighted]: Pay'],
  ['<p></p><script>document.body.append("tide ".repeat(400))</script>', '… (cut: browser_read'],
  ['<input type="checkbox" role="switch" aria-checked="true" aria-label="On">', 'switch "On" [checked]'],
  ['<ol start="4"><li><a href="/">Petrel</a></ol>', 'link "Petrel" [number=4]'],
  ['<div role="toolbar" aria-label="Tools"><button>Cut</button></div>', '- toolbar "Tools"\n'],
  ['<ul style="cursor:pointer"><li>Small<li>Medium</ul>', 'clickable "Medium"'],
  [
    '<p style="cursor:pointer">Mail <i class="trash" onclick="did(1)" style="padding:9px"></i>',
    'clickable [hint=trash]',
  ],
  ['<p style="cursor:pointer;font-size:0;height:60px"><span>Ace</span>', 'clickable [ref'],
])('%s is listed as %s', async (html, line) => {
  expect(await open(html)).toContain(line);
});

test('a screenshot of a page that is too tall says that it was cut', async () => {
  await open('<p style="height:17000px">Top</p>');
  expect(await call('browser_screenshot', { fullPage: true })).toContain('Cut at 16384 px');
});

test('flex and grid items come in the order in which they are drawn', async () => {
  const view = await open(`<div style="display: flex"><p style="order: 2">Two</p><p>One</p></div>
    <div style="display: grid"><p>Four</p><p style="order: -1">Three</p></div>
    <div style="display: flex; flex-direction: column-reverse"><p>Six</p><p>Five</p></div>`);
  for (const text of [view, await call('browser_read')]) expect(text).toMatch(/One.*Two.*Three.*Four.*Five.*Six/s);
});

test.each(['overflow-x: clip', 'overflow: clip; overflow-clip-margin: 60px'])(
  'words that reach into the viewport from a box above it with %s are given',
  async (style) => {
    const box = `<div style="position: absolute; top: -20px; height: 10px; line-height: 60px; ${style}">Overhang</div>`;
    expect(await open(box)).toContain('Overhang');
  },
);

test('words that a box broken across columns clips are left out', async () => {
  const view = await open(`<div style="columns: 2; height: 60px; column-fill: auto; width: 600px">
    <div style="overflow: clip; height: 80px; line-height: 20px; widows: 1">One<br>Two<br>Three<br>Four<div>Five</div></div></div>`);
  expect(view).toContain('Four');
  expect(view).not.toContain('Five');
});

test('a form that the browser refuses again says why again', async () => {
  await open('<form><label>Name <input required></label><button>Send</button></form>');
  for (const _ of [1, 2]) expect(await call('browser_click', { selector: 'Send' })).toMatch(/"Name".*\[invalid="/);
});

test("a column's header is named by its words, although its buttons are drawn before them", async () => {
  const view = await open(`<div role="grid"><div role="row"><div role="columnheader" onclick="did(1)"
    style="display: flex; flex-direction: row-reverse; cursor: pointer"><span>Tonnes</span><button>Sort</button>`);
  expect(view).toContain('columnheader "Tonnes"');
});
