// Measures the build in dist/ and prints Markdown. `npm run bench` sets up first, then runs this.
import { cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { findBrowser } from '../scripts/setup/browser.mjs';
import { startAgent } from './agent.mjs';
import { Figures } from './figures.mjs';
import { playwright, tabwright } from './products.mjs';
import { growth, largeTable, singleSteps, task, toolList } from './scenarios.mjs';
import { shakeCost } from './shake.mjs';
import { startSite } from './site.mjs';
import { suiteCost } from './suite.mjs';
import { viewerCost } from './viewer.mjs';

// With --viewer, --suite or --shake, only the viewer's cost, the test runner or shake is measured.
const flag = { type: 'boolean' };
const options = { quick: flag, viewer: flag, suite: flag, shake: flag, flows: { type: 'string', default: '30' } };
const { quick, viewer, suite, shake, flows } = parseArgs({ options }).values;
if (!/^[1-9]\d{0,2}$/.test(flows)) throw new Error('--flows takes a number from 1 to 999.');
const isWhole = !viewer && !suite && !shake;
const rounds = quick ? 1 : 3;
const PRODUCTS = [tabwright, playwright];
const SIZES = { '20,000 rows': 20_000, '2,000 rows': 2000 };

const compared = new Figures('Median', [tabwright.name, playwright.name]);
const grown = new Figures('Tabwright, median', Object.keys(SIZES));

/** One round has new servers and browsers. Only one of them works at a time. */
async function round(products, browser, site) {
  const agents = [];
  async function inTurn(scenario) {
    for (const agent of agents) await scenario(agent, site, (row, value) => compared.add(row, agent.name, value));
  }
  try {
    for (const product of products) {
      const startedAt = performance.now();
      const agent = await startAgent(product, browser);
      agents.push(agent);
      await agent.step('navigate', `${site.origin}/form`);
      compared.add('cold start to first page, ms', agent.name, performance.now() - startedAt);
      // Unmeasured: it warms this server, and lets its browser finish starting before the other is timed.
      await task(agent, site, () => undefined);
    }
    await inTurn(singleSteps);
    await inTurn(task);
    for (const agent of agents) compared.add('RSS after the task, without the browser, MB', agent.name, agent.rssMb());
    await inTurn(largeTable);
    await inTurn(toolList);
    const ours = agents.find(({ name }) => name === tabwright.name);
    for (const [column, rows] of Object.entries(SIZES).reverse())
      await growth(ours, site, rows, (row, value) => grown.add(row, column, value));
  } finally {
    await Promise.all(agents.map((agent) => agent.close()));
  }
}

const browser = await findBrowser();
const site = await startSite();
const tables = isWhole ? [compared, grown] : [];
try {
  for (let n = 0; n < rounds && isWhole; n++) {
    console.error(`Round ${n + 1} of ${rounds}`);
    await round(n % 2 ? PRODUCTS.toReversed() : PRODUCTS, browser, site);
  }
  if (viewer || (isWhole && !quick)) tables.push(await viewerCost(browser, site, rounds));
  if (suite || (isWhole && !quick)) tables.push(...(await suiteCost(browser, site, rounds, Number(flows))));
  if (shake || (isWhole && !quick)) tables.push(await shakeCost(browser, rounds));
} finally {
  site.close();
}

const machine = `${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, ${browser}`;
console.log(`${tables.join('\n\n')}\n\n${machine}. Rounds: ${rounds}, in ${Math.round(process.uptime())} s.`);
console.log(`Load average: ${loadavg()[0].toFixed(1)}. Tokens are o200k_base, of replies only.`);
