import { expect, test } from 'vitest';
import { type Agent, refOf } from '../support/mcp.js';
import { BRIEFLY, repeat, useStage } from '../support/stage.js';

export function typeTests(getAgent: () => Agent): void {
  const { site, open, call, fail, click, type, evaluate, done } = useStage(getAgent);
  const failedType = (value: string) => fail('browser_type', { selector: '#f', value, ...BRIEFLY });

  test.each(['Kittiwake', ''])('a field whose value the page owns takes %j', async (value) => {
    await open(`<input id="f"><script>let state = 'Puffin';
      f.oninput = (event) => { if (event.isTrusted) state = f.value; };
      const draw = () => { if (f.value !== state) f.value = state; requestAnimationFrame(draw); }; draw();</script>`);
    await type('#f', value);
    expect(await evaluate('state')).toBe(value);
  });

  test('a mask built from key presses gets every key', async () => {
    await open(`<input id="f"><script>let digits = '';
      f.onkeydown = (event) => { if (!/^\\d$/.test(event.key)) return;
        event.preventDefault(); digits += event.key; f.value = digits.match(/..?/g).join(':'); };</script>`);
    await type('#f', '064530');
    expect(await evaluate('f.value')).toBe('06:45:30');
  });

  test('a field that reformats its text is not an error, and the reply shows the result', async () => {
    await open('<input id="f" aria-label="Call sign" oninput="f.value = f.value.toUpperCase()">');
    expect(await type('#f', 'mgy4')).toContain('MGY4');
  });

  test.each(['input', 'keyup'])('code boxes that move focus on %s get one digit each', async (event) => {
    await open(`<form id="code">${repeat(5, (n) => `<input id="d${n}" maxlength="1">`)}</form>
      <script>code.on${event} = ({ target }) => { if (target.value) target.nextSibling?.focus(); }</script>`);
    await type('#d0', '70413');
    expect(await evaluate('[...code.elements].map((box) => box.value)')).toEqual([...'70413']);
  });

  test.each([
    ['date', '2029-11-04'],
    ['time', '17:25'],
    ['datetime-local', '2029-11-04T17:25'],
    ['month', '2029-11'],
    ['range', '35'],
    ['color', '#0a7f5c'],
    ['number', '-2.5'],
  ])('a %s input takes %s and tells the page', async (kind, value) => {
    await open(`<input id="f" type="${kind}" step="any" oninput="did(f.value)">`);
    await type('#f', value);
    expect(await evaluate('[f.value, done.at(-1)]')).toEqual([value, value]);
  });

  test('an editor with its own model takes a replacement in any script', async () => {
    const text = 'مرحبا 안녕 Γειά नमस्ते 👨‍👩‍👧 end';
    await open(`<div id="f" contenteditable role="textbox" style="white-space:pre-wrap">Old <b>draft</b></div>
      <script>let model = f.textContent;
        f.onbeforeinput = (event) => { event.preventDefault();
          model = (getSelection().isCollapsed ? model : '') + (event.data ?? '');
          f.textContent = model; getSelection().collapse(f, f.childNodes.length); };</script>`);
    await type('#f', text);
    expect(await evaluate('model')).toBe(text);
  });

  test('line breaks and tabs stay in a text area', async () => {
    await open('<textarea id="f"></textarea><input>');
    await type('#f', 'wind\tNW\nsea\tcalm');
    expect(await evaluate('f.value')).toBe('wind\tNW\nsea\tcalm');
  });

  test('a line break does not submit a one-line field', async () => {
    await open('<form onsubmit="did(1); return false"><input id="f"></form>');
    await getAgent().raw('browser_type', { selector: '#f', value: 'one\ntwo', ...BRIEFLY });
    expect(await done()).toEqual([]);
  });

  test.each([
    ['cuts it short', '<input id="f" maxlength="3">'],
    ['swallows it', '<input id="f" onbeforeinput="return false">'],
    ['puts its old value back', `<input id="f" value="x" oninput="setTimeout(() => { f.value = 'x'; }, 30)">`],
    ['wants a date', '<input id="f" type="date">'],
  ])('typing is an error when the field %s', async (_, html) => {
    await open(html);
    expect(await failedType('starboard')).toContain('[VALUE_REJECTED]');
  });

  test.each(['readonly', 'disabled'])('a %s field is left alone', async (attribute) => {
    await open(`<input id="f" value="port" ${attribute}>`);
    expect(await failedType('starboard')).toContain('[NOT_INTERACTABLE]');
    expect(await evaluate('f.value')).toBe('port');
  });

  test('a rejected password is not quoted in the error', async () => {
    await open('<input id="f" type="password" maxlength="8">');
    expect(await failedType('albatross-5512')).not.toContain('albatros');
  });

  test('suggestions that follow a debounce and a request are in the reply', async () => {
    await open(`<input id="f" role="combobox" aria-label="Port"><ul id="list" role="listbox"></ul>
      <script>let timer; list.onclick = (event) => did(event.target.textContent);
        f.onkeyup = () => { clearTimeout(timer); timer = setTimeout(async () => {
          list.innerHTML = await (await fetch('${site.slow('<li role="option">Bergen', 100)}')).text(); }, 300); };
      </script>`);
    await click(refOf(await type('#f', 'ber'), 'option', 'Bergen'));
    expect(await done()).toEqual(['Bergen']);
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
      const reply = await fail('browser_type', { selector: 'Port', text: 'Oban' });
      expect(reply).toMatch(/did not take the text.*another field has the text/s);
    },
  );

  test('a field that is drawn anew as it is typed in is read back from its copy', async () => {
    const page = (caret) => `<input id="port" aria-label="Port"><script>port.oninput = () => {
      port.replaceWith(port.cloneNode()); port.focus(); port.setSelectionRange(${caret}, ${caret}); }</script>`;
    await open(page(0));
    expect(await fail('browser_type', { selector: 'Port', text: 'Oban' })).toContain('it holds "banO"');
    await open(page(1));
    expect(await type('Port', 'Oban')).toContain('Typed "Oban"');
  });

  test('an append that the page turns into a replacement says what is left', async () => {
    await open(`<input aria-label="Port" value="Leith" onkeydown="if (this.value === 'Leith') this.select()">`);
    expect(await type('Port', 'Oban', { append: true })).toContain('it now holds "Oban"');
  });

  test('a dialog that the text opens is given as the reason why it was not read back', async () => {
    await open(`<input aria-label="Port" oninput="alert('Closed')">`);
    expect(await type('Port', 'O')).toContain('a dialog opened before it could be read back');
    await call('browser_dialog', { accept: true });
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
}
