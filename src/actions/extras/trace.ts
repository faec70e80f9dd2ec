import * as z from 'zod';
import { startTrace, stopTrace, type TraceEvent } from '../../browser/extras/trace.js';
import { summarize, type TraceSummary } from '../../browser/extras/trace-summary.js';
import type { Session } from '../../browser/session.js';
import type { Tab } from '../../browser/tab.js';
import { TabwrightError } from '../../errors.js';
import { savedLines } from '../../files/data-directory.js';
import { shorten } from '../../protocol/text.js';
import { defineAction, NOT_REPLAYED } from '../action.js';
import { refuseInPersonsBrowser } from '../conditions/own-browser.js';
import { saveOutput, savePath } from './output.js';

const TASKS_NAMED = 5;
const traceState = (): { tab?: Tab | undefined } => ({});

function withoutCredentials({ redactor }: Session, event: TraceEvent): TraceEvent {
  if (event.args?.data?.headers) event.args.data.headers = [];
  return event.args ? { ...event, args: redactor.stored(event.args) } : event;
}

function summaryLines({ workMs, longTasks }: TraceSummary): string[] {
  const work = Object.entries(workMs).sort((a, b) => b[1] - a[1]);
  const tasks = longTasks.slice(0, TASKS_NAMED).map(({ ms, functionName, url, line }) => {
    const place = url ? ` in ${shorten(functionName || 'a script', 80)} (${shorten(url, 150)}:${line ?? 1})` : '';
    return `- ${ms} ms${place}`;
  });
  return [
    `Main thread: ${work.map(([kind, ms]) => `${kind} ${Math.round(ms)} ms`).join(', ') || 'idle'}`,
    `Tasks over 50 ms: ${longTasks.length}`,
    ...tasks,
  ];
}

export const trace = defineAction({
  name: 'browser_trace',
  description: 'Start a performance trace; stop saves and sums it up.',
  manual: { about: "DevTools' Performance panel opens the file.", stop: 'End and save it' },
  input: z.strictObject({ stop: z.boolean().optional(), savePath }),
  effect: 'save',
  ...NOT_REPLAYED,
  async run(context, input): Promise<{ lines: string[]; path?: string; summary?: TraceSummary }> {
    const { session } = context;
    refuseInPersonsBrowser(session, 'record a trace');
    const state = session.state(traceState);
    if (!input.stop) {
      if (input.savePath) throw new TabwrightError('BAD_INPUT', 'savePath goes with stop.');
      const turn = await context.turn();
      await startTrace(turn);
      state.tab = turn.tab;
      return { lines: [`Tracing ${turn.tab.id}. End it with stop.`] };
    }
    if (!state.tab)
      throw new TabwrightError('BAD_INPUT', 'No trace is being recorded.', 'Leave out stop to start one.');
    const { events, isCut } = await stopTrace(await context.turn(state.tab));
    state.tab = undefined;
    const traceEvents = events.map((event) => withoutCredentials(session, event));
    const text = JSON.stringify({ traceEvents });
    const file = await saveOutput(session, input.savePath, { label: 'trace', extension: '.json' }, text);
    const summary = summarize(traceEvents);
    const cut = isCut ? ['The trace ends early: its buffer was full.'] : [];
    return { lines: [...summaryLines(summary), ...cut, ...savedLines(file)], path: file.path, summary };
  },
  render: ({ lines }) => lines.join('\n'),
});
