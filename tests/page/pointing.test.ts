import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { captured, refOf, textOf, useAgent } from '../support/mcp.js';
import { BRIEFLY, repeat, useStage } from '../support/stage.js';

const getAgent = useAgent();
const { site, open, call, fail, click, evaluate, done } = useStage(getAgent);
const lineRef = (view: string, words: string) => captured(view, new RegExp(`${words}.*?\\[ref=(e\\d+)`));
const tellTarget = 'onclick="did(event.target.textContent)"';

describe('own parts', () => {
  test.each([
    [
      'a tab that its link fills',
      `<div id="t" role="tab" style="width:fit-content"><a href="#b" style="display:block" onclick="did('hit')">Bills</a></div>`,
      'tab "Bills"',
    ],
    [
      'a component around its button',
      `<x-b id="t" onclick="did('hit')"><template shadowrootmode="open"><button><slot></slot></button></template> <b>Save</b> </x-b>`,
      'button "Save"',
    ],
    [
      'a button under its ripple',
      `<div style="position:relative;width:fit-content" onclick="did('hit')"><button id="t">Save</button><span style="position:absolute;inset:0"></span></div>`,
      'button "Save"',
    ],
    [
      "a title under its card's link",
      `<style>a::after{content:"";position:absolute;inset:0}</style><div style="position:relative"><h3 id="t">Tent</h3><a href="#t" onclick="did('hit')">More</a></div>`,
      'link "More"',
    ],
    [
      'a button with no box',
      `<button id="t" style="display:contents" onclick="did('hit')">Go on</button>`,
      'button "Go on"',
    ],
    [
      'a link around a slot',
      `<x-a><template shadowrootmode="open"><a id="t" href="#b" onclick="did('hit')"><slot></slot></a></template>Join</x-a>`,
      'link "Join"',
    ],
    [
      'a curved wire',
      `<svg width="300" height="300"><path id="t" d="M10 10Q290 10 290 290" fill="none" stroke="red" stroke-width="6" onclick="did('hit')"/></svg>`,
      '',
    ],
    [
      'a region of a map',
      `<img usemap="#m" width="200" height="200" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"><map name="m"><area id="t" shape="poly" coords="0,0,90,0,0,90" href="#n" alt="North" onclick="did('hit')"></map>`,
      '',
    ],
  ])('%s is clicked', async (_, html, label) => {
    await open(html);
    expect(await click('#t', BRIEFLY)).toContain(`Clicked ${label}`);
    expect(await done()).toEqual(['hit']);
  });

  test.each([
    ['a busy layer', '<span aria-busy="true" style="position:absolute;inset:0"></span>'],
    ['another button', '<button style="position:absolute;inset:0">Delete</button>'],
  ])('%s in the same wrapper is a cover', async (_, cover) => {
    await open(
      `<div style="position:relative;width:fit-content" onclick="did(1)"><button id="t">Save</button>${cover}</div>`,
    );
    expect(await fail('browser_click', { selector: '#t', ...BRIEFLY })).toContain('[COVERED]');
    expect(await done()).toEqual([]);
  });

  test.each([
    ['list items', '<li>Small<li>Medium<li>Large'],
    ['blocks', '<div class="on">Small</div><div>Medium</div><div>Large</div>'],
    ['words', '<span>Small</span> <span>Medium</span> <span>Large</span>'],
  ])('the %s of a clickable container each have a ref', async (_, parts) => {
    const view = await open(`<ul style="cursor:pointer;width:300px" ${tellTarget}>${parts}</ul>`);
    for (const size of ['Small', 'Large'])
      expect(await click(lineRef(view, size))).toContain(`Clicked clickable "${size}"`);
    expect(await done()).toEqual(['Small', 'Large']);
  });

  test('a ref lands on the words that name it, and a selector says which words it hit', async () => {
    const view = await open(
      `<div id="t" style="cursor:pointer" ${tellTarget}><div>Small</div><p>Medium</p><address>Large</address></div>`,
    );
    expect(await click(lineRef(view, 'Small'))).toContain('"Small"');
    expect(await click('#t')).toMatch(/^Clicked \w+ "Medium"/);
    expect(await done()).toEqual(['Small', 'Medium']);
  });

  test('an icon that listens inside a clickable row has a ref, which a click on the row avoids', async () => {
    const view =
      await open(`<div id="row" style="cursor:pointer;display:grid;grid:auto/1fr 1fr 1fr" onclick="did('open')">Mail from Ann
      <span class="trash" style="height:20px" onclick="event.stopPropagation(); did('trash')"></span></div>`);
    await click('#row');
    await click(lineRef(view, 'trash'));
    expect(await done()).toEqual(['open', 'trash']);
  });

  test('a target that moves between press and release is not called clicked', async () => {
    await open(`<button onmousedown="this.style.marginLeft = '200px'" onclick="did(1)">Save</button>`);
    expect(await click('Save')).toMatch(/^Pressed button "Save", but it moved/);
    expect(await done()).toEqual([]);
  });
});

