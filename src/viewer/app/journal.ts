import { useRef, useState } from 'preact/hooks';
import { isFailedRequest, type JournalEntry } from '../../protocol/journal.js';
import { request } from './api.js';
import { useRepeat } from './repeat.js';

const MAX_STEPS = 200;
const MAX_FAULTS = 500;
const RETRY_MS = 1000;

interface Fault {
  seq: number;
  kind: string;
  text: string;
}

export type Step = Extract<JournalEntry, { kind: 'action' }> & { faults: Fault[] };

/** Something that happened to the session and is no action. */
export interface Notice {
  kind: 'notice';
  seq: number;
  at: number;
  title: string;
  text?: string | undefined;
  isFault: boolean;
}

export interface History {
  steps: (Step | Notice)[];
  /** Whether older steps have been let go. */
  trimmed: boolean;
  /** Faults that no action has claimed yet: an action enters the journal after the events that it caused. */
  pending: Fault[];
  closed?: boolean;
}

function faultOf(entry: JournalEntry): Omit<Fault, 'seq'> | undefined {
  switch (entry.kind) {
    case 'console':
      return entry.level === 'error' ? { kind: 'Console error', text: entry.text } : undefined;
    case 'exception':
      return { kind: 'Uncaught error', text: entry.message };
    case 'blocked':
      return { kind: 'Blocked request', text: `${entry.url} ${entry.reason}` };
    case 'response':
      if (!isFailedRequest(entry)) return undefined;
      return { kind: 'Failed request', text: `${entry.method} ${entry.url} ${entry.failure ?? entry.status}` };
    default:
      return undefined;
  }
}

function noticeOf(entry: JournalEntry): Pick<Notice, 'title' | 'text' | 'isFault'> | undefined {
  switch (entry.kind) {
    case 'refused':
      return { title: `${entry.action} was refused`, text: entry.reply, isFault: true };
    case 'control':
      if (entry.request) return { title: 'The agent asked for help', text: entry.request, isFault: false };
      if (entry.holder === 'person') return { title: 'A person took control', isFault: false };
      return { title: entry.isUnanswered ? 'The agent stopped waiting' : 'Control was given back', isFault: false };
    case 'tab':
      return entry.change === 'crashed' ? { title: `Tab ${entry.tab} crashed`, isFault: true } : undefined;
    case 'session':
      return entry.change === 'crashed' ? { title: 'The browser crashed or was closed', isFault: true } : undefined;
    default:
      return undefined;
  }
}

function append({ steps, trimmed }: History, step: Step | Notice): Pick<History, 'steps' | 'trimmed'> {
  return { steps: [...steps, step].slice(-MAX_STEPS), trimmed: trimmed || steps.length === MAX_STEPS };
}

function extend(history: History, entry: JournalEntry): History {
  const { pending } = history;
  if (entry.kind === 'session' && entry.change === 'closed') return { ...history, closed: true };
  const notice = noticeOf(entry);
  if (notice) return { ...history, ...append(history, { kind: 'notice', seq: entry.seq, at: entry.at, ...notice }) };
  if (entry.kind !== 'action') {
    const fault = faultOf(entry);
    return fault ? { ...history, pending: [...pending, { ...fault, seq: entry.seq }].slice(-MAX_FAULTS) } : history;
  }
  const caused = ({ seq }: Fault): boolean => seq > entry.since;
  return {
    ...append(history, { ...entry, faults: pending.filter(caused) }),
    pending: pending.filter((fault) => !caused(fault)),
  };
}

/** `EventSource` cannot send the key. Entries are the events with an `id`; their data is one line. */
async function readEntries(body: ReadableStream<BufferSource>, take: (entries: JournalEntry[]) => void): Promise<void> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const events = (rest + chunk.value).split('\n\n');
    rest = events.pop() ?? '';
    take(events.filter((event) => event.startsWith('id:')).map((event) => JSON.parse(event.slice(event.indexOf('{')))));
  }
}

export function useHistory(id: string, live: boolean): History {
  const [history, setHistory] = useState<History>({ steps: [], trimmed: false, pending: [] });
  const seen = useRef(0);
  const follow = async (signal: AbortSignal): Promise<void> => {
    const { body } = await request(`/v1/sessions/${id}/journal?since=${seen.current}`, { signal });
    if (!body) return;
    await readEntries(body, (entries) => {
      seen.current = entries.at(-1)?.seq ?? seen.current;
      setHistory((before) => entries.reduce(extend, before));
    });
  };
  useRepeat(live && !history.closed && follow, RETRY_MS, [id]);
  return history;
}
