/** The Core Web Vitals of the document so far, from the entries that the browser has kept. */
import type { Audited, Finding, ScriptRun } from '../../protocol/debug.js';
import { quote } from '../../protocol/text.js';
import { nextFrame, nextTask } from '../settle/waits.js';
import { findingOf } from './findings.js';
import type { Namer } from './obstacles.js';
import { type LongFrame, runsIn } from './slow-scripts.js';

interface Shift extends PerformanceEntry {
  value: number;
  hadRecentInput: boolean;
  sources: { node: Node | null }[];
}
type Paint = PerformanceEntry & { element: Element | null };
type Interaction = PerformanceEventTiming & { interactionId: number };

/** Where "good" ends, and where "poor" begins. */
const LIMITS = { LCP: [2500, 4000], CLS: [0.1, 0.25], INP: [200, 500], task: [100, 500], kB: [500, 2000] } as const;
/** The browser keeps no quicker events. */
const QUICKEST_EVENT_MS = 104;

function buffered<Entry>(type: string): Entry[] {
  const observer = new PerformanceObserver(() => undefined);
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries as Entry[];
}

/** Shifts count together while they are under 1 s apart, for up to 5 s. CLS is the worst such burst. */
function worstBurst(shifts: Shift[]): { score: number; shifts: Shift[] } {
  const bursts: Shift[][] = [];
  for (const shift of shifts.filter(({ hadRecentInput }) => !hadRecentInput)) {
    const burst = bursts.at(-1) ?? [];
    const since = (earlier: Shift | undefined): number => shift.startTime - (earlier?.startTime ?? -Infinity);
    if (since(burst.at(-1)) < 1000 && since(burst[0]) < 5000) burst.push(shift);
    else bursts.push([shift]);
  }
  const scored = bursts.map((burst) => ({ score: burst.reduce((sum, { value }) => sum + value, 0), shifts: burst }));
  return scored.sort((a, b) => b.score - a.score)[0] ?? { score: 0, shifts: [] };
}

export async function auditPerformance(name: Namer): Promise<Audited> {
  await nextFrame();
  await nextTask();
  const findings: Finding[] = [];
  const notes: string[] = [];
  const judge = (
    kind: keyof typeof LIMITS,
    value: number,
    problem: string,
    nodes: (Node | null)[],
    script?: ScriptRun,
  ): void => {
    const [good, poor] = LIMITS[kind];
    const elements = [...new Set(nodes.map((node) => (node instanceof Element ? node : node?.parentElement)))];
    const present = elements.filter((each): each is Element => each?.isConnected === true);
    const severity = value > poor ? 'serious' : 'moderate';
    const [finding = { severity, problem, elements: [], count: 0 }] = findingOf(severity, problem, present, name);
    if (value > good) findings.push({ ...finding, script });
    else notes.push(`${problem} (good)${finding.elements[0] ? `: ${finding.elements[0]}` : ''}`);
  };

  const paint = buffered<Paint>('largest-contentful-paint').at(-1);
  if (paint) judge('LCP', paint.startTime, `LCP ${Math.round(paint.startTime)} ms`, [paint.element]);
  else notes.push('LCP was not measured: the browser reported no paint');

  const { score, shifts } = worstBurst(buffered<Shift>('layout-shift'));
  const moved = shifts.sort((a, b) => b.value - a.value).flatMap(({ sources }) => sources.map(({ node }) => node));
  judge('CLS', score, `CLS ${score.toFixed(2)}`, moved);

  const frames = buffered<LongFrame>('long-animation-frame');
  const events = buffered<Interaction>('event').filter(({ interactionId }) => interactionId);
  const [slowest] = events.sort((a, b) => b.duration - a.duration);
  if (slowest) {
    const { startTime, duration, interactionId } = slowest;
    const during = frames.filter(
      (each) => each.startTime < startTime + duration && each.startTime + each.duration > startTime,
    );
    const targets = events.filter((each) => each.interactionId === interactionId).map(({ target }) => target);
    judge('INP', duration, `INP ${duration} ms`, targets, runsIn(during)[0]);
  } else if (buffered('first-input').length) notes.push(`INP under ${QUICKEST_EVENT_MS} ms (good)`);
  else notes.push('INP was not measured: there has been no input');

  for (const run of runsIn(frames).slice(0, 3))
    if (run.ms > LIMITS.task[0]) judge('task', run.ms, `Long task of ${run.ms} ms`, [], run);

  const resources = performance.getEntriesByType('resource') as PerformanceResourceTiming[];
  const heaviest = resources.sort((a, b) => b.encodedBodySize - a.encodedBodySize).slice(0, 3);
  for (const { name: url, encodedBodySize } of heaviest) {
    const kB = Math.round(encodedBodySize / 1000);
    const users = [...document.images].filter(({ currentSrc }) => currentSrc === url);
    if (kB) judge('kB', kB, `Resource of ${kB} kB, ${quote(url.replace(location.origin, ''), 120)}`, users);
  }
  const unsized = resources.filter((each) => !each.encodedBodySize && !each.name.startsWith(location.origin)).length;
  if (unsized) notes.push(`The sizes of ${unsized} resources from other origins are unknown`);
  return { findings, notes };
}
