/** Says how a step differs from the capsule's, so that a person can act on it. */
import { shorten } from '../../protocol/text.js';
import { type CapsuleArchive, type Divergence, digestLine, type Exchange, type Observed } from '../file/format.js';
import { headOf, type SentRequest, sortedUrl } from '../file/request-key.js';
import { domDifferences } from './dom-difference.js';
import { aroundDifference, firstLines, sharedStart, surplus } from './excerpts.js';

export interface Difference {
  archive: CapsuleArchive;
  step: number;
  expected: Observed;
  actual: Observed;
  /** The requests that the capsule had no answer for. */
  unmatched: SentRequest[];
  /** Whether to compare the pictures. */
  pixels: boolean;
}

type Finding = Omit<Divergence, 'step'>;

const MAX_REQUESTS = 10;

const requestText = ({ method, url }: Pick<SentRequest, 'method' | 'url'>): string => `${method} ${url}`;
const withoutQuery = (url: string): string => url.replace(/\?.*/s, '');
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

function unmatchedRequest(asked: SentRequest, { manifest, files }: CapsuleArchive, missing: Set<string>): Finding {
  const type = 'unmatched_request';
  const lacks = `The capsule has no answer for ${shorten(requestText(asked), 200)}`;
  const near = nearest(asked, manifest.networkTranscript.entries, missing);
  if (!near) return { type, details: `${lacks}.`, actual: shorten(requestText(asked), 200) };
  const parts = [
    ['method', near.method, asked.method],
    ['URL', sortedUrl(near.url), sortedUrl(asked.url)],
    ['body', files.get(near.postData ?? '')?.toString() ?? '', asked.body?.toString() ?? ''],
    ['headers', headOf(near), headOf(asked)],
  ] as const;
  const [part, was, is] = parts.find(([, before, after]) => before !== after) ?? [];
  if (!part) {
    const details = `${lacks}: the page asked for it more often than in the capture.`;
    return { type, details, actual: shorten(requestText(asked), 200) };
  }
  const details = `${lacks}. The nearest recorded request differs in its ${part}.`;
  const isInLine = part === 'method' || part === 'URL';
  return {
    type,
    details,
    ...(isInLine ? aroundDifference(requestText(near), requestText(asked)) : aroundDifference(was, is)),
  };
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

async function pixelDifference(expected: Buffer, actual: Buffer): Promise<Finding[]> {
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

export async function explain({ archive, expected, actual, unmatched, pixels }: Difference): Promise<Finding[]> {
  const missing = surplus(expected.network, actual.network);
  const moved = expected.url === actual.url ? '' : ` The page is at ${actual.url}, not ${expected.url}.`;
  return [
    ...unmatched.slice(0, MAX_REQUESTS).map((asked) => unmatchedRequest(asked, archive, new Set(missing))),
    ...domDifferences(expected.dom, actual.dom).map(
      (found): Finding => ({ type: 'dom_mismatch', ...found, details: found.details + shorten(moved, 400) }),
    ),
    ...accessibilityDifference(expected.accessibility, actual.accessibility),
    ...networkDifference(missing, surplus(actual.network, expected.network)),
    ...(pixels ? await pixelDifference(expected.screenshot, actual.screenshot) : []),
  ];
}
