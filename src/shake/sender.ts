/** The line of the app's own code that sent a request. */
import { Sources } from '../browser/debug/sources.js';
import type { Session } from '../browser/session.js';
import type { CapsuleArchive } from '../capsule/file/format.js';
import type { FrontEnd } from '../capsule/replay/new-build/front-end.js';
import { bodyOf } from '../capsule/replay/new-build/recorded-code.js';
import type { Played } from '../capsule/replay/traffic-player.js';
import { pathOf } from './requests.js';

interface Replaying {
  session: Session;
  archive: CapsuleArchive;
  frontEnd: FrontEnd | undefined;
}

/** A line as long as this was not written by a person. */
const MINIFIED_COLUMN = 300;

/** A script or a source map. The recorded server is never asked for it. */
async function fileAt(url: string, { archive, frontEnd }: Replaying): Promise<string | undefined> {
  const head = { method: 'GET', url, headers: {}, resourceType: 'Script' };
  if (frontEnd?.serves(head)) return (await frontEnd.fetch(head, undefined))?.body.toString();
  const recorded = archive.manifest.networkTranscript.entries.find((each) => each.url === url);
  return recorded && bodyOf(archive, recorded).toString();
}

export async function senderOf({ request }: Played, replaying: Replaying): Promise<string | undefined> {
  const { session } = replaying;
  const tab = session.tabs.find(({ id }) => id === request.tabId);
  if (!tab || tab.dialog) return undefined;
  const sources = new Sources(session, tab, '', (url) => fileAt(url, replaying));
  const minified = new Map<string, string>();
  for (const { url, lineNumber, columnNumber } of request.callers ?? []) {
    if (!url) continue;
    const frame = { name: '', url, line: lineNumber + 1, column: columnNumber + 1 };
    const { at, isOwn, isMapped } = await sources.place(frame);
    if (!isOwn) continue;
    if (isMapped || frame.column < MINIFIED_COLUMN) return at;
    // The top of a stack is often a library's, so another script below it is the better guess.
    if (minified.size < 2 && !minified.has(url))
      minified.set(url, `${pathOf(frame)}:${frame.line}:${frame.column} as served`);
  }
  return [...minified.values()].at(-1);
}