test('a cell is scrolled out from under sticky rows and columns', async () => {
  const pinned = 'position:sticky;z-index:1;background:#ccc';
  await open(`<div id="pane" style="width:600px;height:400px;overflow:auto"><div style="width:3000px">
    <div style="${pinned};top:0;height:240px"></div>
    ${repeat(
      40,
      (n) => `<div style="display:flex"><div style="${pinned};left:0;width:400px"></div><div style="width:900px"></div>
      <button id="b${n}" onclick="did(${n})">Cell</button></div>`,
    )}
    <div style="${pinned};bottom:0;height:90px"></div></div></div>`);
  await click('#b20', BRIEFLY);
  expect(await done()).toEqual([20]);
});

describe('frames', () => {
  const inner = `<body style="margin:0"><button style="margin:20px 0 0 200px" onclick="parent.did('hit')">Pay</button>`;
  const framed = (style: string) =>
    `<div style="margin:120px;width:320px;${style}"><iframe style="padding:9px;border:7px solid" src="${site.page(inner)}"></iframe></div>`;

  test.each([
    'rotate:150deg',
    'transform:scale(.5,1.4) skewX(20deg)',
    'transform:perspective(400px) rotateY(45deg)',
    'zoom:1.5',
  ])('a frame under %s takes the pointer', async (style) => {
    await click(refOf(await open(framed(style)), 'button', 'Pay'), BRIEFLY);
    expect(await done()).toEqual(['hit']);
  });

  test('a point in a frame is named by what is there', async () => {
    await open(framed(''));
    expect(await call('browser_click', { x: 360, y: 166 })).toContain('Clicked button "Pay" at 360,166');
  });
});

describe('points', () => {
  const pad = `<canvas id="pad" width="300" height="100" style="display:block;margin:2000px 50px"
    onpointerdown="did([event.offsetX, event.offsetY])" onpointerup="did([event.offsetX, event.offsetY])"
    onpointermove="event.buttons && event.offsetX === 100 && (window.corner = event.offsetY)"></canvas>`;

  test('a path is measured from its element, which is scrolled into view', async () => {
    await open(pad);
    await call('browser_drag', {
      sourceSelector: '#pad',
      path: [
        [10, 50],
        [100, 10],
        [200, 90],
      ],
    });
    expect(await done()).toEqual([
      [10, 50],
      [200, 90],
    ]);
    expect(await evaluate('corner')).toBe(10);
  });

  test('a path in the viewport moves a slider', async () => {
    await open('<input id="s" type="range" value="0" style="position:fixed;left:0;top:0;margin:0;width:216px">');
    expect(
      await call('browser_drag', {
        path: [
          [8, 8],
          [108, 8],
        ],
      }),
    ).toMatch(/^Dragged on slider from 8,8 to 108,8\n.*50/);
  });

  test.each([
    ['browser_drag', { path: [[1, 1]] }],
    [
      'browser_drag',
      {
        path: [
          [5000, 1],
          [1, 1],
        ],
      },
    ],
    ['browser_drag', { sourceSelector: 'p' }],
    [
      'browser_drag',
      {
        targetSelector: 'p',
        path: [
          [1, 1],
          [2, 2],
        ],
      },
    ],
    ['browser_hover', { x: 1 }],
    ['browser_scroll', { selector: 'p', x: 1, y: 1 }],
  ])('%s refuses %j', async (tool, input) => {
    await open('<p>Text</p>');
    expect(await fail(tool, input)).toContain('[BAD_INPUT]');
  });

  const items = repeat(5, (n) => `<li id="i${n}" draggable="true" style="height:40px">${n}</li>`);
  const LISTS = {
    'reads the half at the drop': `list.ondrop = ({ target, y }) => { const box = target.getBoundingClientRect();
      target[y < box.y + box.height / 2 ? 'before' : 'after'](held); }`,
    'swaps as the pointer passes': `list.ondragenter = ({ target }) => target !== held && target !== list &&
      target[held.compareDocumentPosition(target) & 4 ? 'after' : 'before'](held)`,
  };
  describe.each(Object.entries(LISTS))('in a list that %s', (_, script) => {
    test.each([
      ['#i0', 'before', '#i3', '12034'],
      ['#i0', 'after', '#i3', '12304'],
      ['#i4', 'after', '#i1', '01423'],
    ])('%s is dropped %s %s', async (sourceSelector, position, targetSelector, order) => {
      await open(
        `<ul id="list" ondragstart="held = event.target" ondragover="event.preventDefault()">${items}</ul><script>${script}</script>`,
      );
      await call('browser_drag', { sourceSelector, targetSelector, position });
      expect(await evaluate('list.textContent')).toBe(order);
    });
  });

  test('a hover at a point shows what is under it', async () => {
    await open(`<canvas width="300" onmousemove="tip.textContent = 'Day ' + event.offsetX"></canvas><p id="tip"></p>`);
    expect(await call('browser_hover', { x: 108, y: 50 })).toMatch(/^Hovered canvas at 108,50\n.*Day 100/s);
  });

  test('a scroll at a point moves the pane there, or turns the wheel for what takes it', async () => {
    await open(`<body style="display:flex;margin:0"><nav id="side" style="width:100px;height:300px;overflow:auto"><div style="height:900px"></div></nav>
      <canvas width="300" onwheel="event.preventDefault(); did(event.deltaY)"></canvas><div style="height:3000px"></div>`);
    expect(await call('browser_scroll', { x: 50, y: 50, pixels: 120 })).toContain(
      'Scrolled an inner pane down by 120px',
    );
    expect(await call('browser_scroll', { x: 200, y: 50, direction: 'up' })).toContain(
      'Turned the wheel up over canvas',
    );
    expect([await done(), await evaluate('[side.scrollTop, scrollY]')]).toEqual([[-300], [120, 0]]);
  });
});

