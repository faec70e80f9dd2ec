import { expect, test } from 'vitest';
import { useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

const { site, open, call, click } = useStage(useAgent());

const GROW = "pane.style.width = 100 + turn + 'px'";
const SCROLL = 'pane.scrollTop = turn * 10';
const KEYFRAMES = '<style>@keyframes in {} @keyframes out {}</style>';
const RESTART = "pane.style.animation = turn % 2 ? 'in 0s' : 'out 0s'; pane.getAnimations()";

/** Each makes the page call `tell` from the frame that follows a press: its markup, its set-up and the press's code. */
const REACTIONS = [
  ['a resize observer', '', 'new ResizeObserver(tell).observe(pane)', GROW],
  ['an intersection observer', '', 'new IntersectionObserver(tell).observe(pane)', 'pane.hidden = !pane.hidden'],
  ['an observer made by the press', '', '', 'new ResizeObserver(tell).observe(pane)'],
  ['a scroll listener', '', "addEventListener('scroll', tell, true)", SCROLL],
  ['a scroll handler', '', 'pane.onscroll = tell', SCROLL],
  ['a scroll attribute', '', "pane.setAttribute('onscroll', 'tell()')", SCROLL],
  ['an animation of no length', KEYFRAMES, 'pane.onanimationend = tell', RESTART],
  ['a prefixed listener', KEYFRAMES, "addEventListener('webkitAnimationEnd', tell)", RESTART],
  [
    'a handler in a drawing',
    `${KEYFRAMES}<svg id="mark"></svg>`,
    'mark.onanimationend = tell',
    RESTART.replaceAll('pane', 'mark'),
  ],
  ['a cancelled animation', '', '', 'Object.assign(go.animate({ opacity: 0.9 }, 500), { oncancel: tell }).cancel()'],
  ['a selection', '<input id="port" value="Tobermory">', 'port.onselect = tell', 'port.setSelectionRange(0, turn)'],
  [
    'an attribute in a shadow root',
    `<div id="host"><template shadowrootmode="open">
      <div style="height:40px;overflow:auto" onscroll="tell()"><p style="height:400px">Hold</div></template></div>`,
    '',
    'host.shadowRoot.firstElementChild.scrollTop = turn * 10',
  ],
  [
    'a resized iframe',
    '<iframe id="inner" srcdoc="<body onresize=parent.tell()>"></iframe>',
    '',
    'inner.width = 300 + turn',
  ],
];

test.each(REACTIONS)('what %s does in the frame after a press is in its reply', async (_, markup, setUp, code) => {
  await open(`<button id="go">Go</button><p id="out"></p>${markup}
    <div id="pane" style="height:40px;overflow:auto"><p style="height:400px">Deck</div><script>
      let turn = 0;
      function tell() { out.textContent = 'Turn ' + turn; }
      ${setUp};
      go.onclick = () => { turn++; ${code} };</script>`);
  // An idle browser draws at once. Only a press that closely follows a frame has to wait for the next.
  for (const turn of [1, 2, 3, 4]) expect(await click('#go')).toContain(`Turn ${turn}`);
  for (const turn of [5, 6, 7, 8]) {
    expect(await call('browser_press_key', { key: 'Enter', selector: '#go' })).toContain(`Turn ${turn}`);
  }
});

test.each([
  [
    'a timeline',
    '@keyframes in { to { opacity: 1 } } p { opacity: 0; animation: in both; animation-timeline: scroll(); animation-range: 99px 200px }',
  ],
  [
    'a sticky state',
    'div { container-type: scroll-state } p { opacity: 0 } @container scroll-state(stuck: top) { p { opacity: 1 } }',
  ],
])('what scrolling reveals through %s is in the reply', async (_, css) => {
  await open(`<style>${css}</style><button style="position:fixed;right:0" onclick="window.scrollTo(0, scrollY ? 0 : 500)">Go</button>
    <main style="height:3000px;padding-top:50px"><div style="position:sticky;top:0"><p>Adrift</p></div></main>`);
  for (let turn = 0; turn < 4; turn++) {
    expect(await click('Go')).toContain('- text: Adrift');
    await click('Go');
  }
});

test('a tab that has opened a popup is still drawn after a press', async () => {
  await open(`<a href="${site.page('Chart')}" target="_blank">Chart</a><p id="out">0</p>
    <button id="go" onclick="this.append('o')">Go</button>
    <script>new ResizeObserver(() => { out.textContent = 'Seen ' + go.textContent; }).observe(go)</script>`);
  await click('Chart');
  for (const name of ['Goo', 'Gooo', 'Goooo']) expect(await click('#go')).toContain(`Seen ${name}`);
});

test('a tab that has opened a popup draws a run of frames before the reply', async () => {
  await open(`<a href="${site.page('Chart')}" target="_blank">Chart</a><button id="go">Go</button><p id="out"></p>
    <script>go.onclick = async () => {
      for (let frames = 0; frames < 5; frames++) await new Promise(requestAnimationFrame);
      out.textContent += 'o';
    }</script>`);
  await click('Chart');
  for (const text of ['o', 'oo', 'ooo']) expect(await click('#go')).toContain(`- text: ${text}`);
});
