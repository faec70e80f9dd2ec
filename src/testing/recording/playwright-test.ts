/** Writes a script as a test for `@playwright/test`. Each action has its own form; this puts them together. */

import { literal, type PlaywrightCode, type Support, textCode } from '../../actions/playwright.js';
import { selectorsIn } from '../../actions/selector-fields.js';
import type { Reading } from '../../protocol/locator.js';
import { atPlace } from '../scenario.js';
import { guessReading } from './guess-reading.js';
import { countCode, countWordsCode, locatorCode, selectorCode } from './playwright-locators.js';
import type { Script, ScriptStep } from './script.js';

const OUR_WAIT_MS = 10_000;
/** A step that took this long is near the five seconds that Playwright allows by default, so it gets ours. */
const SLOW_MS = 2000;
/** To Playwright 0 means for ever, and a few milliseconds end before its first look. */
const LEAST_TIMEOUT_MS = 250;

/** Playwright goes on as soon as input is sent, when a check that nothing is wrong would still pass. */
const SETTLED: Support = {
  setUp: ['const settled = await trackWork(context);'],
  functions: `/** Returns a function that waits, for 3 s at most, until loading, requests, short timers and animations have ended. */
async function trackWork(context) {
  const open = new Set();
  context.on("request", (request) => request.resourceType() !== "eventsource" && open.add(request));
  for (const end of ["requestfinished", "requestfailed"]) context.on(end, (request) => open.delete(request));
  await context.addInitScript(() => {
    const { setTimeout, clearTimeout } = window;
    const timers = (window[Symbol.for("timers")] = new Set());
    let depth = 0;
    window.setTimeout = (task, ms, ...rest) => {
      const own = depth + 1;
      if (typeof task !== "function") return setTimeout(task, ms);
      const id = setTimeout(() => {
        timers.delete(id);
        depth = own;
        try {
          task(...rest);
        } finally {
          depth = 0;
        }
      }, ms);
      if (own <= 3 && !(ms > 1000)) timers.add(id);
      return id;
    };
    window.clearTimeout = (id) => {
      timers.delete(id);
      clearTimeout(id);
    };
  });
  const hasWork = () => {
    if (document.readyState !== "complete") return true;
    const roots = [document];
    for (const root of roots) for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) roots.push(shadowRoot);
    const isShort = ({ playState, effect }) => playState === "running" && effect?.getComputedTiming().endTime <= 1000;
    return window[Symbol.for("timers")]?.size || roots.some((root) => root.getAnimations().some(isShort));
  };
  return async (page) => {
    const isBusy = () => page.evaluate(hasWork).catch(() => !page.isClosed());
    for (let quiet = 0, end = Date.now() + 3000; quiet < 2 && Date.now() < end; ) {
      await new Promise((resolve) => setTimeout(resolve, 25));
      quiet = (await isBusy()) || open.size ? 0 : quiet + 1;
    }
    open.clear();
  };
}`,
};

interface Block {
  before: string[];
  lines: string[];
  isInput: boolean;
}

function timeoutOf({ timeout, duration = 0 }: ScriptStep): number | undefined {
  if (timeout !== undefined) return Math.max(timeout, LEAST_TIMEOUT_MS);
  return duration > SLOW_MS ? OUR_WAIT_MS : undefined;
}

class TestWriter {
  readonly warnings: string[] = [];
  readonly #blocks: Block[] = [];
  readonly #support = new Set<Support>();
  readonly #settings = new Set<string>();

  add(step: ScriptStep): void {
    const { replay, name } = step.action;
    const block: Block = { before: [], lines: [], isInput: replay.as === 'input' };
    const form = 'playwright' in replay ? replay.playwright(step.input, this.#codeFor(step, block)) : [];
    if (typeof form === 'object' && 'none' in form) {
      const message = `${name} has no Playwright form: ${form.none}.`;
      this.warnings.push(`${message} The test fails there until you edit it.`);
      block.lines.push(`throw new Error(${literal(message)});`);
    } else block.lines.push(...[form].flat());
    if (replay.as === 'input') {
      this.#support.add(SETTLED);
      block.lines.push('await settled(page);');
    }
    this.#blocks.push(block);
  }

  text({ name, baseUrl, steps }: Script): string {
    const base = baseUrl ? [`baseURL: process.env.TABWRIGHT_BASE_URL ?? ${literal(baseUrl)}`] : [];
    const settings = [...this.#settings, ...base];
    const allowedMs = steps.reduce(
      (sum, { timeout = 0, duration = 0 }) => sum + 3000 + Math.max(timeout, duration),
      30_000,
    );
    const support = [...this.#support];
    const body = [
      `test.setTimeout(${Math.ceil(allowedMs / 1000)}_000);`,
      `context.setDefaultTimeout(${OUR_WAIT_MS});`,
      'context.setDefaultNavigationTimeout(30000);',
      ...support.flatMap(({ setUp = [] }) => setUp),
      ...this.#blocks.flatMap(({ before, lines }) => [...before, ...lines]),
    ];
    return `${[
      `import { ${this.#settings.size ? 'devices, ' : ''}expect, test } from "@playwright/test";`,
      ...(settings.length ? [`test.use({ ${settings.join(', ')} });`] : []),
      [`test(${literal(name)}, async ({ page, context }) => {`, ...body.map((line) => `  ${line}`), '});'].join('\n'),
      ...support.flatMap(({ functions }) => functions ?? []),
    ].join('\n\n')}\n`;
  }

  #codeFor(step: ScriptStep, block: Block): PlaywrightCode {
    const { action, input, locators, readings } = step;
    const selectors = selectorsIn(action, input);
    const selectorAt = (place: string): string => selectors.get(place) ?? '';
    const readingAt = (place: string): Reading => readings?.[place] ?? guessReading(selectorAt(place));
    const code: PlaywrightCode = {
      all(field = 'selector') {
        const locator = locators[field];
        const reading = readingAt(field);
        return locator ? locatorCode(locator, reading, code) : selectorCode(selectorAt(field), reading, code);
      },
      one: (field = 'selector') => code.all(field) + (locators[field] ? '' : '.first()'),
      count(field = 'selector', only = undefined) {
        if (!locators[field]) return countCode(selectorAt(field), readingAt(field), only, code);
        return `${code.all(field)}${only ? '.filter({ visible: true })' : ''}.count()`;
      },
      countText: (words) => countWordsCode(words, code),
      inputType: (field = 'selector') => locators[field]?.inputType,
      force: (field = 'selector') => locators[field]?.overlaid,
      text: (text) => textCode(text, code),
      options(given) {
        const options = literal({ ...given, timeout: timeoutOf(step) });
        return options === '{}' ? '' : options;
      },
      needs: (support) => this.#support.add(support),
      beforePrevious: (line) => {
        (this.#blocks.findLast(({ isInput }) => isInput) ?? block).before.push(line);
        block.isInput = false;
      },
      use: (setting) => {
        this.#settings.add(setting);
      },
    };
    return code;
  }
}

export function playwrightTestOf(script: Script): { text: string; warnings: string[] } {
  const writer = new TestWriter();
  for (const step of script.steps) atPlace(step.place ?? step.title, () => writer.add(step));
  return { text: writer.text(script), warnings: writer.warnings };
}
