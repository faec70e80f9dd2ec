/** Where the pages' main threads spent their time. */
import type { TraceEvent } from './trace.js';

type Work = 'script' | 'style' | 'layout' | 'paint' | 'parsing' | 'garbage collection';

export interface TraceSummary {
  workMs: Partial<Record<Work, number>>;
  /** The longest first, each with the script that took most of it. */
  longTasks: { ms: number; functionName?: string | undefined; url?: string | undefined; line?: number | undefined }[];
}

const LONG_TASK_US = 50_000;
const WORK = new Map<string, Work>([
  ['FunctionCall', 'script'],
  ['EvaluateScript', 'script'],
  ['v8.evaluateModule', 'script'],
  ['RunMicrotasks', 'script'],
  ['UpdateLayoutTree', 'style'],
  ['Layout', 'layout'],
  ['PrePaint', 'paint'],
  ['Paint', 'paint'],
  ['Layerize', 'paint'],
  ['ParseHTML', 'parsing'],
  ['MinorGC', 'garbage collection'],
  ['MajorGC', 'garbage collection'],
]);

const endOf = ({ ts, dur = 0 }: TraceEvent): number => ts + dur;
const longestFirst = (a: TraceEvent, b: TraceEvent): number => (b.dur ?? 0) - (a.dur ?? 0);

/** An event's time counts for its own kind, less that of the events inside it. */
function addWork(events: TraceEvent[], total: TraceSummary['workMs']): void {
  const open: { work: Work; end: number }[] = [];
  for (const event of events) {
    const work = WORK.get(event.name);
    if (!work) continue;
    while ((open.at(-1)?.end ?? Infinity) <= event.ts) open.pop();
    const ms = (event.dur ?? 0) / 1000;
    const outer = open.at(-1)?.work;
    if (outer) total[outer] = (total[outer] ?? 0) - ms;
    total[work] = (total[work] ?? 0) + ms;
    open.push({ work, end: endOf(event) });
  }
}

function longTask(task: TraceEvent, scripts: TraceEvent[]): TraceSummary['longTasks'][number] {
  const [script] = scripts.filter(({ ts }) => ts >= task.ts && ts < endOf(task)).sort(longestFirst);
  const { functionName, url, lineNumber } = script?.args?.data ?? {};
  return { ms: Math.round((task.dur ?? 0) / 1000), functionName, url, line: lineNumber };
}

export function summarize(events: TraceEvent[]): TraceSummary {
  const summary: TraceSummary = { workMs: {}, longTasks: [] };
  for (const thread of events.filter(({ name, args }) => name === 'thread_name' && args?.name === 'CrRendererMain')) {
    const own = events
      .filter(({ pid, tid, ph }) => pid === thread.pid && tid === thread.tid && ph === 'X')
      .sort((a, b) => a.ts - b.ts || longestFirst(a, b));
    addWork(own, summary.workMs);
    const scripts = own.filter(({ name, args }) => WORK.get(name) === 'script' && args?.data?.url);
    const tasks = own.filter(({ name, dur = 0 }) => name === 'RunTask' && dur >= LONG_TASK_US);
    summary.longTasks.push(...tasks.map((task) => longTask(task, scripts)));
  }
  summary.longTasks.sort((a, b) => b.ms - a.ms);
  return summary;
}
