/** What a step's traffic says of a new build itself: files that it lacks, and code of its own that did not run. */
import { shorten } from '../../protocol/text.js';
import type { CapsuleArchive, Finding } from '../file/format.js';
import { type LivePattern, namesServer } from './live-patterns.js';
import type { FrontEnd } from './new-build/front-end.js';
import { recordedCode } from './new-build/recorded-code.js';
import { isReported, type Played } from './traffic-player.js';

const MAX_REQUESTS = 10;

export function missingFiles(answered: Played[]): Finding[] {
  const findings = answered.filter(isReported).flatMap(({ sent, exchange, answer }): Finding[] => {
    const status = answer?.from === 'build' ? answer.response.status : 0;
    if (status < 400 || (exchange?.response?.status ?? 0) >= 400) return [];
    return [{ type: 'failed_request', details: `Failed request: GET ${shorten(sent.url, 200)} ${status}` }];
  });
  return findings.slice(0, MAX_REQUESTS);
}

/** @param played all the replay's requests so far */
export function untestedCode(
  archive: CapsuleArchive,
  answered: Played[],
  played: Played[],
  { frontEnd, live = [] }: { frontEnd?: FrontEnd | undefined; live?: LivePattern[] | undefined },
): Finding[] {
  const known = [...archive.manifest.networkTranscript.entries, ...played].map(({ url }) => url);
  const liveUrls = known.filter((url) => live.some(({ matches }) => matches(url)));
  const origins = new Set([frontEnd?.recordedOrigin, ...liveUrls.map((url) => URL.parse(url)?.origin)]);
  const isOfLiveOrigin = (url: URL): boolean => origins.has(url.origin) || live.some((each) => namesServer(each, url));
  const served = answered.flatMap(({ sent, exchange, answer }) =>
    exchange && answer?.from === 'capsule' && isOfLiveOrigin(new URL(sent.url)) ? [exchange] : [],
  );
  const remedy = frontEnd ? 'Only the back end can render that page.' : 'Use --against, or add a pattern for it.';
  return recordedCode(archive, served, remedy);
}