describe('prompts', () => {
  const APP = 'no-such-app://join/42';
  const withButton = (script: string) =>
    `<button id="ask" onclick="${script}">Ask</button><button onclick="did('next')">Next</button>`;

  test.each([
    ['an app link', `location = '${APP}'`, `open "${APP}" in an app`],
    ['a request to share the screen', 'navigator.mediaDevices.getDisplayMedia().catch(() => {})', 'share the screen'],
    [
      'a request for a passkey',
      'navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } }).catch(() => {})',
      'passkey',
    ],
    [
      "a field's picker",
      `Object.assign(document.body.appendChild(document.createElement('input')), { type: 'date', id: 'd' }).focus(); d.showPicker()`,
      'choose a date',
    ],
  ])('%s is named, and the next click arrives', async (_, script, words) => {
    await open(withButton(script));
    expect((await click('#ask')) + (await click('Next'))).toContain(words);
    expect(await done()).toEqual(['next']);
  });

  test.runIf(process.platform === 'linux')(
    'an app link in a new frame or a redirect is named and dropped',
    async () => {
      const redirect = site.route((_, response) => response.writeHead(302, { location: APP }).end());
      const frame = `document.body.append(Object.assign(document.createElement('iframe'), { src: '${APP}' }))`;
      for (const script of [frame, `location = '${redirect}'`]) {
        await open(withButton(script));
        expect((await click('#ask')) + (await click('Next'))).toContain(`App link: "${APP}"`);
        expect(await done()).toEqual(['next']);
      }
    },
  );

  test('an app link that a page opens by itself is named', async () => {
    expect(await open(`${withButton('')}<script>onload = () => { location = '${APP}'; }</script>`)).toContain(APP);
    await click('Next');
    expect(await done()).toEqual(['next']);
  });
});

