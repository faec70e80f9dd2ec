// What is measured. Each scenario checks that the work was done, and gives its samples to `record(row, value)`.
import assert from 'node:assert/strict';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { ACCOUNT } from './site.mjs';

const REPEATS = 5;
const LOOK_MS = 10_000;

function refIn(text, role, name) {
  const line = text.split('\n').find((line) => line.includes(`- ${role} "${name}"`));
  return /\[ref=(\w+)\]/.exec(line ?? '')?.[1];
}

function includes(agent, text, expected) {
  assert(text.includes(expected), `${agent.name} did not show ${expected}:\n${text.slice(0, 1000)}`);
}

async function checkPage(agent, condition) {
  includes(agent, (await agent.step('evaluate', `${condition} ? 'holds' : 'fails'`)).text, '"holds"');
}

export async function toolList(agent, _site, record) {
  record('tools/list, tokens', countTokens(JSON.stringify(await agent.tools())));
}

export async function singleSteps(agent, site, record) {
  for (let n = 0; n < REPEATS; n++)
    record('navigate, ms', (await agent.step('navigate', `${site.origin}/form?visit=${n}`)).ms);
  const { text } = await agent.step('snapshot');
  const [button, field] = [refIn(text, 'button', 'Count'), refIn(text, 'textbox', 'Vessel')];
  for (let n = 0; n < REPEATS; n++) record('click, ms', (await agent.step('click', button)).ms);
  for (let n = 0; n < REPEATS; n++) record('type, ms', (await agent.step('type', field, `Petrel ${n}`)).ms);
  await checkPage(agent, `clicks === ${REPEATS} && document.querySelector('input').value === 'Petrel ${REPEATS - 1}'`);
  for (let n = 0; n < REPEATS; n++) {
    const { ms, hasImage } = await agent.step('screenshot');
    assert(hasImage, `${agent.name} sent no picture.`);
    record('screenshot, ms', ms);
  }
  for (let n = 0; n < REPEATS; n++) {
    const { ms, text } = await agent.step('evaluate', 'document.title.toUpperCase()');
    includes(agent, text, 'LOG A PASSAGE');
    record('evaluate, ms', ms);
  }
}

/** Signs in and edits a record as a frugal agent would: it asks for a snapshot only when no reply shows what it needs. */
export async function task(agent, site, record) {
  const replies = [];
  const step = async (...input) => replies.push(await agent.step(...input));
  async function look(find) {
    const deadline = performance.now() + LOOK_MS;
    for (;;) {
      const found = replies.map(({ text }) => find(text)).findLast(Boolean);
      if (found) return found;
      assert(performance.now() < deadline, `${agent.name} is stuck at:\n${replies.at(-1).text}`);
      await step('snapshot');
    }
  }
  const ref = (role, name) => look((text) => refIn(text, role, name));

  await step('navigate', `${site.origin}/sign-in`);
  await step('type', await ref('textbox', 'Email'), ACCOUNT.email);
  await step('type', await ref('textbox', 'Password'), ACCOUNT.password);
  await step('click', await ref('button', 'Sign in'));
  await step('click', await ref('link', 'Berth 7'));
  await step('type', await ref('textbox', 'Vessel'), 'Petrel');
  await step('click', await ref('button', 'Save'));
  await look((text) => text.includes('Changes saved'));
  assert.deepEqual(site.takeEdits(), [{ path: '/berths/7', vessel: 'Petrel' }]);

  const total = (of) => replies.reduce((sum, reply) => sum + of(reply), 0);
  const [ms, tokens] = [total(({ ms }) => ms), total(({ text }) => countTokens(text))];
  record('task, ms', ms);
  record('task, calls', replies.length);
  record('task, tokens', tokens);
}

/** Waits until the table has been painted, so that its first layout is not charged to the next step. */
async function showRow(agent, row) {
  const scroll = `document.querySelector('tbody').rows[${row - 1}].scrollIntoView({ block: 'center' })`;
  const painted = 'requestAnimationFrame(() => requestAnimationFrame(() => done(1)))';
  await agent.step('evaluate', `new Promise((done) => { ${scroll}; ${painted}; })`);
}

export async function largeTable(agent, site, record) {
  async function look(step) {
    await agent.step('navigate', `${site.origin}/table?rows=2000`);
    await showRow(agent, 1);
    const { ms, text } = await agent.step(step);
    return { ms, text, tokens: countTokens(text) };
  }
  const usual = await look('snapshot');
  const full = agent.can('fullSnapshot') ? await look('fullSnapshot') : usual;
  includes(agent, usual.text, '"Ping 1"');
  includes(agent, full.text, '"Ping 2000"');
  for (const [kind, { ms, tokens }] of Object.entries({ default: usual, full })) {
    record(`${kind} snapshot of 2,000 rows, ms`, ms);
    record(`${kind} snapshot of 2,000 rows, tokens`, tokens);
  }
  // A large page left open would take time from the other product's turn.
  await agent.step('navigate', `${site.origin}/form`);
}

export async function growth(agent, site, rows, record) {
  const url = `${site.origin}/table?rows=${rows}`;
  await agent.step('navigate', url);
  await showRow(agent, 1);
  record('full snapshot of the page as loaded, ms', (await agent.step('fullSnapshot')).ms);
  await agent.step('navigate', url);
  for (const [place, row] of Object.entries({ top: 1, middle: rows / 2 })) {
    await showRow(agent, row);
    let button;
    for (let n = 0; n < REPEATS; n++) {
      const { ms, text } = await agent.step('snapshot');
      button = refIn(text, 'button', `Ping ${row}`);
      assert(button, `Row ${row} is not in the view:\n${text.slice(0, 1000)}`);
      record(`default snapshot at the ${place}, ms`, ms);
    }
    for (const [effect, isShown] of Object.entries({ 'that changes nothing': false, 'that changes a cell': true })) {
      await agent.step('evaluate', `isShown = ${isShown}`);
      for (let n = 0; n < REPEATS; n++)
        record(`click at the ${place} ${effect}, ms`, (await agent.step('click', button)).ms);
    }
    // What Chromium needs for that change, with no input, settling or report.
    const change = `count(document.querySelector('tbody').rows[${row - 1}].querySelector('button'))`;
    const drawn = `new Promise((done) => { ${change}; requestAnimationFrame(() => setTimeout(done, 0, 1)); })`;
    for (let n = 0; n < REPEATS; n++)
      record(`that change at the ${place} by script, until drawn, ms`, (await agent.step('evaluate', drawn)).ms);
  }
  await checkPage(agent, `clicks === ${6 * REPEATS}`);
  await showRow(agent, 1);
  const { ms, text } = await agent.step('fullSnapshot');
  record('full snapshot after those steps, ms', ms);
  // A full snapshot has a size limit, so its time means little without this.
  record('full snapshot, rows shown', text.match(/button "Ping \d+"/g).length);
}
