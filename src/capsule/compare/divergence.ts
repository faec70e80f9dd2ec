/** Says how a step differs from the capsule's, so that a person can act on it. */
import { shorten } from '../../protocol/text.js';
import { type CapsuleArchive, digestLine, type Exchange, type Finding, type Observed } from '../file/format.js';
import { headOf, type SentRequest, sortedUrl, withoutQuery } from '../file/request-key.js';
import { fits } from '../file/wildcard.js';
import { domDifferences } from './dom-difference.js';
import { aroundDifference, type Excerpts, firstLines, sharedStart, surplus } from './excerpts.js';

interface Difference {
  archive: CapsuleArchive;
  expected: Observed;
  actual: Observed;
  /** The requests that the capsule had no answer for. */
  unmatched: SentRequest[];
}

const MAX_REQUESTS = 10;

const requestText = ({ method, url }: Pick<SentRequest, 'method' | 'url'>): string => `${method} ${url}`;
const depthOf = (line: string): number => line.length - line.trimStart().length;

/** The likeliest is one to the same path that this step should have made and did not. */
function nearest(asked: SentRequest, recorded: Exchange[], missing: Set<string>): Exchange | undefined {
  let best: { exchange: Exchange; score: number } | undefined;
  for (const exchange of recorded) {
    const score =
      8 * Number(withoutQuery(exchange.url) === withoutQuery(asked.url)) +
      4 * Number(missing.has(digestLine(exchange))) +
      2 * Number(exchange.resourceType === asked.resourceType) +
      Number(exchange.method === asked.method) +
      sharedStart(exchange.url, asked.url) / asked.url.length;
    if (!best || score > best.score) best = { exchange, score };
  }
  return best?.exchange;
}

/** The first part in which a request differs from a recorded one. */
export function requestDifference(
  { files }: CapsuleArchive,
  recorded: Exchange,
  sent: SentRequest,
): (Excerpts & { part: string }) | undefined {
  const parts = [
    ['method', recorded.method, sent.method],
    ['URL', sortedUrl(recorded.url), sortedUrl(sent.url)],
    ['body', files.get(recorded.postData ?? '')?.toString() ?? '', sent.body?.toString() ?? ''],
    ['headers', headOf(recorded), headOf(sent)],
  ] as const;
  const [part, was, is] = parts.find(([, before, after]) => !fits(before, after)) ?? [];
  if (!part) return undefined;
  const isInLine = part === 'method' || part === 'URL';
  return {
    part,
    ...(isInLine ? aroundDifference(requestText(recorded), requestText(sent)) : aroundDifference(was, is)),
  };
}

function unmatchedRequest(sent: SentRequest, archive: CapsuleArchive, missing: Set<string>): Finding {
  const type = 'unmatched_request';
  const actual = shorten(requestText(sent), 200);
  const lacks = `The capsule has no answer for ${actual}`;
  const near = nearest(sent, archive.manifest.networkTranscript.entries, missing);
  if (!near) return { type, details: `${lacks}.`, actual };
  const { part, ...sides } = requestDifference(archive, near, sent) ?? {};
  if (!part) return { type, details: `${lacks}: the page asked for it more often than in the capture.`, actual };
  return { type, details: `${lacks}. The nearest recorded request differs in its ${part}.`, ...sides };
}

function accessibilityDifference(expected: string, actual: string): Finding[] {
  if (expected === actual) return [];
  const [before, after] = [expected.split('\n'), actual.split('\n')];
  const at = sharedStart(before, after);
  const depth = Math.max(depthOf(before[at] ?? ''), depthOf(after[at] ?? ''));
  const parent = before.slice(0, at).findLast((line) => depthOf(line) < depth);
  const place = `line ${at + 1}${parent ? `, under ${shorten(parent.trim().slice(2), 80)}` : ''}`;
  const [gone, added] = [surplus(before, after), surplus(after, before)];
  const isMoved = !gone.length && !added.length;
  const shown = (lines: string[], changed: string[]): string[] =>
    (isMoved ? lines.slice(at, at + 3) : changed).map((line) => line.trim());
  const details = `The accessibility view ${isMoved ? 'is in another order' : 'differs'} at ${place}.`;
  return [{ type: 'accessibility_mismatch', details, ...firstLines(shown(before, gone), shown(after, added)) }];
}

function networkDifference(missing: string[], extra: string[]): Finding[] {
  if (!missing.length && !extra.length) return [];
  const details = [
    ...(missing.length
      ? [`${missing.length} of this step's recorded requests or socket messages did not happen.`]
      : []),
    ...(extra.length ? [`${extra.length} happened that the capture did not have at this step.`] : []),
  ].join(' ');
  const readable = (lines: string[]): string[] => lines.map((line) => line.replace(/ [\da-f]{64} \S+$/, ''));
  return [{ type: 'network_digest_mismatch', details, ...firstLines(readable(missing), readable(extra)) }];
}

export async function pixelDifference(expected: Buffer, actual: Buffer): Promise<Finding[]> {
  if (expected.equals(actual)) return [];
  const type = 'screenshot_mismatch';
  const { pictureDifference, sizeText } = await import('./picture-difference.js');
  const diff = pictureDifference(expected, actual);
  if (!diff)
    return [{ type, details: 'The pictures differ in size.', expected: sizeText(expected), actual: sizeText(actual) }];
  const [box] = diff.regions;
  if (!box) return [];
  const where = `The largest area is ${box.width}×${box.height} at ${box.x},${box.y}.`;
  return [{ type, details: `${diff.diffPixels} of ${diff.totalPixels} pixels differ. ${where}` }];
}

export function explain({ archive, expected, actual, unmatched }: Difference): Finding[] {
  const missing = surplus(expected.network, actual.network);
  const moved = expected.url === actual.url ? '' : ` The page is at ${actual.url}, not ${expected.url}.`;
  return [
    ...unmatched.slice(0, MAX_REQUESTS).map((asked) => unmatchedRequest(asked, archive, new Set(missing))),
    ...domDifferences(expected.dom, actual.dom).map(
      (found): Finding => ({ type: 'dom_mismatch', ...found, details: found.details + shorten(moved, 400) }),
    ),
    ...accessibilityDifference(expected.accessibility, actual.accessibility),
    ...networkDifference(missing, surplus(actual.network, expected.network)),
  ];
}
