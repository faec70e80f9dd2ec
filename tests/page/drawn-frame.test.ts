import { expect, test } from 'vitest';
import { useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

const { open, call, click } = useStage(useAgent());

const GROW = "pane.style.width = 100 + turn + 'px'";
const SCROLL = 'pane.scrollTop = turn * 10';
const RESTART = "pane.style.animation = turn % 2 ? 'in 0s' : 'out 0s'; pane.offsetTop";

/** Each makes the page call `tell` from the frame that follows a press: its markup, its set-up and the press's code. */
const REACTIONS = [
  ['a resize observer', '', 'new ResizeObserver(tell).observe(pane)', GROW],
  ['an intersection observer', '', 'new IntersectionObserver(tell).observe(pane)', 'pane.hidden = !pane.hidden'],
  ['an observer made by the press', '', '', 'new ResizeObserver(tell).observe(pane)'],
  ['a scroll listener', '', "addEventListener('scroll', tell, true)", SCROLL],
  ['a scroll handler', '', 'pane.onscroll = tell', SCROLL],
  ['a scroll attribute', '', "pane.setAttribute('onscroll', 'tell()')", SCROLL],
  [
    'an animation of no length',
    '<style>@keyframes in {} @keyframes out {}</style>',
    'pane.onanimationend = tell',
    RESTART,
  ],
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
