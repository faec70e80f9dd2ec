import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tidy } from '../../src/protocol/text.js';
import { captured, textOf, useAgent } from '../support/mcp.js';
import { seeded } from '../support/properties.js';
import { useStage } from '../support/stage.js';

const getAgent = useAgent();
const { open, call, evaluate } = useStage(getAgent);
const run = (script) => call('browser_evaluate', { script });

const SYNTAX = [
  ...'"\'\\[]()>,:#.*/=+~ ai',
  ...['>>', ' >> ', 'e1', 'text=', 'role=', 'css=', 'xpath=', 'nth=', 'label=', 'visible=', 'id=', '//', '..', '-1'],
  ...['button', '[name=', '[level=', ':visible', ':has-text(', ':text-is("', ':not(', '\n', '\u0001', '\u00a0', '😀'],
];
const syntax = fc.string({ unit: fc.constantFrom(...SYNTAX), minLength: 1, maxLength: 7 });

test('any selector finds something, finds nothing or is refused as input', async () => {
  await open('<h1>a</h1><label>i <input></label><button>a "i"</button>');
  const property = fc.asyncProperty(syntax, async (selector) => {
    const reply = textOf(await getAgent().raw('test_assert', { type: 'isVisible', selector, timeout: 0 }));
    expect(reply).toMatch(/^\[(PASS|FAIL)\]|\[(BAD_INPUT|STALE_REF|UNKNOWN_REF)\]$/);
  });
  await fc.assert(property, { ...seeded(40), examples: [['nth=0'], ['visible=true']] });
});

test("our own matching of CSS agrees with the browser's", async () => {
  const tree = (depth) =>
    depth
      ? `<div class="a">${tree(depth - 1)}</div><section title="a > b, c">${tree(depth - 1)}</section><b>x</b>`
      : 'x';
  await open(tree(4));
  const compound = fc.constantFrom(
    'div',
    'section',
    'b',
    '.a',
    '[title="a > b, c"]',
    ':nth-child(2n + 1)',
    ':not(b, .a)',
  );
  const link = fc.tuple(compound, fc.constantFrom(' ', '>', ' > ', '+', ' + ', '~', ' ~ ', ', '));
  const property = fc.asyncProperty(fc.array(link, { maxLength: 4 }), compound, async (links, last) => {
    const css = links.flat().join('') + last;
    const expected = await evaluate(`document.querySelectorAll(${JSON.stringify(`${css}:is(body *)`)}).length`);
    // All of the body is visible, so the pseudo-class only takes the selector out of the browser's hands.
    const selector = `css=${css}:is(body *):visible`;
    expect(await call('test_assert', { type: 'countEquals', selector, expected, timeout: 0 })).toContain('[PASS]');
  });
  await fc.assert(property, seeded(30));
});

test('a recorded locator finds its element by any name, after the page has been reordered', async () => {
  await open('<main></main>');
  const name = fc.oneof(syntax, fc.string({ unit: 'grapheme', minLength: 1 })).map((words) => `n${words}`);
  const names = fc.uniqueArray(name, { minLength: 5, maxLength: 5, selector: tidy });
  const kinds = ['button.textContent', 'input.placeholder', 'input.ariaLabel', 'a.textContent', 'p.textContent'];
  const property = fc.asyncProperty(names, async (given) => {
    await run(`document.querySelector('main').replaceChildren(...${JSON.stringify(given)}.map((name, at) => {
      const [tag, property] = ${JSON.stringify(kinds)}[at].split('.');
      const row = document.createElement('div');
      row.append(Object.assign(document.createElement(tag), { [property]: name, className: 'k' + at }));
      row.append(Object.assign(document.createElement(tag), { [property]: 'other' + at }));
      return row;
    }))`);
    await call('session_start');
    for (const at of given.keys())
      await call('browser_hover', { selector: `main > :nth-child(${at + 1}) > :first-child` });
    const path = captured(await call('session_end', { export: 'scenario' }), /(\S+\.scenario\.json)/);
    const checks = JSON.parse(readFileSync(path, 'utf8')).steps.filter(({ selector }) => selector);
    await run(`for (const row of document.querySelectorAll('main > div')) row.append(row.firstChild)`);
    expect(checks).toHaveLength(given.length);
    for (const [at, { selector }] of checks.entries()) {
      expect(selector).not.toMatch(/first-child|\.k\d/);
      expect(await call('test_assert', { type: 'hasClass', selector, expected: `k${at}`, timeout: 0 })).toContain(
        '[PASS]',
      );
    }
  });
  await fc.assert(property, seeded(3));
});
