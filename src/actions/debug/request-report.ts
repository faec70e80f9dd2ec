/** One request in full, with its credentials masked. */

import { within } from '../../async/waiting.js';
import { sourcesOf } from '../../browser/debug/sources.js';
import { type Body, type RequestDetail, requestBody, responseBody } from '../../browser/network/request-details.js';
import type { Session } from '../../browser/session.js';
import type { Tab } from '../../browser/tab.js';
import { TabwrightError } from '../../errors.js';
import { type Headers, maskedBody, maskedHeaders } from '../../policy/masking.js';
import type { RequestFacts } from '../../protocol/journal.js';
import { charsWithin, printable, quote, shorten, VIEW_BUDGET } from '../../protocol/text.js';
import { placeText } from './places.js';

export interface RequestReport extends RequestFacts {
  sentBy: string | undefined;
  timing: string | undefined;
  requestHeaders: Headers;
  responseHeaders: Headers;
  /** This page of the bodies, or of a WebSocket's messages. */
  parts: { title: string; text: string }[];
  /** What could not be read, and why. */
  gaps: string[];
  cursor: string | undefined;
  isContinued: boolean;
}

const READ_MS = 3000;
const BODY_CHARS = 2_000_000;
const BODY_BUDGET = 1200;
/** The browser adds these to every request. */
const ROUTINE_HEADER = /^(sec-(ch|fetch)-|(accept-(encoding|language)|connection|keep-alive|host|user-agent|date)$)/;

export function detailOf(session: Session, id: string): { tab: Tab; detail: RequestDetail } | undefined {
  const tab = session.tabs.find(({ network }) => network.details.get(id));
  const detail = tab?.network.details.get(id);
  return tab && detail && { tab, detail };
}

/** Masked before it is cut, so that no cut leaves half of a secret. */
export function shownBody({ redactor }: Session, detail: RequestDetail, text: string): string {
  return redactor.text(maskedBody(shorten(text, BODY_CHARS), [detail.requestHeaders, detail.responseHeaders]));
}

export function requestLine({
  id,
  method,
  url,
  status,
  statusText,
  failure,
  durationMs,
  resourceType,
  isMocked,
}: RequestFacts): string {
  const answer = [status, statusText, failure && `FAILED ${printable(failure)}`].filter(Boolean).join(' ') || 'pending';
  return `${method} ${shorten(url, 300)} -> ${answer}${isMocked ? ' (mocked)' : ''}${durationMs === undefined ? '' : ` ${durationMs}ms`} [${resourceType}] [${id}]`;
}

export async function reportRequest(session: Session, id: string, offset: number): Promise<RequestReport> {
  const found = detailOf(session, id);
  if (!found) {
    const reason = `The request ${id} is unknown, or no longer kept: each open tab keeps its latest.`;
    throw new TabwrightError('NOT_FOUND', reason, 'List the requests, or make it again.');
  }
  const { tab, detail } = found;
  const { method, url, resourceType, status, statusText, failure, durationMs, isMocked } = detail.facts;
  const sources = detail.at >= tab.network.documentAt ? sourcesOf(session, tab) : undefined;
  const sender = sources && (await within(READ_MS, sources.ownPlace(detail.stack)));
  const { parts, gaps } = await partsOf(session, detail);
  if (detail.blockedBy) gaps.unshift(`The browser blocked it: ${detail.blockedBy}.`);
  if (detail.stack && !sources) gaps.push('The code that sent it has gone with its page.');
  if (session.source.isPersonal)
    gaps.push("The extension does not pass on headers, timing, a request's body or the code that sent it.");
  const shown = (headers: Headers): Headers =>
    maskedHeaders(Object.fromEntries(Object.entries(headers).filter(([name]) => !ROUTINE_HEADER.test(name))));
  return {
    ...session.redactor.stored({ id, method, url, resourceType, status, statusText, failure, durationMs, isMocked }),
    sentBy: sender && placeText(sender),
    timing: timingText(detail),
    requestHeaders: session.redactor.data(shown(detail.requestHeaders)),
    responseHeaders: session.redactor.data(shown(detail.responseHeaders)),
    ...pageOf(parts, offset),
    gaps,
    isContinued: offset > 0,
  };
}

