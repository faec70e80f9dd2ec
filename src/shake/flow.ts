/** A capsule's log as a row of actions, each with the requests that were sent before the next. */
import type { ActEntry, CapsuleArchive, Exchange } from '../capsule/file/format.js';
import { isScripted, type SentRequest } from '../capsule/file/request-key.js';
import { endpointOf, isWrite, requestName, sentOf } from './requests.js';

export interface FlowAction {
  act: ActEntry;
  /** Its entries in the log are those from `start` to before `end`. */
  start: number;
  end: number;
  /** The capsule's step that shows its result. */
  step: number;
  /** Those of scripts that succeeded. */
  requests: FlowRequest[];
  /** All that has been typed up to and with it. */
  typed: string[];
}

export interface FlowRequest {
  exchange: Exchange;
  sent: SentRequest;
  name: string;
  endpoint: string;
  isWrite: boolean;
  /** Whether the user's input sent it at once, by itself or through other such requests. */
  isPrompt: boolean;
  action: FlowAction;
}

const PROMPT_MS = 300;

export const opensPage = ({ act }: FlowAction): boolean => ['browser_navigate', 'browser_reload'].includes(act.action);

export function flowOf(archive: CapsuleArchive): FlowAction[] {
  const { log, networkTranscript } = archive.manifest;
  const actions: FlowAction[] = [];
  let step = 0;
  for (const [index, entry] of log.entries()) {
    if (entry.kind === 'step') step++;
    if (entry.kind !== 'act') continue;
    const previous = actions.at(-1);
    if (previous) previous.end = index;
    const { value } = entry.input;
    const typed = [...(previous?.typed ?? []), ...(typeof value === 'string' ? [value] : [])];
    actions.push({ act: entry, start: index, end: log.length, step, requests: [], typed });
  }
  const answered = new Map(log.flatMap((entry) => (entry.kind === 'response' ? [[entry.request, entry.at]] : [])));
  for (const exchange of networkTranscript.entries) {
    const action = actions.findLast(({ act }) => act.at <= exchange.timestamp);
    const succeeded = exchange.response && exchange.response.status < 300 && answered.has(exchange.index);
    if (!action || !succeeded || !isScripted(exchange)) continue;
    const sent = sentOf(archive, exchange);
    const name = requestName(sent);
    // An action's last part follows its wait for the page to settle, and gives no input.
    const inputs = [
      action.act,
      ...log
        .slice(action.start, action.end)
        .filter(({ kind }) => kind === 'resume')
        .slice(0, -1),
    ];
    const causes = [
      ...inputs.map(({ at }) => at),
      ...action.requests.flatMap((each) => (each.isPrompt && answered.get(each.exchange.index)) || []),
    ];
    const isPrompt =
      !opensPage(action) && causes.some((at) => at <= exchange.timestamp && exchange.timestamp <= at + PROMPT_MS);
    const isWriting = isWrite(sent) || exchange.response?.status === 201;
    action.requests.push({ exchange, sent, name, endpoint: endpointOf(name), isWrite: isWriting, isPrompt, action });
  }
  return actions;
}
