/** Takes credentials out of a capture in such a way that it still replays. The draft itself is not changed. */

import { replaceUrlCredentials } from '../../policy/credentials.js';
import type { Rewrite } from '../../policy/echoes.js';
import type { Draft, Recorded } from '../file/draft.js';
import { type Entry, type InitialState, type Manifest, REDACTED } from '../file/format.js';
import { withoutBoxedCode } from './code-boxes.js';
import { CREDENTIAL_HEADER, cookieOf, type Secret, secretsOf, tokensOf } from './credentials.js';
import { inPressedKeys } from './keys.js';
import { inTurn, tokenToWildcards, toStandIn, wordToWildcard } from './stand-ins.js';
import { startingCookies } from './starting-cookies.js';
import { tokensToStandIns } from './tokens.js';

type Headers = Recorded['headers'];
type DraftStep = Draft['steps'][number];

/** A replay compares these exactly, and they hold media types. */
const MATCHED_HEADER = /^(accept|content-type|range)$/;
const ORIGIN = /^(\w+:\/\/[^/@]*(?=\/))?(.*)$/s;
const BINARY_SEND = /^(SEND .* )([A-Za-z\d+/]+={0,2})$/;
const PLACEHOLDER = /(\{\{secret:\w+\}\})/;

function inBytes(bytes: Buffer, rewrite: Rewrite): Buffer {
  const text = bytes.toString('latin1');
  const rewritten = rewrite(text);
  return rewritten === text ? bytes : Buffer.from(rewritten, 'latin1');
}

function inBase64(data: string, rewrite: Rewrite): string {
  const bytes = Buffer.from(data, 'base64');
  const rewritten = inBytes(bytes, rewrite);
  return rewritten === bytes ? data : rewritten.toString('base64');
}

function inData<Value>(value: Value, rewrite: Rewrite): Value {
  if (typeof value === 'string') return rewrite(value) as Value;
  if (Array.isArray(value)) return value.map((each) => inData(each, rewrite)) as Value;
  if (!value || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, inData(each, rewrite)])) as Value;
}

function inEntry(entry: Entry, rewrite: Rewrite): Entry {
  if (entry.kind === 'answer') return { ...entry, text: rewrite(entry.text) };
  if (entry.kind === 'act') {
    const aroundPlaceholders: Rewrite = (text) =>
      text
        .split(PLACEHOLDER)
        .map((part, index) => (index % 2 ? part : rewrite(part)))
        .join('');
    const uploads = entry.uploads?.map((files) =>
      files.map((file) => ({ ...file, name: rewrite(file.name), data: inBase64(file.data, rewrite) })),
    );
    return { ...entry, input: inData(entry.input, aroundPlaceholders), ...(uploads && { uploads }) };
  }
  if (entry.kind !== 'socket') return entry;
  const event = inData(entry.event, rewrite);
  if (entry.event.binary) event.data = inBase64(entry.event.data ?? '', rewrite);
  return { ...entry, event };
}

function inSnapshots(step: DraftStep, rewrite: Rewrite): DraftStep {
  return { ...step, url: rewrite(step.url), dom: rewrite(step.dom), accessibility: rewrite(step.accessibility) };
}

function everywhere(draft: Draft, rewrite: Rewrite): Draft {
  const requests = draft.requests.map(({ response, ...request }): Recorded => {
    const { url, headers, body } = request;
    const asked = { ...request, ...inData({ url, headers }, rewrite), body: body && inBytes(body, rewrite) };
    if (!response) return asked;
    const { body: answer, ...head } = response;
    return { ...asked, response: { ...inData(head, rewrite), body: inBytes(answer, rewrite) } };
  });
  const inSent: Rewrite = (line) =>
    rewrite(line).replace(BINARY_SEND, (_, head, data) => head + inBase64(data, rewrite));
  const steps = draft.steps.map((step) => ({
    ...inSnapshots(step, rewrite),
    ...inData({ label: step.label, warnings: step.warnings }, rewrite),
    sent: step.sent.map(inSent),
  }));
  const { initialState, screenshotMasks } = draft.start;
  return {
    ...draft,
    start: { ...draft.start, ...inData({ initialState, screenshotMasks }, rewrite) },
    requests,
    log: inPressedKeys(draft.log, rewrite).map((entry) => inEntry(entry, rewrite)),
    steps,
    warnings: draft.warnings.map(rewrite),
  };
}

function withoutCredentials(headers: Headers, rewrite: Rewrite = String): Headers {
  const stored = (name: string, value: string): string => {
    if (CREDENTIAL_HEADER.test(name)) return REDACTED;
    return MATCHED_HEADER.test(name) ? value : rewrite(value);
  };
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, stored(name, value)]));
}

function withWildcards({ response, ...request }: Recorded, rewrite: Rewrite, isCookieRead: boolean): Recorded {
  // A wildcard in the host would answer requests to any site.
  const url = request.url.replace(ORIGIN, (_, origin = '', rest) => origin + rewrite(rest));
  const body = request.body && inBytes(request.body, rewrite);
  const asked: Recorded = { ...request, url, body, headers: withoutCredentials(request.headers, rewrite) };
  if (url !== request.url || body !== request.body) asked.redacted = true;
  if (!response) return asked;
  const cookies = isCookieRead ? response.cookies.filter((line) => !cookieOf(line).httpOnly) : [];
  const headers = withoutCredentials(response.headers);
  if (response.cookies.length) headers['set-cookie'] = REDACTED;
  return { ...asked, response: { ...response, headers, cookies } };
}

