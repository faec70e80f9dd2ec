/** Grids and calendars that a page draws from plain elements. */
import { expect, test } from 'vitest';
import { useAgent } from '../support/mcp.js';
import { useStage } from '../support/stage.js';

const { open, call } = useStage(useAgent());

const placed = (role: string, move: string, inside: string) =>
  `<div role="${role}" style="position:absolute;height:20px;width:${role === 'row' ? 300 : 90}px;transform:${move}">${inside}</div>`;

test('rows and cells that are moved into place are told in the order of the screen', async () => {
  const row = (y: number, make: string, price: number) =>
    placed('row', `translateY(${y}px)`, placed('cell', 'translateX(100px)', `${price}`) + placed('cell', 'none', make));
  const rows = row(40, 'Tesla', 64) + row(0, 'Toyota', 29) + row(20, 'Ford', 33);
  const view = await open(`<div role="table" style="position:relative;height:60px">${rows}</div>`);
  expect(view).toMatch(/Toyota \| 29\n.*Ford \| 33\n.*Tesla \| 64/);
  expect(await call('browser_read')).toMatch(/Toyota\s+29\s+Ford\s+33\s+Tesla\s+64/);
});

test('a cell that only draws its value tells it, and a handle between cells is no column', async () => {
  const tick = '<svg width="14" height="14"><circle cx="7" cy="7" r="6"/></svg>';
  const handle = '<span onmousedown="did(1)" style="width:6px;cursor:ew-resize"></span>';
  const view = await open(`<div role="grid"><div role="row" style="display:flex"><div role="gridcell">Oli</div>${handle}
    <div role="gridcell" aria-checked="false">${tick}</div>${handle}<div role="gridcell" aria-label="2 stars">${tick}</div></div></div>`);
  expect(view).toContain('Oli | [checked=false] | 2 stars');
  expect(await call('browser_read')).toMatch(/Oli\s+\[checked=false\]\s+2 stars/);
});

test.each([[[]], [['Oli', 'Chris']], [['Mary']]])('in a striped list, only %j are highlighted', async (chosen) => {
  const row = (name: string, at: number) =>
    `<tr class="row-${at % 2 ? 'even' : 'odd'} ${(chosen as string[]).includes(name) ? 'selected' : ''}"><td>${name}<td>1`;
  const view = await open(`<style>.row-even { background: #eee } .selected { background: #9bf }</style>
    <table>${['Oli', 'Mary', 'Chris'].map(row).join('')}</table>`);
  expect([...view.matchAll(/\[highlighted\].*: (\w+)/g)].map(([, name]) => name)).toEqual(chosen);
});

test('a day that only its class and style turn off is told as disabled, and does not pass as enabled', async () => {
  const view = await open(`<style>.selected { background: blue } .day-disabled { cursor: not-allowed }</style>
    <div><span aria-label="May 1" class="day selected">1</span> <span aria-label="May 2" class="day">2</span>
    <span aria-label="May 3" class="day day-disabled">3</span></div>`);
  expect(view).toMatch(/"May 1" \[highlighted\].*\n.*"May 2"(:| \[ref).*\n.*"May 3" \[disabled\]/);
  const isEnabled = (selector: string) => call('test_assert', { type: 'isEnabled', selector, timeout: 0 });
  expect(await isEnabled('May 2')).toContain('[PASS]');
  expect(await isEnabled('May 3')).toMatch(/\[FAIL\].*styled as disabled/s);
});
