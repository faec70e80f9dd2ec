/** Widgets that component libraries build from several parts, none of which tells the whole. */
import { expect, test } from 'vitest';
import { refOf, useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

const { open, call, evaluate } = useStage(useAgent());

test('a view tells words that lie beside, between or around the parts', async () => {
  const view = await open(`<style>i { display: inline-block } tr::before { content: "Overdue" }</style>
    <p><i>2</i><i>5</i> unread<p><i style="padding:9px">7</i><i style="padding:9px">8</i></p>
    <div role="combobox"><label for="p">Port</label><div><span>Oslo</span><input id="p" role="combobox"></div></div>
    <div onmousedown="did(1)"><input role="combobox" aria-label="City" style="opacity:0"><span>Riga</span></div>
    <table><tr><td>Rent<td>40</table>
    <div role="row"><div><div role="cell">Item</div></div><div><div role="cell">Price</div><div role="cell">Paid</div></div></div>`);
  for (const words of ['25 unread', '7 8', ']: Oslo', 'Overdue | Rent | 40', 'Item | Price | Paid'])
    expect(view).toContain(words);
  expect(view.match(/combobox "City"/g)).toHaveLength(1);
});

test('a list with no roles and its own scrollbar is scrolled, and a chosen option is left alone', async () => {
  await open(`<div><span id="shown"></span><input id="f" role="combobox" readonly aria-controls="copy" onclick="popup.hidden = false"></div>
    <div id="popup" hidden><div id="copy" role="listbox" style="width:0;height:0"></div>
      <div id="pane" style="height:100px;overflow:hidden"><div id="rows" style="height:600px;position:relative"></div></div></div>
    <script>
      pane.onscroll = () => {
        const row = (n) => '<div aria-selected="' + (shown.textContent === 'Dock ' + n) + '" style="position:absolute;top:' + n * 20 + 'px"><b>Dock ' + n + '</b></div>';
        rows.innerHTML = [0, 1, 2, 3, 4].map((n) => row(n + Math.floor(pane.scrollTop / 20))).join('');
      };
      pane.onscroll();
      rows.onclick = ({ target }) => { did(shown.textContent = target.textContent); pane.onscroll(); };
      onkeydown = () => { popup.hidden = true; };
    </script>`);
  const choose = () => call('browser_select_option', { selector: '#f', value: 'Dock 12' });
  expect(await choose()).toContain('Selected "Dock 12"');
  await choose();
  expect(await evaluate('done')).toEqual(['Dock 12']);
});

test('a form finds a group by its label, and tells a clamped number from a formatted one', async () => {
  await open(`<label>Seats <input onblur="value = 10"></label><label>Price <input onblur="value = '1,200.00'"></label>
    <p><label for="plan">Plan</label></p><div id="plan"><label><input type="radio" id="pro">Pro</label></div>`);
  const fields = Object.entries({ Seats: '50', Price: '1200', Plan: 'Pro' }).map(([selector, value]) => ({
    selector,
    value,
  }));
  const reply = await call('test_fill_form', { fields }).catch(String);
  expect(reply).toContain('Filled 2/3');
  expect(reply).toContain('became "10"');
  expect(await evaluate('pro.checked')).toBe(true);
});

test("a notebook's cell keeps its refs when it runs", async () => {
  const view = await open(`<ul><li><span id="count">[ ]:</span><textarea aria-label="Code"></textarea><p id="out"></p>
    <button onclick="count.textContent = '[1]:'; out.textContent = 42">Run</button></ul>`);
  await call('browser_click', { selector: refOf(view, 'button', 'Run') });
  expect(await call('browser_type', { selector: refOf(view, 'textbox', 'Code'), value: 'x' })).toContain('Typed');
});

test("ControlOrMeta in a click follows the browser's system", async () => {
  await open('<button onclick="did(event.ctrlKey + \' \' + event.metaKey)">Pick</button>');
  await call('browser_click', { selector: 'button', modifiers: ['ControlOrMeta'] });
  expect(await evaluate('done')).toEqual([process.platform === 'darwin' ? 'false true' : 'true false']);
});

test('a choice that shows twice while its dropdown has the focus is still filled once the focus has left', async () => {
  await open(`<div><span id="chip"></span><input role="combobox" aria-label="Friend" aria-controls="menu" id="f"
      oninput="menu.hidden = false" onblur="if (chip.textContent) value = ''"></div>
    <div id="menu" role="listbox" hidden><div role="option" onmousedown="return false"
      onclick="chip.textContent = f.value = 'Ann'; menu.hidden = true">Ann</div></div><input aria-label="Note">`);
  const fields = [
    { selector: 'Friend', value: 'Ann' },
    { selector: 'Note', value: 'Hi' },
  ];
  expect(await call('test_fill_form', { fields })).toContain('Filled 2/2 fields.');
  expect(await evaluate('[chip.textContent, f.value]')).toEqual(['Ann', '']);
});
