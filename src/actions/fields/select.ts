import * as z from 'zod';
import { aim, pick, retryUntilActionable } from '../../browser/input/aim.js';
import { isInterruption, settle } from '../../browser/settling/settle.js';
import { DocumentGone, type TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import type { TargetRequest } from '../../protocol/page.js';
import { quote } from '../../protocol/text.js';
import { defineAction } from '../action.js';
import { selector } from '../input.js';
import { args, literal, type Support } from '../playwright.js';
import { act } from '../pointing/pointer.js';
import { renderEffect } from '../wording/report.js';
import { DrawnChoice } from './dropdown.js';
import type { FieldReport } from './read-back.js';

/** Options that a page fetches late get this long, since most misses are only a wrong label. */
const OPTION_MS = 2000;

/** Playwright's own `selectOption` takes a value as readily as a label, and knows no drawn dropdown. */
const SELECT: Support = {
  functions: `async function select(page, dropdown, wanted, isWhole, options) {
  const native = dropdown.and(page.locator("select:not([aria-hidden=true])")).or(dropdown.locator("select:not([aria-hidden=true])"));
  await dropdown.waitFor({ ...options, state: "attached" });
  if (!(await native.isVisible())) return selectDrawn(page, dropdown, wanted, isWhole, options);
  const indexes = () =>
    native.evaluate((select, [wanted, isWhole]) => {
      const all = [...select.options];
      const words = (text) => text.replace(/\\s+/g, " ").trim();
      const find = (each) =>
        all.find(({ label }) => words(label) === words(each)) ??
        all.find(({ label }) => words(label).toLowerCase() === words(each).toLowerCase()) ??
        all.find(({ value }) => value === each);
      const kept = select.multiple && !isWhole ? [...select.selectedOptions] : [];
      return [...kept, ...wanted.map(find)].map((option) => option?.index ?? -1);
    }, [wanted, isWhole]);
  await expect.poll(indexes, options).not.toContain(-1);
  await native.selectOption((await indexes()).map((index) => ({ index })), options);
}

async function selectDrawn(page, dropdown, wanted, isWhole, options) {
  const opener = await dropdown.evaluateHandle((part) => {
    const around = [part, part.parentElement, part.parentElement?.parentElement];
    // The words of a tag lie deeper in their dropdown.
    for (let outer = around[2]?.parentElement; outer && around.length < 5 && !outer.matches("body, form, :has(label)"); outer = outer.parentElement) around.push(outer);
    const isWidget = (each) => each?.querySelectorAll("input[role=combobox]").length === 1;
    return part.closest("[aria-expanded]") ?? (part.shadowRoot ? part : around.find(isWidget)) ?? part;
  }, undefined, options);
  const root = await opener.ownerFrame();
  const listed = root.locator("[role=option], [role^=menuitem], [role=treeitem]").filter({ visible: true });
  const filter = root.locator("input:focus:not([readonly], [inputmode=none])");
  const expanded = () => opener.evaluate((each) => (each.closest("[aria-expanded]") ?? (each.shadowRoot ?? each).querySelector("[aria-expanded]"))?.ariaExpanded);
  const isChosen = (option) => option.evaluate((each) => each.closest("[aria-checked=true], .checked, :is([aria-multiselectable=true], [multiple]) [aria-selected=true], [aria-selected=true]:is(:not([role]), [class*=selected])") !== null);
  const open = async () => {
    if ((await expanded()) === "true") return;
    const surface = await opener.evaluateHandle((each) => {
      while (each.getBoundingClientRect().width < 12 || !each.clientHeight || !each.checkVisibility({ opacityProperty: true })) each = each.parentElement;
      return each;
    });
    await surface.asElement().click({ ...options, force: true });
  };
  await open();
  let isOpen = true;
  if (isWhole && (await filter.count()) && !(await filter.inputValue())) for (let count = 0; count < 30; count++) await filter.press("Backspace");
  for (const label of wanted) {
    if (!isOpen || (await expanded()) === "false") await open();
    isOpen = false;
    const words = new RegExp(\`^\\\\s*\${label.replace(/[^\\p{L}\\p{N} ]/gu, (sign) => \`\\\\u{\${sign.codePointAt(0).toString(16)}}\`)}\\\\s*$\`, "iu");
    const named = listed.filter({ has: root.getByText(words) }).or(listed.filter({ hasText: words })).first();
    const valued = listed.and(root.locator(\`[value=\${JSON.stringify(label)}], [data-value=\${JSON.stringify(label)}]\`));
    const plain = root.getByText(words).filter({ visible: true }).last();
    let option;
    let isFiltered = false;
    await expect.poll(async () => {
      const hasRoles = (await listed.count()) > 0;
      for (const each of hasRoles ? [named, valued] : [plain]) if (!option && (await each.count())) option = each;
      if (option) return true;
      if (!isFiltered && (await filter.count())) {
        isFiltered = true;
        await filter.selectText();
        await page.keyboard.type(label);
      } else if (hasRoles && !isFiltered) await listed.last().evaluate((each) => each.scrollIntoView());
      else if (!isFiltered) await opener.evaluate((each) => {
        const id = (each.querySelector("[aria-controls]") ?? each).getAttribute("aria-controls");
        const popup = document.getElementById(id)?.parentElement;
        const pane = [...(popup?.querySelectorAll("*") ?? [])].find((part) => part.clientHeight && part.scrollHeight > part.clientHeight + 12);
        if (pane) pane.scrollTop = pane.scrollTop + pane.clientHeight < pane.scrollHeight - 1 ? pane.scrollTop + pane.clientHeight : 0;
      });
    }, { ...options, intervals: [50], message: \`the option \${label}\` }).toBe(true);
    if (!(await isChosen(option))) await option.click(options);
  }
  if (isWhole && (await expanded()) === "true")
    for (const option of await listed.all())
      if ((await isChosen(option)) && !wanted.includes((await option.innerText()).trim())) await option.click(options);
  const closed = () => expect.poll(expanded, { timeout: 500 }).not.toBe("true");
  await closed().catch(async () => {
    await page.keyboard.press("Escape");
    await closed().catch(() => opener.click({ ...options, force: true }));
  });
}`,
};

function listed(labels: string[]): string {
  return labels.map((label) => quote(label)).join(', ') || 'nothing';
}

interface Choice extends TargetRequest {
  wanted: string[];
  isWhole: boolean;
  waitMs: number;
}

async function chooseNative(turn: TabCall, { selector, first, wanted, isWhole, waitMs }: Choice): Promise<FieldReport> {
  const { frame, label } = await aim(turn, { selector, first, purpose: 'select' }, waitMs);
  const { world } = frame;
  let labels = wanted;
  const choose = async (): Promise<void> => {
    turn.acted = true;
    labels = await retryUntilActionable(turn, selector, Math.min(waitMs, OPTION_MS), () =>
      turn.call(frame, 'choose', wanted, isWhole),
    );
  };
  const check = async (): Promise<void> => {
    const now = frame.world === world ? await turn.call(frame, 'chosen') : undefined;
    if (!now || (labels.every((each) => now.includes(each)) && (!isWhole || now.length === labels.length))) return;
    throw new TabwrightError(
      'VALUE_REJECTED',
      `${label} went back to ${quote(now.join(', '))}.`,
      'Take a snapshot to see why.',
    );
  };
  const outcome = await act(turn, choose, { check });
  return { ...outcome, summary: `Selected ${listed(labels)} in ${label}`, isExact: true };
}

async function choose(turn: TabCall, choice: Choice): Promise<FieldReport> {
  const { selector, first, wanted, isWhole, waitMs } = choice;
  const { frame, label } = await pick(turn, { selector, first, isField: true }, waitMs);
  const dropdown = await turn.call(frame, 'drawnDropdown');
  if (!dropdown) return chooseNative(turn, choice);
  const { world } = frame;
  const drawn = new DrawnChoice(turn, frame, dropdown, label, waitMs);
  try {
    await drawn.choose(wanted, isWhole);
  } catch (error) {
    // An option may lead to another page, or ask first.
    const isOver = isInterruption(error) || error instanceof DocumentGone || frame.world !== world;
    if (!isOver || drawn.labels.length < wanted.length) throw error;
  }
  let isExact = false;
  const check = async (): Promise<void> => {
    isExact = frame.world === world ? await drawn.readBack(isWhole) : drawn.wasMarked;
  };
  const outcome = await settle(turn, { check });
  const summary = isExact
    ? `Selected ${listed(drawn.labels)} in ${label}`
    : `Clicked ${listed(drawn.labels)} in ${label}; the choice could not be read back`;
  return { ...outcome, summary, isExact };
}

export const selectOption = defineAction({
  name: 'browser_select_option',
  aliases: ['select'],
  description: 'Choose an option by label or value in any dropdown.',
  manual: {
    about: 'A dropdown that the page draws is opened, filtered or scrolled, and closed again. The choice is read back.',
    selector: 'The dropdown',
    value: "The option's label, or else its value. In a multiple dropdown it is added to the choice",
    values: 'The whole choice of a multiple dropdown, in place of `value`',
  },
  input: z
    .strictObject({ selector, value: z.string().optional(), values: z.array(z.string()).max(200).optional() })
    .refine(({ value, values }) => (value === undefined) !== (values === undefined), 'Give value or values'),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright({ value, values }, code) {
      code.needs(SELECT);
      return `await select(${args('page', code.one(), literal(values ?? [value]), `${Boolean(values)}`, code.options())});`;
    },
  },
  timing: 'waits',
  async run(context, { selector, value = '', values }): Promise<FieldReport> {
    const { first, waitMs } = context;
    const choice = { selector, first, wanted: values ?? [value], isWhole: values !== undefined, waitMs };
    return choose(await context.turn(), choice);
  },
  render: renderEffect,
});
