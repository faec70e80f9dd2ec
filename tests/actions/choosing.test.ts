import { describe, expect, test } from 'vitest';
import { putFile } from '../support/folders.js';
import { useAgent } from '../support/mcp.js';
import { BRIEFLY, repeat, useStage } from '../support/stage.js';

const getAgent = useAgent();
const { site, open, call, fail, evaluate, done } = useStage(getAgent);
const select = (input: object) => call('browser_select_option', { selector: '#f', ...input });
const failedSelect = (input: object) => fail('browser_select_option', { selector: '#f', ...input, ...BRIEFLY });

describe('a select', () => {
  test('a label outranks a value, which still counts', async () => {
    await open('<select id="f"><option value="1">2<option value="2">3<option value="x">4</select>');
    await select({ value: 'x' });
    expect(await select({ value: '2' })).toContain('Selected "2"');
    expect(await evaluate('f.value')).toBe('1');
  });

  test('value adds to a multiple choice, and values is the whole of it', async () => {
    await open('<select id="f" multiple><option selected>a<option>b<option>c</select>');
    const chosen = () => evaluate('[...f.selectedOptions].map(({ label }) => label).join()');
    await select({ value: 'b' });
    expect(await chosen()).toBe('a,b');
    await select({ values: ['c', 'b'] });
    expect(await failedSelect({ values: ['a', 'z'] })).toContain('no option "z"');
    expect(await chosen()).toBe('b,c');
    expect(await select({ values: [] })).toContain('Selected nothing');
  });

  test('a single one refuses two values', async () => {
    await open('<select id="f"><option>a<option>b</select>');
    expect(await failedSelect({ values: ['a', 'b'] })).toContain('[BAD_INPUT]');
  });
});

describe('a drawn dropdown', () => {
  const plain = (onPick: string) => `<p>Oslo</p><div id="f" onclick="list.hidden = false">Bergen</div>
    <ul id="list" hidden onclick="list.hidden = true; ${onPick}"><li>Bergen<li data-value="osl">Oslo<li aria-disabled="true">Vigo</ul>
    <script>onkeydown = () => { list.hidden = true; did('key'); }</script>`;

  test.each(['oslo', 'osl'])('with no roles takes %s', async (value) => {
    await open(plain('f.textContent = event.target.textContent'));
    expect(await select({ value })).toMatch(/^Selected "Oslo" in [^;]*$/m);
    expect(await evaluate('[f.textContent, done]')).toEqual(['Oslo', []]);
  });

  test('that keeps its old choice is an error', async () => {
    await open(plain(''));
    expect(await failedSelect({ value: 'Oslo' })).toMatch(/shows "Bergen".*VALUE_REJECTED/);
  });

  test('that shows no choice is not said to have been read back', async () => {
    await open(plain("f.textContent = 'Port'"));
    expect(await select({ value: 'Oslo' })).toContain('could not be read back');
  });

  test.each([
    ['Riga', 'The options are: Bergen|Oslo|Vigo'],
    ['Vigo', 'is disabled'],
  ])('without a usable %s says so, and is closed again', async (value, reason) => {
    await open(plain(''));
    expect(await failedSelect({ value })).toContain(reason);
    expect(await evaluate('list.hidden')).toBe(true);
  });

  test('in a frame is scrolled to an option that is not drawn yet', async () => {
    const inner = `<select id="f" hidden></select><button role="combobox" id="b" onclick="list.hidden = false; draw()">None</button>
      <div id="list" role="listbox" hidden style="height:100px; overflow:auto" onscroll="draw()"
        onclick="b.textContent = event.target.textContent; list.hidden = true"><div id="rows" style="height:1000px; box-sizing:border-box"></div></div>
      <script>function draw() { const first = Math.floor(list.scrollTop / 20); rows.style.paddingTop = first * 20 + 'px';
        if (rows.first !== first) rows.innerHTML = [0, 1, 2, 3, 4].map((n) => '<div role="option" style="height:20px">Row ' + (first + n) + '</div>').join('');
        rows.first = first; }</script>`;
    await open(`<iframe src="${site.page(inner)}"></iframe>`);
    expect(await select({ value: 'Row 41' })).toMatch(/^Selected "Row 41" in [^;]*$/m);
  });

  test("a form's button is not clicked to see if it is one", async () => {
    await open('<form onsubmit="did(1); return false"><button id="f">Pay</button></form>');
    expect(await failedSelect({ value: 'a' })).toContain('is not a dropdown');
    expect(await done()).toEqual([]);
  });
});

