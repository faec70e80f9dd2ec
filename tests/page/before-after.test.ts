import fc from 'fast-check';
import { expect, test } from 'vitest';
import { testJudge } from '../support/before-after.js';
import { seeded } from '../support/properties.js';
import { useSite } from '../support/site.js';

const site = useSite();

const SEEN = [
  `go.classList.add('on')`,
  `box.classList.add('on')`,
  `document.body.classList.add('on')`,
  `box.dataset.state = 'on'`,
  `box.style.translate = '40px 0'`,
  `box.style.opacity = 0.3`,
  `box.hidden = true`,
  `box.remove()`,
  `box.after(box.cloneNode())`,
  `dot.setAttribute('r', 4)`,
  `star.textContent = '★'`,
  `picture.src = picture.src.replace('red', 'blue')`,
  `sheet.getContext('2d').fillRect(5, 5, 10, 10)`,
  `pane.scrollTop = 40`,
  `pane.scrollTo({ top: 40, behavior: 'smooth' })`,
  `getSelection().selectAllChildren(words)`,
  `document.styleSheets[0].insertRule('#words { color: red }')`,
  `document.head.append(Object.assign(document.createElement('style'), { textContent: 'p { color: red }' }))`,
  `document.documentElement.style.setProperty('--ink', 'orange')`,
  `box.animate({ rotate: '45deg' }, { duration: 1, fill: 'forwards' })`,
  `host.shadowRoot.querySelector('b').className = 'lit'`,
  `steer.click()`,
  `words.textContent = 'Other words'`,
  `fetch('/save', { method: 'POST' })`,
  `navigator.sendBeacon('/save')`,
  `{ const request = new XMLHttpRequest(); request.open('PUT', '/save'); request.send(); }`,
];
const UNSEEN = [
  '',
  `go.classList.add('unstyled')`,
  `go.dataset.clicks = 1`,
  `box.classList.add('on'); box.classList.remove('on')`,
  `shut.firstChild.classList.add('on')`,
  `document.body.append(document.createElement('div'))`,
  `fetch('/save')`,
  `localStorage.clicked = 1`,
];
/** Ways in which a click leads to `effect`. */
const ROUTES = [
  'effect()',
  'setTimeout(effect, 30)',
  'requestAnimationFrame(effect)',
  `fetch('/save').then(effect)`,
  `document.createElement('canvas').toBlob(effect)`,
  `caches.open('a').then(effect)`,
  `navigator.locks.request('a', async () => 1).then(effect)`,
  `crypto.subtle.digest('SHA-1', new Uint8Array(9)).then(effect)`,
  'scheduler.postTask(effect, { delay: 30 })',
  `import('data:text/javascript,').then(effect)`,
  `Object.assign(new Image(), { onload: effect }).src = '/picture?red'`,
  `new Worker('data:text/javascript,postMessage(1)').onmessage = effect`,
  `addEventListener('message', effect); postMessage(1)`,
  'new IntersectionObserver(effect).observe(go)',
];
const BUSY = [
  '',
  `setInterval(() => { clock.textContent = 'Tick ' + Date.now(); }, 40)`,
  `setInterval(() => fetch('/beat', { method: 'POST' }), 60)`,
  `(async () => { for (;;) await (await fetch('/beat', { method: 'POST' })).text(); })()`,
  `setInterval(() => lamp.classList.toggle('on'), 70)`,
  `const move = (time) => { lamp.style.translate = (time % 90) + 'px'; requestAnimationFrame(move); }; move(0)`,
  `const paint = (time) => { chart.width = 60; chart.getContext('2d').fillRect(time % 50, 0, 9, 9); requestAnimationFrame(paint); }; paint(0)`,
  `new Worker('data:text/javascript,setInterval(() => postMessage(Date.now()), 30)').onmessage = ({ data }) => { clock.textContent = data; }`,
];

function page(effect: string, route: string, busy: string): string {
  return `<style>
    .on, [data-state=on], :checked + #box { background: teal !important } button:hover, button:focus { background: #ccf }
    #box, #lamp { width: 30px; height: 30px; background: var(--ink, navy) } #pane { height: 30px; overflow: auto }
  </style><button id="go">Go</button><p id="words">Some words</p><input id="steer" type="checkbox" hidden><div id="box"></div>
  <svg width="20" height="20"><circle id="dot" cx="10" cy="10" r="9"/></svg><span id="star" aria-hidden="true">☆</span>
  <img id="picture" src="/picture?red" alt=""><canvas id="sheet" width="30" height="30"></canvas>
  <div id="pane"><div style="height: 200px; background: linear-gradient(red, blue)"></div></div>
  <div id="host"><template shadowrootmode="open"><style>.lit { color: red }</style><b>Inner</b></template></div>
  <div id="shut" hidden><p>Shut away</p></div>
  <div id="busy"><p id="clock">Tick</p><div id="lamp"></div><canvas id="chart" width="60" height="20"></canvas></div>
  <script>const effect = () => { ${effect} }; go.onclick = () => { ${route} }; ${busy}</script>`;
}

const { seed, numRuns } = seeded(12);

test('a reply says "No change" if and only if no pixel changed and no write was sent', {
  timeout: 900_000,
}, async () => {
  site.file('', {}, '/save');
  site.route((_, response) => setTimeout(() => response.end(), 30), '/beat');
  site.route((request, response) => {
    response.setHeader('content-type', 'image/svg+xml');
    const colour = request.url?.split('?')[1];
    response.end(
      `<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><circle r="20" fill="${colour}"/></svg>`,
    );
  }, '/picture');
  const { agent, act } = await testJudge();
  const effects = fc.oneof({ arbitrary: fc.constantFrom(...SEEN), weight: 2 }, fc.constantFrom(...UNSEEN));
  const cases = fc.tuple(effects, fc.constantFrom(...ROUTES), fc.constantFrom(...BUSY));
  const faults: string[] = [];
  for (const [effect, route, busy] of fc.sample(cases, { seed, numRuns, unbiased: true })) {
    await agent.call('browser_navigate', { url: site.page(page(effect, route, busy)) });
    const options = { busy: '#busy', polled: ['/beat'], always: true };
    const fault = await act('browser_click', { selector: '#go' }, options).then(
      ({ reply, saidNoChange, pixels, writes }) => {
        if (Boolean(pixels || writes.length) !== SEEN.includes(effect)) return `The judge saw ${pixels} pixels change.`;
        const isTold = writes.every((write) => reply.includes(`Sent: ${write}`)) && !/\/beat|#lamp|#chart/.test(reply);
        return isTold && saidNoChange === UNSEEN.includes(effect) ? undefined : reply;
      },
      (error) => error.message,
    );
    if (fault) faults.push([effect, route, busy, fault].join('\n'));
  }
  expect(faults.join('\n\n')).toBe('');
});
