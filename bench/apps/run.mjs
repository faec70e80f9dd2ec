// Does jobs in real apps with each tool, and prints Markdown. `npm run bench:apps` sets up first, then runs this.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { findBrowser } from '../../scripts/setup/browser.mjs';
import { until } from '../scope.mjs';
import { APPS } from './apps.mjs';
import { call, putScript } from './call.mjs';
import { FIRST_WORDS, JOBS } from './jobs.mjs';
import { LONG_JOBS } from './long-jobs.mjs';
import { inviteModel } from './model.mjs';
import { TOOLS } from './tools.mjs';

const CHECK_MS = 10_000;
const LOOPBACK_ONLY = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';

const options = { tool: { type: 'string' }, job: { type: 'string' }, serve: { type: 'boolean' } };
const given = parseArgs({ options }).values;

/** @param wanted names, or their beginnings, with commas between */
function chosen(names, wanted = '') {
  const starts = wanted.split(',');
  const unknown = starts.find((start) => !names.some((name) => name.startsWith(start)));
  if (unknown) throw new Error(`There is no "${unknown}". Choose from ${names.join(', ')}.`);
  return names.filter((name) => starts.some((start) => name.startsWith(start)));
}

const toolNames = chosen(Object.keys(TOOLS), given.tool);
const offered = given.serve ? [...JOBS, ...LONG_JOBS] : JOBS;
const jobNames = chosen(
  offered.map(({ name }) => name),
  given.job,
);
const jobs = offered.filter(({ name }) => jobNames.includes(name));
if (given.serve && toolNames.length > 1) throw new Error('A model gets one tool. Name it with --tool.');
const logs = mkdtempSync(join(tmpdir(), 'tabwright-jobs-'));
const scratch = join(logs, 'scratch');

mkdirSync(scratch);
const model = given.serve ? inviteModel(join(logs, 'model'), toolNames[0]) : undefined;
const browser = putScript(join(scratch, 'chromium'), [await findBrowser(), '--no-sandbox', LOOPBACK_ONLY]);

function setUpTool(name) {
  const folder = mkdtempSync(join(scratch, 't'));
  const programs = mkdtempSync(join(scratch, 'p'));
  putScript(join(programs, name), TOOLS[name].program());
  const env = { PATH: `${programs}:${process.env.PATH}`, HOME: folder, ...TOOLS[name].env(browser, folder) };
  return { name, env, folder };
}

async function byScript(setup, app, job) {
  const first = { steps: [['open', app.url]], words: FIRST_WORDS[job.app], isSlow: app.drawsLate };
  let last;
  for (const stage of [first, ...job.script]) {
    last = await call(setup, TOOLS[setup.name].commands(stage));
    if (!last.ok) break;
  }
  return last.reply;
}

function onlyReadsHelp(command, tool) {
  const uses = command.split(/[;&|\n]/).filter((part) => part.includes(tool));
  return uses.length > 0 && uses.every((part) => /^\s*\S+ (help|skills)\b| (--help|-h)\b/.test(part));
}

async function measure(setup, app, job) {
  const log = join(logs, `${job.name}.${setup.name}.jsonl`);
  writeFileSync(log, '');
  await app.reset();
  await job.prepare?.(app);
  const answer = await (model?.doJob ?? byScript)({ ...setup, log }, app, job);
  const isDone = await until('the data', () => job.isDone(app, answer), CHECK_MS).catch(() => false);
  const entries = readFileSync(log, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const counted = entries.filter(({ command }) => !onlyReadsHelp(command, setup.name));
  const tokens = sum(counted.map(({ command, reply }) => countTokens(command) + countTokens(reply)));
  const result = {
    job: job.name,
    tool: setup.name,
    isDone,
    calls: counted.length,
    tokens,
    ms: sum(counted.map(({ ms }) => ms)),
  };
  console.error(JSON.stringify(result));
  return result;
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

async function inApp(appName) {
  const app = await APPS[appName](mkdtempSync(join(scratch, 'a')));
  const results = [];
  try {
    for (const name of toolNames) {
      const { start, commands, close } = TOOLS[name];
      const setup = setUpTool(name);
      try {
        await app.reset();
        const { ok, reply } = await call(setup, [...(start ? [start] : []), ...commands({ steps: app.signIn })]);
        if (!ok) console.error(`${name} could not sign in to ${appName}:\n${reply}`);
        for (const job of jobs.filter((each) => each.app === appName)) results.push(await measure(setup, app, job));
      } finally {
        await call(setup, [close]);
      }
    }
  } finally {
    await app.stop();
  }
  return results;
}

function printTable(results) {
  const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
  const figures = (some) => {
    const [calls, tokens, ms] = ['calls', 'tokens', 'ms'].map((key) => sum(some.map((result) => result[key])));
    return some.every(({ isDone }) => isDone) ? `${calls}; ${tokens}; ${(ms / 1000).toFixed(1)}` : 'not done';
  };
  const cells = (names) =>
    toolNames.map((name) => figures(results.filter(({ job, tool }) => tool === name && names.includes(job))));
  row('Calls; tokens; seconds', ...toolNames);
  row('---', ...toolNames.map(() => '---'));
  for (const name of jobNames) row(name, ...cells([name]));
  const common = jobNames.filter((name) => results.every(({ job, isDone }) => job !== name || isDone));
  row(`The ${common.length} that all did`, ...cells(common));
}

try {
  const results = [];
  for (const appName of new Set(jobs.map(({ app }) => app))) results.push(...(await inApp(appName)));
  printTable(results);
  console.log(`\n${cpus().length} cores, load ${loadavg()[0].toFixed(1)}. Every command and reply is in ${logs}.`);
} finally {
  model?.dismiss();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
