import { expect, test } from 'vitest';
import { type Agent, refOf, refsOf } from '../support/mcp.js';
import { BRIEFLY, useStage } from '../support/stage.js';

export function changeTests(getAgent: () => Agent): void {
  const { open, click, type, fail, evaluate, done } = useStage(getAgent);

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
    expect(await click('Send')).toMatch(/textbox "Town" \[required\] \[invalid="/);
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

  test('struck text and nameless icons keep their meaning', async () => {
    const view = await open(
      '<p><s>$20</s> $10</p><button><svg class="icon-trash" width="9" height="9"></svg></button>',
    );
    expect(view).toContain('~~$20~~ $10');
    expect(view).toContain('button [hint=icon-trash]');
  });
}