async function partsOf(session: Session, detail: RequestDetail): Promise<Pick<RequestReport, 'parts' | 'gaps'>> {
  const parts: RequestReport['parts'] = [];
  const gaps: string[] = [];
  const add = (title: string, body: Body | undefined): void => {
    if (!body)
      gaps.push(`${title}: the browser does not have it. It has not ended, is too large, or went with its page.`);
    else if ('bytes' in body) parts.push({ title: `${title} (${body.bytes} bytes, not text)`, text: '' });
    else {
      const isCut = body.isCut || body.text.length > BODY_CHARS;
      parts.push({ title: isCut ? `${title} (only its start)` : title, text: shownBody(session, detail, body.text) });
    }
  };
  const { messages, messageCount = 0, facts, failedBody } = detail;
  if (messages) {
    if (messageCount > messages.length) gaps.push(`${messageCount - messages.length} older messages are not kept.`);
    for (const { isSent, body } of messages) add(isSent ? 'Sent' : 'Received', body);
    return { parts, gaps };
  }
  if (detail.hasRequestBody) add('Request body', await within(READ_MS, requestBody(detail)));
  if (facts.status === undefined) return { parts, gaps };
  const whole = facts.status === 204 ? { text: '' } : await within(READ_MS, responseBody(detail));
  add('Response body', whole ?? (failedBody && (await within(0, failedBody))));
  return { parts, gaps };
}

/** The cursor counts characters through all of the parts, and one for the end of each. */
function pageOf(all: RequestReport['parts'], offset: number): Pick<RequestReport, 'parts' | 'cursor'> {
  const parts: RequestReport['parts'] = [];
  const joined = all.map(({ text }) => `${text}\n`).join('');
  if (offset > joined.length)
    throw new TabwrightError('BAD_INPUT', 'The cursor is past the end.', 'Ask again without it.');
  // Quoting makes text longer, and what it adds is paid for by reading less.
  const budget = offset ? VIEW_BUDGET : BODY_BUDGET;
  const rest = joined.slice(offset, offset + charsWithin(joined.slice(offset), budget));
  const end = offset + Math.ceil(rest.length * Math.min(1, (rest.length + 200) / JSON.stringify(rest).length));
  let start = 0;
  for (const { title, text } of all) {
    const piece = text.slice(Math.max(0, offset - start), Math.max(0, end - start));
    if (piece || (!text && start >= offset && start < end))
      parts.push({ title: start < offset ? `${title}, continued` : title, text: piece });
    start += text.length + 1;
  }
  return { parts, cursor: end < joined.length - 1 ? String(end) : undefined };
}

function timingText({ timing }: RequestDetail): string | undefined {
  if (!timing) return undefined;
  const phases = {
    DNS: timing.dnsEnd - timing.dnsStart,
    connecting: timing.connectEnd - timing.connectStart,
    sending: timing.sendEnd - timing.sendStart,
    'waiting for the server': timing.receiveHeadersEnd - Math.max(timing.sendEnd, 0),
  };
  const spent = Object.entries(phases).filter(([, ms]) => ms >= 0.5);
  return spent.map(([phase, ms]) => `${Math.round(ms)} ms ${phase}`).join(', ') || undefined;
}

function headerLines(title: string, headers: Headers): string[] {
  const lines = Object.entries(headers).map(([name, value]) => `  ${shorten(name, 60)}: ${quote(value, 160)}`);
  const whole = lines.join('\n');
  const fitting = whole.slice(0, charsWithin(whole, 600)).split('\n').length;
  const more = lines.length > fitting ? [`  (and ${lines.length - fitting} more)`] : [];
  return lines.length ? [title, ...lines.slice(0, fitting), ...more] : [];
}

export function renderRequest(report: RequestReport): string {
  const head = [
    ...(report.sentBy ? [`Sent by: ${report.sentBy}`] : []),
    ...(report.timing ? [`Timing: ${report.timing}`] : []),
    ...report.gaps,
    ...headerLines('Request headers:', report.requestHeaders),
    ...headerLines('Response headers:', report.responseHeaders),
  ];
  return [
    requestLine(report),
    ...(report.isContinued ? [] : head),
    ...report.parts.map(({ title, text }) => `${title}: ${quote(text, Infinity)}`),
    ...(report.cursor ? [`(More: cursor="${report.cursor}")`] : []),
  ].join('\n');
}