/** A wildcard cannot stand inside base64, so it stands for the whole of a binary message. */
function sentWithWildcards(line: string, rewrite: Rewrite): string {
  return rewrite(
    line.replace(BINARY_SEND, (_, head, data) => head + (inBase64(data, rewrite) === data ? data : REDACTED)),
  );
}

/** The accessibility tree leaves out what is `aria-hidden`, which a picture still shows. */
function shownText({ accessibility, dom }: DraftStep): string {
  return `${accessibility}\n${dom.replace(/<(script|style)\b.*?<\/\1>|<[^>]*>/gs, '\n')}`;
}

function withoutScreenshots(draft: Draft, rewrite: Rewrite, typed: string[]): Draft {
  const warnings = [...draft.warnings];
  const steps = draft.steps.map((given, index) => {
    const step = withoutBoxedCode(given, typed) ?? given;
    const shown = shownText(step);
    if (!step.screenshot.length || (step === given && rewrite(shown) === shown)) return step;
    const warning = `Step ${index} has no screenshot, since the page showed a secret.`;
    warnings.push(warning);
    return { ...step, screenshot: Buffer.alloc(0), warnings: [...step.warnings, warning] };
  });
  return { ...draft, steps, warnings };
}

function leftBehind({ requests, log, start, steps }: Draft, { name, value }: Secret): string[] {
  const rewrite = wordToWildcard(value);
  let isLeft = false;
  const look: Rewrite = (text) => {
    isLeft ||= rewrite(text) !== text;
    return text;
  };
  for (const { response } of requests) if (response) inData([response.headers, response.body.toString('latin1')], look);
  for (const entry of log) inEntry(entry, look);
  inData([start.initialState, steps.map(({ label }) => label)], look);
  const warning = `The secret ${name} is short or is one of the app's own words, so it stays in responses, actions and stored state.`;
  return isLeft ? [warning] : [];
}

/** A weak secret stays in most actions, but an address says plainly which of its parts is the password. */
function withoutUrlPasswords(draft: Draft, weak: Secret[]): Draft {
  const inUrl: Rewrite = (url) =>
    replaceUrlCredentials(url, (value) =>
      encodeURIComponent(weak.find((secret) => secret.value === value)?.standIn ?? value),
    );
  const log = draft.log.map((entry) =>
    entry.kind === 'act' && typeof entry.input.url === 'string'
      ? { ...entry, input: { ...entry.input, url: inUrl(entry.input.url) } }
      : entry,
  );
  return withState({ ...draft, log }, { url: inUrl(draft.start.initialState.url) });
}

function withState(draft: Draft, change: Partial<InitialState>): Draft {
  return { ...draft, start: { ...draft.start, initialState: { ...draft.start.initialState, ...change } } };
}

export function redact(draft: Draft): Draft & Pick<Manifest, 'standIns'> {
  const secrets = secretsOf(draft);
  const weak = secrets.filter(({ isWeak }) => isWeak);
  const strong = secrets.filter(({ isWeak }) => !isWeak);
  const standIns = strong.map(({ value, standIn }) => toStandIn(value, standIn));
  const tokens = draft.keepCredentials ? undefined : tokensToStandIns(draft);
  if (tokens) standIns.push(tokens);
  const outStrong = inTurn(standIns);
  const outWeak = inTurn(weak.map(({ value }) => wordToWildcard(value)));
  const typed = secrets.filter(({ isTyped }) => isTyped).map(({ value }) => value);
  const unseen = secrets.length || tokens ? withoutScreenshots(draft, inTurn([outStrong, outWeak]), typed) : draft;
  const replaced = standIns.length ? everywhere(unseen, outStrong) : unseen;
  const outTokens = inTurn(tokensOf(replaced).map(tokenToWildcards));
  const stood = withState(weak.length ? withoutUrlPasswords(replaced, weak) : replaced, {
    cookies: startingCookies(replaced),
  });
  const outBoth = inTurn([outTokens, outWeak]);
  // A warning may quote a request's URL. Its other words are our own, and a weak secret may be among them.
  const inWarning: Rewrite = (warning) => warning.replace(/\w+:\/\/\S+/g, outBoth);
  return {
    ...stood,
    requests: stood.requests.map((request) => withWildcards(request, outBoth, draft.isCookieRead)),
    steps: stood.steps.map((step) => ({
      ...inSnapshots(step, outWeak),
      sent: step.sent.map((line) => sentWithWildcards(line, outBoth)),
      warnings: step.warnings.map(inWarning),
    })),
    warnings: [...stood.warnings.map(inWarning), ...weak.flatMap((secret) => leftBehind(stood, secret))],
    standIns: Object.fromEntries(secrets.filter(({ isTyped }) => isTyped).map(({ name, standIn }) => [name, standIn])),
  };
}
