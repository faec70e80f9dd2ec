import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Served, startServe } from '../support/serve.js';
import { useSite } from '../support/site.js';
import { useViewer } from './support.js';

const site = useSite();
const view = useViewer();
let server: Served;

beforeAll(async () => {
  server = await startServe();
});
afterAll(() => server?.stop());

test('a person picks from a dropdown by mouse, and dismisses a dialog with Escape', async () => {
  const url = site.page(`<select style="position:fixed;inset:0;width:100%;height:100%"
    onchange="document.title = [value, event.isTrusted, confirm('Sure?')].join()">
    <option disabled>Size<option>S<option hidden>M<optgroup disabled><option>L</optgroup>
    <optgroup label="Big"><option>&lt;b>XL<option selected>XXL</optgroup></select>`);
  await server.act('form', 'browser_navigate', { url });
  const { page, errors } = await view(`${server.url}/#/sessions/form`);
  await page.getByRole('button', { name: 'Take control' }).click();
  await page.getByRole('textbox', { name: /^The page/ }).click();
  const list = page.getByRole('group', { name: 'Options' });
  expect(await list.innerText()).toBe('S\nBig\n<b>XL\nXXL');
  await list.getByRole('button', { name: '<b>XL' }).click();
  await page.getByRole('alertdialog').locator(':focus').press('Escape');
  await page.getByRole('button', { name: '<b>XL,true,false' }).waitFor();
  expect(await list.count()).toBe(0);
  expect(errors).toEqual([]);
});
