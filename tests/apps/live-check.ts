/** Does what a finding describes to the live app, in real time, and judges by the page's visible text alone. */
import { setTimeout as delay } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { until } from '../../bench/scope.mjs';
import { Capture } from '../../src/capsule/capture/capture.js';
import type { CapsuleArchive } from '../../src/capsule/file/format.js';
import { Runtime } from '../../src/runtime.js';
import { atAnyTime, endpointOf, requestName } from '../../src/shake/requests.js';
import type { ShakeFinding } from '../../src/shake/result.js';
import type { Act } from '../capsule/round-trip.js';
import { breakingProxy, type Interference } from './breaking-proxy.js';
import type { Flow } from './shaken-flows.js';

export type Finding = Pick<ShakeFinding, 'kind' | 'step' | 'request' | 'summary'>;

/** No event says that a page will do nothing more. */
const PATIENCE_MS = 6000;
const READ_PAGE = '({ text: document.body.innerText, html: document.body.outerHTML })';

const linesOf = (text: string) =>
  text
    .replace(/\d+/g, '0')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
const without = (lines: string[], others: string[]) => lines.filter((line) => !others.includes(line));

export async function liveApp(folder: string, { app, signIn = [], acts }: Flow) {
  const proxy = await breakingProxy(folder, app.url);
  const env = { BROWSER_SESSIONS_DIR: `${folder}/live`, BROWSER_RATE_LIMIT: '0', BROWSER_EXECUTABLE: proxy.browser };
  const runtime = new Runtime({ cwd: folder, env: { ...process.env, ...env } });
  onTestFinished(() => runtime.close());

  /** A new user of the app as it was at first. */
  async function visit() {
    proxy.interfere = undefined;
    await app.reset?.();
    const session = runtime.openSession();
    const run = ({ action, ...input }: Act) => runtime.run(session, action, input, { firstMatch: true });
    const runAll = async (some: Act[]) => {
      for (const act of some) await run(act);
    };
    const read = async () => {
      const { text, html } = (await run({ action: 'browser_evaluate', script: READ_PAGE })).data.result;
      return { lines: linesOf(text), html };
    };
    await runAll(signIn);
    return { session, run, runAll, read };
  }

  async function capture(): Promise<CapsuleArchive> {
    const { session, run } = await visit();
    const capturing = await Capture.start(session, { url: String(acts[0].url) });
    await capturing.step();
    for (const act of acts.slice(1)) await run(act).then(() => capturing.step());
    return capturing.finish().finally(() => session.close());
  }

  /** Runs the flow to the step `last`. From the finding's step on, its request meets `fate`. */
  async function observe({ step, request, kind }: Finding, last: number, fate?: () => ReturnType<Interference>) {
    const { session, runAll, read } = await visit();
    await runAll(acts.slice(0, step));
    const keyOf = kind === 'race' ? atAnyTime : endpointOf;
    const thrown: string[] = [];
    session.journal.subscribe((entry) => entry.kind === 'exception' && thrown.push(entry.message.split('\n')[0]));
    proxy.interfere = (asked) => (keyOf(requestName(asked)) === keyOf(request) ? fate?.() : undefined);
    await runAll(acts.slice(step, last + 1));
    return { session, runAll, read, thrown };
  }

  async function ending({ session, read, thrown }: Awaited<ReturnType<typeof observe>>) {
    const soon = await read();
    await delay(PATIENCE_MS);
    const late = await read();
    await session.close();
    return { ...late, seen: [...soon.lines, ...late.lines], thrown };
  }

  async function checkHeld(finding: Finding) {
    const { kind, step, summary } = finding;
    const last = Number(/\(step (\d+)\)/.exec(summary)?.[1] ?? step);
    const held: (() => void)[] = [];
    const hold = () =>
      kind === 'race' && held.length ? undefined : new Promise<void>((resolve) => held.push(resolve));
    const live = await observe(finding, last, hold);
    await until('the request', () => held.length);
    if (kind === 'double-submit') await live.runAll([acts[step]]).catch(console.log);
    const waiting = await live.read();
    const sent = held.length;
    proxy.interfere = undefined;
    for (const release of held) release();
    const bad = await ending(live);
    if (kind === 'double-submit') return { isReal: sent > 1, saw: `the app got it ${sent} times` };
    const good = await ending(await observe(finding, last));
    const lost = without(good.lines, bad.lines).filter((line) => waiting.lines.includes(line));
    const stale = without(bad.lines, [...good.lines, ...waiting.lines]);
    return {
      isReal: lost.length + stale.length > 0,
      saw: `lost ${JSON.stringify(lost)}, stale ${JSON.stringify(stale)}`,
    };
  }

  async function checkFailed(finding: Finding) {
    const { kind, step, summary } = finding;
    const failure = Number(/gets a (\d+)/.exec(summary)?.[1]) || 'network';
    let failures = 0;
    const fail = () => {
      failures++;
      return failure;
    };
    const bad = await ending(await observe(finding, step, fail));
    const good = await ending(await observe(finding, step));
    const missing = without(good.lines, bad.lines);
    const other = without(bad.seen, good.seen);
    const thrown = without(bad.thrown, good.thrown);
    const tagsOf = ({ html }) => html.match(/<[^<>]*(\bload(ing|er)\b(?!=)|spinner|throbber|progress)[^<>]*>/gi) ?? [];
    const loading = without(tagsOf(bad), tagsOf(good));
    const isAsFound = {
      'swallowed-failure': !missing.length && !other.length,
      crash: !bad.lines.length || thrown.length > 0,
      stuck: loading.length > 0,
    }[kind];
    const isTold = other.some((line) => /error|fail|unauthori[sz]ed|could not|unable/i.test(line));
    const saw = JSON.stringify({ failures, missing, other, thrown, loading });
    return { isReal: failures > 0 && isAsFound && !isTold, saw };
  }

  const check = (finding: Finding) =>
    (['race', 'double-submit'].includes(finding.kind) ? checkHeld : checkFailed)(finding);
  return { capture, check };
}