describe('refs', () => {
  test.each([
    ['the address changes', '<div role="toolbar"><button onclick="did(1)">Run</button></div><p>Notes</p>', ''],
    [
      'the main part shows another page',
      '<div role="toolbar"><button onclick="did(1)">Run</button></div><main id="m">Notes</main>',
      'm.textContent = "Tasks"',
    ],
  ])('a toolbar keeps its refs when %s', async (_, html, script) => {
    const view = await open(html);
    await evaluate(`history.pushState(0, '', '/renamed'); ${script}; 0`);
    await click(refOf(view, 'button', 'Run'));
    expect(await done()).toEqual([1]);
  });

  test.each([
    ['words', '<p id="m">Invoice 1</p>', 'm.textContent = "Invoice 12"'],
    ['field', '<input id="m" value="Ann">', 'm.value = "Bo"'],
    ['words, beside a list that names both', '<ul><li>Ann<li>Bo</ul><p id="m">Ann</p>', 'm.textContent = "Bo"'],
    ['main part', '<main id="m">Ann</main>', 'm.textContent = "Bo"'],
  ])('a ref is stale when a new address brings other %s, however late', async (_, html, script) => {
    const view = await open(`<div role="toolbar"><button onclick="did(1)">Delete</button></div>${html}`);
    await evaluate(`history.pushState(0, '', '/next'), 0`);
    await call('browser_snapshot');
    await evaluate(script);
    expect(await fail('browser_click', { selector: refOf(view, 'button', 'Delete') })).toContain('[STALE_REF]');
    expect(await done()).toEqual([]);
  });

  test('a board keeps its ref as things are dropped on it', async () => {
    const view = await open(`<svg id="board" width="300" height="200" style="cursor:pointer" onclick="did(1)"
      aria-label="Board"></svg><div id="zone" style="cursor:pointer;height:90px" onclick="did(2)"></div>`);
    await evaluate(`board.innerHTML = '<text y="20">inject</text>', zone.innerHTML = '<p>Card</p>'`);
    await click(lineRef(view, 'Board'));
    await click(lineRef(view, 'zone'));
    expect(await done()).toEqual([1, 2]);
  });

  test.each([
    ['adds a hint', `if (!o.lastElementChild) o.insertAdjacentHTML('beforeend', '<kbd> Enter</kbd>')`],
    ['changes a preview', `h.textContent = 'Preview of Malta'`],
    ['redraws the list', 'if (!window.drawn) list.innerHTML += (drawn = 1, ``)'],
  ])('an option is clicked although its hover %s', async (_, script) => {
    await call('browser_hover', { x: 900, y: 600 });
    const view = await open(
      `<h2 id="h">Preview</h2><div id="list" role="listbox" onpointerover="${script}" onclick="did('Malta')"><div id="o" role="option">Malta</div></div>`,
    );
    await click(refOf(view, 'option', 'Malta'));
    expect(await done()).toEqual(['Malta']);
  });

  test.each([
    [
      'gets a neighbour',
      '',
      'list.append(Object.assign(card.cloneNode(true), { id: "" })), list.lastChild.firstChild.textContent = "Skua"',
    ],
    ['loses its neighbour', '<div><b>Skua</b><button>Scrap</button></div>', 'list.lastChild.remove()'],
  ])('a ref holds when its card %s', async (_, other, script) => {
    const view = await open(
      `<div id="list"><div id="card"><b>Gannet</b><button onclick="did(1)">Scrap</button></div>${other}</div>`,
    );
    await evaluate(`${script}, 0`);
    await click(captured(view, /Scrap" \[ref=(e\d+)/));
    expect(await done()).toEqual([1]);
  });

  test("a stale error does not offer another record's button", async () => {
    const view = await open('<ul><li id="first">Gannet <button>Scrap</button><li>Skua <button>Scrap</button></ul>');
    await evaluate('first.remove(), 0');
    expect(await fail('browser_click', { selector: captured(view, /Scrap" \[ref=(e\d+)/) })).not.toContain('[ref=');
  });
});

describe('screenshots', () => {
  const MARKED = `<button style="position:absolute;left:250px;top:400px;width:40px;height:40px;border:0;background:#f00"
    onclick="did('hit')"></button>`;

  async function picture(input = {}) {
    const result = await getAgent().raw('browser_screenshot', input);
    const image = result.content.find((each) => each.type === 'image');
    return { text: textOf(result), data: image.data, mimeType: image.mimeType };
  }

  function redPixel(data: string) {
    const png = PNG.sync.read(Buffer.from(data, 'base64'));
    const reds = [];
    for (let at = 0; at < png.data.length; at += 4) if (png.data[at] > 240 && png.data[at + 1] < 20) reds.push(at / 4);
    const middle = (reds[0] + reds.at(-1)) / 2;
    return { x: ((reds[0] % png.width) + (reds.at(-1) % png.width)) / 2, y: Math.floor(middle / png.width) };
  }

  test('a picture of noise stays under 1 MB', async () => {
    await open(`<canvas id="c" width="1280" height="720"></canvas><script>const image = new ImageData(1280, 720);
      image.data.forEach((_, at) => { image.data[at] = at % 4 === 3 ? 255 : Math.random() * 256; });
      c.getContext('2d').putImageData(image, 0, 0)</script>`);
    const { data, mimeType } = await picture();
    expect([data.length < 1_000_000, mimeType]).toEqual([true, 'image/jpeg']);
  });

  test("an element's picture comes with its place", async () => {
    await open(MARKED);
    expect((await picture({ selector: 'button' })).text).toContain('x = px + 250, y = py + 400');
  });

  test.each([
    ['Desktop Chrome HiDPI', '<script>onresize = () => did("resize")</script>'],
    ['iPhone 13', '<meta name="viewport" content="width=device-width"><script>onresize = () => did("resize")</script>'],
    ['Pixel 7', ''],
  ])('on %s, a pixel of the picture is the point to click', async (device, head) => {
    await call('browser_emulate', { device });
    await open(head + MARKED);
    await evaluate('done.length = 0');
    const { data, text } = await picture();
    const factor = Number(/px \* ([\d.]+)/.exec(text)?.[1] ?? 1);
    const { x, y } = redPixel(data);
    expect([x * factor, y * factor]).toEqual([expect.closeTo(270, -0.6), expect.closeTo(420, -0.6)]);
    await call('browser_click', { x: x * factor, y: y * factor });
    expect(await done()).toEqual(['hit']);
  });
});