describe('a form', () => {
  const fill = (fields: Record<string, unknown>) =>
    call('test_fill_form', {
      fields: Object.entries(fields).map(([selector, value]) => ({
        selector,
        [Array.isArray(value) ? 'values' : 'value']: value,
      })),
      ...BRIEFLY,
    });
  const posted = () =>
    evaluate('[...new FormData(document.forms[0])].map(([name, value]) => name + "=" + (value.name ?? value)).join()');

  test('is filled by its labels, whatever their kinds', async () => {
    putFile(getAgent().cwd, 'cv.txt', 'text');
    const boxes = (type: string, name: string) =>
      repeat(
        3,
        (n) => `<label><input type="${type}" name="${name}" value="${n}" ${n ? '' : 'checked'}>${name} ${n}</label>`,
      );
    await open(`<form><label>Name <input name="name"></label><label>Day <input name="day" type="date"></label>
      <label>Port <select name="port"><option>Riga<option>Vigo</select></label>
      <label><input type="checkbox" name="news" onchange="more.hidden = false">News</label><p id="more" hidden>Weekly</p>
      <fieldset><legend>Size</legend>${boxes('radio', 'size')}</fieldset>
      <fieldset><legend>Extras</legend>${boxes('checkbox', 'extra')}</fieldset>
      <div role="switch" aria-checked="false" onclick="this.ariaChecked = true">Alerts</div>
      <label>CV <input type="file" name="cv"></label></form>`);
    const fields = {
      Name: 'Ada',
      Day: '2030-01-02',
      Port: 'Vigo',
      News: true,
      Size: 'size 2',
      Extras: ['extra 1', 'extra 2'],
    };
    const reply = await fill({ ...fields, Alerts: 'on', CV: 'cv.txt' });
    expect(reply).toMatch(/^Filled 8\/8 fields\.\n.*Weekly.*switch "Alerts" \[checked\]/s);
    expect(await posted()).toBe('name=Ada,day=2030-01-02,port=Vigo,news=on,size=2,extra=1,extra=2,cv=cv.txt');
  });

  test.each([
    ['yes', true],
    ['Checked', true],
    ['1', true],
    ['News', true],
    ['off', false],
    ['', false],
  ])('a checkbox given by its label takes "%s"', async (word, checked) => {
    await open(`<label id="l"><input type="checkbox" id="f" ${checked ? '' : 'checked'}> News</label>`);
    expect(await fill({ '#l': word })).toContain('Filled 1/1');
    expect(await evaluate('f.checked')).toBe(checked);
  });

  test('a word that is neither yes nor no leaves a checkbox alone', async () => {
    await open('<input type="checkbox" id="f" checked>');
    expect(await fill({ '#f': 'perhaps' })).toMatch(/^Filled 0\/1.*does not say whether/s);
    expect(await evaluate('f.checked')).toBe(true);
  });

  test('invalid fields are named with their messages', async () => {
    await open(`<form><input type="email" aria-label="Mail"><input required aria-label="Town">
      <input aria-label="Code" aria-errormessage="why" oninput="this.ariaInvalid = true"><p id="why">Too short</p></form>`);
    const reply = await fill({ Mail: 'ada', Code: 'x' });
    expect(reply).toMatch(
      /Invalid: textbox "Mail" \[ref=e\d+\]: ".*@.*\nInvalid: textbox "Town".*\nInvalid: textbox "Code".*Too short/,
    );
  });

  test('a field that a later one resets is not counted as filled', async () => {
    await open(
      `<input id="town"><input type="checkbox" id="box"><select id="land" onchange="town.value = ''; box.checked = false"><option>a<option>b</select>`,
    );
    expect(await fill({ '#town': 'Oslo', '#box': 'true', '#land': 'b' })).toMatch(
      /^Filled 1\/3.*"#town".*then became ""/s,
    );
  });

  test('text that a field does not suggest is typed, and said to be no option', async () => {
    await open('<input role="combobox" aria-expanded="false" id="f">');
    expect(await fill({ '#f': 'Oslo' })).toMatch(/^Filled 1\/1.*only typed/s);
  });
});
