/** A tab's scripts and the files that go with them, read only when a place in the code is asked for. */
import type { Protocol } from 'devtools-protocol';
import { type CdpSession, ignoreGone } from '../cdp.js';
import type { Session } from '../session.js';
import type { Tab } from '../tab.js';

export type Script = Protocol.Debugger.ScriptParsedEvent & { cdp: CdpSession };

const FILE_CHARS = 30_000_000;
const FETCH_MS = 10_000;

/** The debugger is on only for the length of `work`, and never pauses the page. Undefined where it is not allowed. */
async function withDebugger<Value>(cdp: CdpSession, work: () => Promise<Value>): Promise<Value | undefined> {
  try {
    await Promise.all([cdp.send('Debugger.setSkipAllPauses', { skip: true }), cdp.send('Debugger.enable', {})]);
    // Some of the debugger's commands overtake others, so none is sent until it is on.
    return await work();
  } catch (error) {
    return ignoreGone(error);
  } finally {
    await cdp.send('Debugger.disable').catch(ignoreGone);
  }
}

/** Oldest first. Undefined in a person's browser, whose extension does not let the debugger through. */
export async function listScripts(session: Session, tab: Tab): Promise<Script[] | undefined> {
  if (session.source.isPersonal) return undefined;
  const lists = [...tab.processes].map(async (cdp) => {
    const scripts: Script[] = [];
    const stop = cdp.on('Debugger.scriptParsed', (script) => script.url && scripts.push({ ...script, cdp }));
    await withDebugger(cdp, async () => undefined).finally(stop);
    return scripts.sort((a, b) => Number(a.scriptId) - Number(b.scriptId));
  });
  return (await Promise.all(lists)).flat();
}

export async function sourceOf({ cdp, scriptId }: Script): Promise<string | undefined> {
  return (await withDebugger(cdp, () => cdp.send('Debugger.getScriptSource', { scriptId })))?.scriptSource;
}

/** Runs in the page's isolated world, so it may use nothing from around it. */
async function fetchText(url: string, limit: number, ms: number): Promise<string | undefined> {
  // A script and its map must be of one build, and the page's cache must stay as it is.
  const options = { cache: 'no-store', signal: AbortSignal.timeout(ms) } as const;
  const response = await fetch(url, options);
  const reader = response.ok && response.body?.pipeThrough(new TextDecoderStream()).getReader();
  if (!reader) return undefined;
  let text = '';
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    text += piece.value;
    if (text.length > limit) return reader.cancel().then(() => undefined);
  }
  return text;
}

/** The tab fetches it, so that it has the tab's cookies and every hop passes the URL rules. */
export async function loadFile(session: Session, tab: Tab, url: string): Promise<string | undefined> {
  // A data URL is decoded here, and reaches no network.
  if (url.startsWith('data:'))
    return fetch(url).then(
      (response) => response.text(),
      () => undefined,
    );
  const uniqueContextId = tab.frames.main.world?.uniqueId;
  // A capsule holds every request of its tab, and must not get ours.
  if (!uniqueContextId || session.clockDriver || !/^https?:/.test(url) || session.policy.refusal(url)) return undefined;
  tab.network.ownFetches.add(url);
  const answer = await tab.cdp
    .send('Runtime.callFunctionOn', {
      functionDeclaration: String(fetchText),
      arguments: [url, FILE_CHARS, FETCH_MS].map((value) => ({ value })),
      uniqueContextId,
      awaitPromise: true,
      returnByValue: true,
    })
    .catch(ignoreGone)
    .finally(() => tab.network.ownFetches.delete(url));
  return answer?.exceptionDetails ? undefined : answer?.result.value;
}
