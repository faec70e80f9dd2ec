import * as z from 'zod';
import { poll } from '../../async/waiting.js';
import { pick } from '../../browser/input/aim.js';
import { TabwrightError } from '../../errors.js';
import { defineAction } from '../action.js';
import { selector } from '../input.js';
import { args, type Support } from '../playwright.js';

/** Playwright's own `setChecked` fails on a box that is redrawn by its click, or that a wrapper stands in for. */
const SET_CHECKED: Support = {
  functions: `async function setChecked(control, checked, options) {
  const state = () =>
    control.evaluateAll(([element]) => {
      const inner = (element?.shadowRoot ?? element)?.querySelector("input, [aria-checked]");
      const box = element?.closest("[aria-checked]") ?? element?.closest("label")?.control ?? inner ?? element;
      if (box?.indeterminate || box?.ariaChecked === "mixed") return "mixed";
      return box && (box.checked ?? box.ariaChecked === "true");
    });
  await control.waitFor(options);
  if ((await state()) === "mixed") await control.click(options);
  if ((await state()) !== checked) await control.click(options);
  await expect.poll(async () => (await state()) ?? checked, options).toBe(checked);
}`,
};

/** No face lists it as a tool: it is a step of batches, scenarios and forms, and how a recording keeps a checkbox. */
export const check = defineAction({
  name: 'browser_check',
  description: 'Put a checkbox, switch or radio button in a state, clicking it only if it is not.',
  input: z.strictObject({ selector, checked: z.boolean().default(true) }),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'observed',
    playwright({ checked }, code) {
      code.needs(SET_CHECKED);
      return `await setChecked(${args(code.one(), `${checked}`, code.options({ force: code.force() }))});`;
    },
  },
  timing: 'open',
  async run(context, { selector, checked }) {
    const { first, waitMs, timeoutMs, signal } = context;
    const turn = await context.turn();
    const { frame, label } = await pick(turn, { selector, first }, waitMs);
    const state = (): Promise<boolean | 'mixed' | undefined> => turn.call(frame, 'checkedState', selector);
    const wanted = checked ? 'checked' : 'unchecked';
    const before = await state();
    if (before === undefined)
      throw new TabwrightError('BAD_INPUT', `${label} is not a checkbox, switch or radio button.`, 'Click it instead.');
    if (before === checked) return { text: `${label} is already ${wanted}` };
    const { world } = frame;
    const click = async (): Promise<string> =>
      (await context.run('browser_click', { selector, timeout: timeoutMs })).text;
    // A box may lead to another page, or ask first. Its state cannot be read then.
    const isUnread = (): boolean => frame.world !== world || turn.tab.dialog !== undefined;
    const hasTaken = async (): Promise<boolean> => isUnread() || (await state()) === checked;
    let text = await click();
    // From mixed, the first click may give either state.
    if (before === 'mixed' && !(await hasTaken())) text = await click();
    if (await poll(hasTaken, Boolean, waitMs, signal)) return { text };
    throw new TabwrightError('VALUE_REJECTED', `${label} was clicked, but is not ${wanted}.`);
  },
  render: ({ text }) => text,
});
