/** What someone should know before they share a capsule. No message quotes a value. */
import { type CapsuleArchive, type Exchange, type Manifest, REDACTED } from './format.js';

export interface Remark {
  path: string;
  message: string;
}

type Remarks = Generator<Remark>;

const STORES = ['cookies', 'localStorage', 'sessionStorage', 'indexedDB'] as const;

function* ofUrl(path: string, url: string): Remarks {
  if (/^[^#]*\?[^#]/.test(url)) yield { path, message: 'Its query may hold tokens or personal data.' };
  else if (/#[^=]*=|^\w+:\/\/[^/]*@/.test(url)) yield { path, message: 'It may hold a token or a password.' };
}

function* ofHeaders(path: string, headers: Exchange['headers']): Remarks {
  for (const [name, value] of Object.entries(headers))
    if (value.includes(REDACTED)) yield { path: `${path}.${name}`, message: 'A credential was here, and is redacted.' };
}

function* ofState({ initialState }: Manifest): Remarks {
  for (const store of STORES)
    if (initialState[store].some((each) => !('entries' in each) || each.entries.length))
      yield { path: `initialState.${store}`, message: 'The values are stored, and may be enough to sign in.' };
  yield* ofUrl('initialState.url', initialState.url);
  if (!initialState.unsupportedState.length)
    yield {
      path: 'initialState.unsupportedState',
      message: "Nothing is listed as left out, but a capsule never holds the browser's cache.",
    };
}

function* ofExchange(path: string, { url, headers, postData, response, error }: Exchange): Remarks {
  yield* ofUrl(`${path}.url`, url);
  yield* ofHeaders(`${path}.headers`, headers);
  if (postData) yield { path: `${path}.postData`, message: "The request's body is stored." };
  if (!response && !error) yield { path, message: 'It has neither a response nor an error.' };
  if (!response) return;
  yield* ofHeaders(`${path}.response.headers`, response.headers);
  if (response.cookies?.length)
    yield { path: `${path}.response.cookies`, message: 'The cookies that scripts could read are stored.' };
  yield {
    path: `${path}.response.body`,
    message: "The response's body is stored, and may hold tokens or personal data.",
  };
}

function* ofLog({ log }: Manifest): Remarks {
  const received = log.filter((entry) => entry.kind === 'socket' && entry.event.data).length;
  if (received) yield { path: 'log', message: `Messages from WebSockets and event streams are stored: ${received}.` };
  for (const [index, entry] of log.entries()) {
    if (entry.kind === 'act' && entry.uploads)
      yield { path: `log[${index}].uploads`, message: 'The uploaded files are stored.' };
    if (entry.kind === 'answer' && entry.text)
      yield { path: `log[${index}].text`, message: 'The answer to a prompt is stored.' };
    if (entry.kind === 'act' && (entry.action === 'browser_type' || entry.action === 'browser_evaluate'))
      yield { path: `log[${index}].input`, message: 'What was typed or evaluated is stored, except for secrets.' };
  }
}

export function* warningsOf({ manifest, files }: CapsuleArchive): Remarks {
  yield* ofState(manifest);
  for (const [index, exchange] of manifest.networkTranscript.entries.entries())
    yield* ofExchange(`networkTranscript.entries[${index}]`, exchange);
  yield* ofLog(manifest);
  for (const [index, { sent, artifacts }] of manifest.steps.entries()) {
    if (sent.some((line) => !line.startsWith('DOWNLOAD ')))
      yield { path: `steps[${index}].sent`, message: 'What the page sent on its sockets is stored.' };
    const shown = files.get(artifacts.screenshot)?.length ? 'The screenshot, DOM' : 'The DOM';
    yield {
      path: `steps[${index}].artifacts.screenshot`,
      message: `${shown} and accessibility text show what was on the page.`,
    };
  }
  for (const [index, message] of manifest.warnings.entries()) yield { path: `warnings[${index}]`, message };
}
