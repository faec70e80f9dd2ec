/** What component libraries build, each reduced to a small page. */
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { captured, refOf, useAgent } from '../support/mcp.js';
import { BRIEFLY, useStage } from '../support/stage.js';

const { open, call, fail, click, type, done } = useStage(useAgent());

const linesOf = (view: string): string[] =>
  view
    .replace(/ \[ref=e\d+\]/g, ' [ref]')
    .split('\n')
    .slice(2);

describe('grids', () => {
  test('a row that listens on every cell is one line, and a snapshot of it gives the cells', async () => {
    const view = await open(`<style>[role=row] { display: flex; gap: 9px }</style><div role="grid" aria-rowcount="90">
      <div role="row"><div role="columnheader"></div><div role="columnheader" aria-sort="descending">Boat</div>
        <div role="columnheader" aria-sort="none">Berth</div></div>
      <div role="row" onclick=""><div role="none"></div>
        <div role="gridcell" onclick=""><input type="checkbox" aria-label="Select"></div>
        <div role="gridcell" onclick="">Petrel</div><div role="gridcell" onclick="did('berth')">B4</div></div></div>`);
    expect(linesOf(view)).toEqual([
      '- grid [rowcount=90]',
      '  - row',
      '    - columnheader "Boat" [sort=descending] [ref]',
      '    - columnheader "Berth" [ref]',
      '  - row [ref]: | Petrel | B4',
      '    - checkbox "Select" [ref]',
    ]);
    const cells = await call('browser_snapshot', { selector: captured(view, /row \[ref=(e\d+)/) });
    await click(refOf(cells, 'gridcell', 'B4'));
    expect(await done()).toEqual(['berth']);
  });

  test("a calendar's days keep their role and state", async () => {
    const view = await open(`<div role="row" style="cursor: default">
      <button role="gridcell" aria-selected="true" onclick="">14</button>
      <button role="gridcell" style="cursor: pointer" disabled>15</button></div>`);
    expect(linesOf(view)).toEqual([
      '- row',
      '  - gridcell "14" [selected] [ref]',
      '  - gridcell "15" [disabled] [ref]',
    ]);
  });
});

describe('fields that are drawn by other elements', () => {
  test('an unseen combobox or switch is listed and clicked through its wrapper', async () => {
    const view = await open(`<label for="tide">Tide</label>
      <div onclick="did('open')" id="select" style="cursor: pointer; position: relative">
        <div style="opacity: 0; position: absolute; z-index: -1"><input id="tide" role="combobox" readonly></div>
        <div>Ebb</div></div>
      <div id="switch" style="width: 40px"><input type="checkbox" role="switch" aria-label="Lights"
        style="position: absolute; width: 0; height: 0; opacity: 0"><div style="height: 20px; cursor: pointer"></div></div>
      <script>
        document.getElementById('select').addEventListener('click', () => {});
        document.getElementById('switch').onclick = ({ currentTarget }) => { currentTarget.firstChild.checked = true; };
      </script>`);
    expect(linesOf(view)).toEqual(['- combobox "Tide" [readonly] [ref]: Ebb', '- switch "Lights" [ref]']);
    await click(refOf(view, 'combobox', 'Tide'));
    expect(await done()).toEqual(['open']);
    expect(await click(refOf(view, 'switch', 'Lights'))).toContain('- switch "Lights" [checked]');
  });

  test('labels, outlines, value carriers and wrappers add no lines', async () => {
    const view = await open(`<label id="tide" onclick="">Tide</label>
      <div role="combobox" aria-labelledby="tide">Ebb</div>
      <input aria-hidden="true" tabindex="-1" style="opacity: 0" value="ebb">
      <fieldset aria-hidden="true"><legend>Tide</legend></fieldset>
      <span aria-label="Sort"><button>Sort by tide</button></span>
      <label aria-label="Select row"><input type="checkbox"></label>
      <div onclick=""><p role="alert">Saved</p></div>
      <i class="icon-clear" style="display: block; height: 9px; cursor: pointer"></i>`);
    expect(linesOf(view)).toEqual([
      '- combobox "Tide" [ref]: Ebb',
      '- button "Sort by tide" [ref]',
      '- checkbox "Select row" [ref]',
      '- alert [ref]: Saved',
      '- clickable [hint=icon-clear] [ref]',
    ]);
  });

  test('typing in one part of a date leaves the others', async () => {
    await open(`<p onkeydown="if (event.ctrlKey || event.metaKey) this.lastChild.textContent = 'YYYY'"><span
      role="spinbutton" aria-label="Month" contenteditable>03</span>/<span>2030</span></p>`);
    expect(await type('Month', '04')).toBe('Typed "04" into spinbutton "Month"');
  });
});

test('a backdrop is not listed, and what it covers names its menu', async () => {
  const view = await open(`<button>Sail</button><div style="position: fixed; inset: 0">
    <div onclick="" style="position: fixed; inset: 0"></div>
    <div role="menu" aria-label="Crew" style="position: fixed; top: 90px"><p role="menuitem">Hire</p></div></div>`);
  expect(view).not.toContain('clickable');
  expect(await fail('browser_click', { selector: 'Sail', ...BRIEFLY })).toContain('covered by menu "Crew"');
});

test('a shut branch of a tree says so, and a list that goes is not counted as text', async () => {
  const view = await open(`<div role="tree"><p role="treeitem" aria-expanded="false">Logs</p></div>
    <ul role="menu"><li role="menuitem" onclick="this.parentNode.remove()">Shut</li></ul>`);
  expect(view).toContain('- treeitem "Logs" [expanded=false]');
  expect(await click('Shut')).toMatch(/\nGone: e\d+$/);
});

test('a header is recorded by its words, not by the buttons that hovering shows in it', async () => {
  await call('session_start', { name: 'sort' });
  const view = await open(`<style>button { visibility: hidden } :hover > button { visibility: visible }</style>
    <div role="row"><div role="columnheader" aria-sort="none">Tonnes <button aria-label="Menu"></button></div></div>`);
  await click(refOf(view, 'columnheader', 'Tonnes'));
  await click(refOf(view, 'columnheader', 'Tonnes'));
  const ended = await call('session_end', { export: 'scenario' });
  const scenario = readFileSync(captured(ended, /Exported: (.*)/), 'utf8');
  expect(scenario).toContain('text=');
  expect(scenario).not.toContain('Menu');
});

test('an animation that ends between two frames is still heard of', async () => {
  await open(`<p>Open</p><button onclick="const note = this.previousSibling; const fade = note.animate({ opacity: 0 }, 1);
      fade.startTime = document.timeline.currentTime - 9; fade.onfinish = () => { note.textContent = 'Shut'; }"
      >Close</button>`);
  expect(await click('Close')).toContain('- text: Shut');
});

test('what a key starts in a busy page is waited for', async () => {
  await open(`<p>Shut</p><script>onkeydown = () => setTimeout(() => { document.querySelector('p').textContent = 'Open'; }, 150);
    onmessage = () => { for (const end = Date.now() + 300; Date.now() < end; ); };</script>`);
  await call('browser_evaluate', { script: 'void setTimeout(() => postMessage(0))' });
  expect(await call('browser_press_key', { key: 'a' })).toContain('- text: Open');
});

test('an alert that only went is not said to have come', async () => {
  await open(`<p role="alert">Give a name</p><button onclick="const alert = this.previousSibling;
    alert.className = 'leaving'; setTimeout(() => alert.remove(), 50)">Mend</button>`);
  expect(await click('Mend')).toBe('Clicked button "Mend"\nGone: 1 text line');
});

describe('shadow roots', () => {
  test('an animation inside a new one is waited for', async () => {
    await open(`<button onclick="const host = document.createElement('div'); host.append('Moored'); this.after(host);
      const root = host.attachShadow({ mode: 'open' }); root.innerHTML = '<p style=opacity:0><slot></slot></p>';
      root.firstChild.animate({ opacity: [0, 0] }, 200).onfinish = () => { root.firstChild.style.opacity = 1; }"
      >Moor</button>`);
    expect(await click('Moor')).toContain('- text: Moored');
  });

  test("a check of an element's text sees what is drawn in them, and nothing else", async () => {
    await open(`<main><div>six<i slot="none">UNSEEN</i><template shadowrootmode="open"><style>b { color: red }</style>
      <p>Low tide at <slot></slot></p><p hidden>UNSEEN</p></template></div></main>`);
    const check = { type: 'textEquals', selector: 'main', expected: 'Low tide at six' };
    expect(await call('test_assert', check)).toContain('[PASS]');
  });

  test('a field that reports itself invalid says why', async () => {
    await open(`<div><template shadowrootmode="open"><input required aria-label="Owner"></template></div><button
      onclick="this.previousSibling.shadowRoot.firstChild.reportValidity()">Save</button>`);
    expect(await click('Save')).toMatch(/- textbox "Owner" \[required\] \[invalid=".+"\]/);
  });
});
