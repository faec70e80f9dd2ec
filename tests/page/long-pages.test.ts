import { expect, test } from 'vitest';
import { cursorOf, useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

const { site, call, open } = useStage(useAgent());

test('far down a long page, like elements still differ by their links, listeners, shadows and colours', async () => {
  const rows = '<section><p>A <a>plain</a> <b>row</b></p></section>'.repeat(700);
  const row = (html) => `<section><p>A ${html}</p></section>`;
  await open(`<style>div { position: relative } div + div { color: transparent }</style>${rows}
      ${row('<a href="/tides">Tides</a>')}${row('<b>Listens</b>')}${row('<b>UNSEEN</b>')}${row('<b hidden>UNSEEN</b>')}
      <div><i>Drawn</i></div><div><i>UNSEEN</i></div><script>
      const [listening, host] = [...document.querySelectorAll('b')].slice(-3);
      listening.onclick = () => {};
      const span = () => Object.assign(document.createElement('span'), { textContent: 'UNSEEN' });
      host.replaceWith(Object.assign(span(), { textContent: 'light ' }), window.shaded = span());
      shaded.attachShadow({ mode: 'closed' }).append('shadow');</script>`);
  const view = await call('browser_snapshot', { full: true });
  for (const line of ['link "Tides"', 'clickable "Listens"', 'A light shadow', 'Drawn']) expect(view).toContain(line);
  expect(view).not.toContain('UNSEEN');
});

test('text that a rule hides far down a long page stays out of the full view', async () => {
  const rows = '<section><p><b>Plain</b></p></section>'.repeat(700);
  await open(`<style>#last b { font-size: 0 }</style>${rows}<section id="last"><p><b>UNSEEN</b></p></section>`);
  expect(await call('browser_snapshot', { full: true })).not.toContain('UNSEEN');
});

test('far down a long page, text stays out of the full view however a rule singles it out', async () => {
  const rules = [
    'p:last-child { font-size: 0 }',
    'p:nth-last-child(1) b { color: transparent }',
    'hr + p { position: absolute; left: -9999px }',
    'hr ~ p { height: 0; overflow: hidden }',
    'p:has([title=odd]) { clip-path: inset(100%) }',
    'p:not(:first-child) { transform: scale(0) }',
    'hr + p { content-visibility: hidden }',
    'hr + p { text-indent: -9999px }',
    '[title=odd] { color: transparent }',
    '[href$=odd] b { color: transparent }',
    '@media screen { p { &:last-child { color: transparent } } }',
    'p:last-child { --ink: transparent } & b { color: var(--ink, black) }',
    '@scope (hr + p) { b { color: transparent } }',
  ];
  const row = (words, mark = 'even') => `<p><u href="/${mark}"><b title="${mark}">${words}</b></u></p>`;
  const sheet = (rule, n) => (rule.startsWith('@scope') ? rule.replace('(', `(.c${n} `) : `.c${n} { ${rule} }`);
  const cases = rules.map((_, n) => `<div class="c${n}">${row(`Shown${n}`)}<hr>${row(`UNSEEN${n}`, 'odd')}</div>`);
  const rows = '<section><p><b>Plain</b></p></section>'.repeat(700);
  await open(`<style>${rules.map(sheet).join('')}</style>${rows}${cases.join('')}`);
  const view = await call('browser_snapshot', { full: true });
  expect(view.match(/(Shown|UNSEEN)\d+/g)).toEqual(rules.map((_, n) => `Shown${n}`));
});

test('far down a long page, the rules of a shadow root or of another origin still hide text', async () => {
  const rows = `${'<p><b>Plain</b></p>'.repeat(900)}<p><b>UNSEEN</b></p>`;
  const rule = 'p:last-child, ::slotted(:last-child) { color: transparent }';
  const shaded = (html) => `<template shadowrootmode="open"><style>${rule}</style>${html}</template>`;
  await open(`<div>${shaded(rows)}</div><div>${shaded('<slot></slot>')}${rows}</div>`);
  expect(await call('browser_snapshot', { full: true })).not.toContain('UNSEEN');
  await open(`<link rel="stylesheet" href="${site.named(site.file(rule, { 'content-type': 'text/css' }))}">${rows}`);
  expect(await call('browser_snapshot', { full: true })).not.toContain('UNSEEN');
});

test('far down a long page, a clipping box gives only the lines that it shows', async () => {
  const rows = '<section><p><b>Plain</b></p></section>'.repeat(700);
  const box = (gap, ...words) => `<div><pre>${words.map((word) => `<i>${word}</i>`).join(gap)}</pre></div>`;
  await open(`<style>pre { overflow: hidden; width: 200px; height: 40px; line-height: 20px }
      .raised pre::before { content: ''; display: block; margin-top: -40px }</style>${rows}
      ${box('\n', 'one', 'two')}${box('\n\n\n', 'three', 'UNSEEN')}${box(' '.repeat(80), 'four', 'UNSEEN')}
      <div class="raised">${box('\n\n', 'UNSEEN', 'five')}</div>`);
  const view = await call('browser_snapshot', { full: true });
  for (const words of ['one\\ntwo', 'three', 'four', 'five']) expect(view).toContain(words);
  expect(view).not.toContain('UNSEEN');
});

test('a full view stops at its limit on a whole paragraph, and its cursor and a search reach the rest', async () => {
  const words = ' of the tide table'.repeat(50);
  await open(`<main>${Array.from({ length: 4000 }, (_, n) => `<p>Part ${n}${words} <b>ends</b></p>`).join('')}</main>`);
  const view = await call('browser_snapshot', { full: true });
  const parts = view.match(/^- text: .*/gm) ?? [];
  expect(view.length).toBeGreaterThan(1_900_000);
  expect(parts.at(-1)).toBe(`- text: Part ${parts.length - 1}${words} ends`);
  const rest = await call('browser_snapshot', { full: true, cursor: cursorOf(view) });
  expect(rest.match(/Part \d+/g)).toEqual(
    Array.from({ length: 4000 - parts.length }, (_, n) => `Part ${parts.length + n}`),
  );
  expect(await call('browser_snapshot', { full: true, find: 'Part 3999' })).toContain('Part 3999 of');
});

test('one block of text past the limit of a full view is cut, and a cursor leads to what follows it', async () => {
  await open(`<pre>${'Spring tide at the outer harbour\n'.repeat(70_000)}</pre><button>After</button>`);
  const view = await call('browser_snapshot', { full: true });
  expect(view.slice(-200)).toContain('…"\n(More below');
  expect(await call('browser_snapshot', { full: true, cursor: cursorOf(view) })).toContain('button "After"');
});
