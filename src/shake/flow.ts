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
  action: FlowAction;
}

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
  const answered = new Set(log.flatMap((entry) => (entry.kind === 'response' ? entry.request : [])));
  for (const exchange of networkTranscript.entries) {
    const action = actions.findLast(({ act }) => act.at <= exchange.timestamp);
    const succeeded = exchange.response && exchange.response.status < 300 && answered.has(exchange.index);
    if (!action || !succeeded || !isScripted(exchange)) continue;
    const sent = sentOf(archive, exchange);
    const name = requestName(sent);
    action.requests.push({ exchange, sent, name, endpoint: endpointOf(name), isWrite: isWrite(sent), action });
  }
  return actions;
}
