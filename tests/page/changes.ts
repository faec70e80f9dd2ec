import { expect, test } from 'vitest';
import { type Agent, refOf, refsOf } from '../support/mcp.js';
import { BRIEFLY, useStage } from '../support/stage.js';

export function changeTests(getAgent: () => Agent): void {
  const { site, call, open, click, type, fail, evaluate, done } = useStage(getAgent);

  test('rows that start alike are told apart by their next words', async () => {
    const row = (name) => `<tr><td>Active<td class="name">${name}<td><button onclick="did(1)">Delete</button>`;
    const [ann] = refsOf(await open(`<table>${row('Ann')}${row('Bob')}</table>`), 'button', 'Delete');
    await evaluate(`document.querySelectorAll('.name').forEach((cell, i) => cell.textContent = ['Bob', 'Ann'][i]), 0`);
    expect(await fail('browser_click', { selector: ann })).toContain('[STALE_REF]');
    expect(await done()).toEqual([]);
  });

  test('a dialog that is reused for another record gives its buttons new refs', async () => {
    const view = await open('<dialog open><h2>Confirm</h2><p id="ask">Remove Ann?</p><button>Yes</button></dialog>');
    await evaluate(`ask.textContent = 'Remove Bob?'`);
    expect(await fail('browser_click', { selector: refOf(view, 'button', 'Yes') })).toContain('[STALE_REF]');
  });

  test('text that names a hidden control exactly does not reach a longer name', async () => {
    await open('<button onclick="did(1)">Delete all</button><button hidden>Delete</button>');
    expect(await fail('browser_click', { selector: 'Delete', ...BRIEFLY })).toContain('not visible');
    expect(await done()).toEqual([]);
  });

  test('a form that fails validation names the field', async () => {
    await open('<form><input aria-label="Town" required><button>Send</button></form>');
    expect(await click('Send')).toMatch(/textbox "Town" \[invalid="/);
  });

  test('a new order is a change', async () => {
    await open(
      '<ul id="u"><li>Ash<li>Elm<li>Oak</ul><button onclick="u.append(...[...u.children].reverse())">Sort</button>',
    );
    expect(await click('Sort')).toMatch(/Oak\n.*Elm\n.*Ash/);
  });

  test('a caption stands for the field after it', async () => {
    await open('<div>Email</div><input id="field">');
    await type('Email', 'a@b.test');
    expect(await evaluate('field.value')).toBe('a@b.test');
  });

  test('words that only a margin parts stay apart', async () => {
    expect(await open('<div><span>Note</span><span style="margin-left:8px">1 object</span></div>')).toContain(
      'Note 1 object',
    );
  });

  test('a mask that moves the caret after each key gets the digits in order', async () => {
    await open(`<input id="card" aria-label="Card"><script>card.oninput = () => {
   card.value = card.value.replace(/\\D/g, '').replace(/(....)(?=.)/g, '$1 ');
   card.setSelectionRange(0, 0);
   setTimeout(() => card.setSelectionRange(99, 99));
 }</script>`);
    await type('Card', '411122223333');
    expect(await evaluate('card.value')).toBe('4111 2222 3333');
  });

  test.each([
    ['the field', 'field'],
    ['an element around it', 'host'],
    ['its shadow root', 'root'],
    ['the slot that its host is put in', 'slot'],
    ['the document', 'document'],
    ['the window', 'undefined'],
  ])('text goes in as keys when %s listens for them', async (_, target) => {
    await open(`<div id="outer"><div id="host"></div></div><script>
      const slot = outer.attachShadow({ mode: 'closed' }).appendChild(document.createElement('slot'));
      const root = host.attachShadow({ mode: 'closed' });
      const field = root.appendChild(Object.assign(document.createElement('input'), { ariaLabel: 'Port' }));
      window.keys = '';
      addEventListener.call(${target}, 'keydown', ({ key }) => keys += key);</script>`);
    await type('Port', 'Oban');
    expect(await evaluate('keys')).toBe('Oban');
  });

  test.each(['', 'Leith'])(
    'typing fails if the focus leaves a field holding "%s" before the text comes',
    async (held) => {
      await open(
        `<input aria-label="Port" value="${held}" onfocus="queueMicrotask(() => other.focus())"><input id="other">`,
      );
      const reply = await getAgent().fail('browser_type', { selector: 'Port', text: 'Oban' });
      expect(reply).toMatch(/did not take the text.*another field has the text/s);
    },
  );

  test('a field that is drawn anew as it is typed in is read back from its copy', async () => {
    const page = (caret) => `<input id="port" aria-label="Port"><script>port.oninput = () => {
      port.replaceWith(port.cloneNode()); port.focus(); port.setSelectionRange(${caret}, ${caret}); }</script>`;
    await open(page(0));
    expect(await getAgent().fail('browser_type', { selector: 'Port', text: 'Oban' })).toContain('it holds "banO"');
    await open(page(1));
    expect(await type('Port', 'Oban')).toContain('Typed "Oban"');
  });

  test('a field that turns into a password as it is typed in is not echoed', async () => {
    await open(`<input aria-label="Phrase" oninput="this.type = 'password'">`);
    expect(await type('Phrase', 'fog')).toMatch(/^Typed •••• into textbox "Phrase"(?!.*fog)/s);
  });

  test('text goes in as keys when a field starts to listen as it takes the focus', async () => {
    await open(
      `<input aria-label="Port" onfocus="this.addEventListener('keyup', ({ key }) => document.title += key)">`,
    );
    await type('Port', 'Oban');
    expect(await evaluate('document.title')).toBe('Oban');
  });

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
    for (const words of ['one two', 'three', 'four', 'five']) expect(view).toContain(words);
    expect(view).not.toContain('UNSEEN');
  });

  test('struck text and nameless icons keep their meaning', async () => {
    const view = await open(
      '<p><s>$20</s> $10</p><button><svg class="icon-trash" width="9" height="9"></svg></button>',
    );
    expect(view).toContain('~~$20~~ $10');
    expect(view).toContain('button [hint=icon-trash]');
  });
}
