/** Records a tab's performance trace, as DevTools' Performance panel does. */
import { TabwrightError } from '../../errors.js';
import { CdpError } from '../cdp.js';
import type { TabCall } from '../tab-call.js';

export interface TraceEvent {
  name: string;
  ph: string;
  pid: number;
  tid: number;
  /** In microseconds, as `dur` is. */
  ts: number;
  dur?: number;
  args?: {
    name?: string;
    data?: { url?: string; functionName?: string; lineNumber?: number; headers?: unknown };
  };
}

const CATEGORIES = [
  'blink.console',
  'blink.user_timing',
  'devtools.timeline',
  'disabled-by-default-devtools.timeline',
  'disabled-by-default-devtools.timeline.frame',
  'disabled-by-default-devtools.timeline.stack',
  'disabled-by-default-v8.cpu_profiler',
  'latencyInfo',
  'loading',
  'v8',
  'v8.execute',
];
const BUFFER_KB = 50_000;

export async function startTrace(turn: TabCall): Promise<void> {
  const traceConfig = { includedCategories: CATEGORIES, excludedCategories: ['*'], traceBufferSizeInKb: BUFFER_KB };
  await turn.send('Tracing.start', { traceConfig }).catch((error) => {
    if (!(error instanceof CdpError)) throw error;
    throw new TabwrightError('LIMIT', `No trace was started: ${error.message}.`, 'A browser records one at a time.');
  });
}

export async function stopTrace(turn: TabCall): Promise<{ events: TraceEvent[]; isCut: boolean }> {
  const { cdp } = turn.tab;
  const batches: unknown[][] = [];
  const listeners = [cdp.on('Tracing.dataCollected', ({ value }) => batches.push(value))];
  const ended = new Promise<boolean>((resolve) => {
    listeners.push(cdp.on('Tracing.tracingComplete', ({ dataLossOccurred }) => resolve(dataLossOccurred)));
  });
  try {
    await turn.send('Tracing.end');
    const isCut = await turn.guard(ended);
    return { events: batches.flat() as TraceEvent[], isCut };
  } finally {
    for (const stop of listeners) stop();
  }
}
