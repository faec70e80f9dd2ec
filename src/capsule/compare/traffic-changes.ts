/** How what a back end would get differs between two builds, in the words of an action's reply. */
import { shorten } from '../../protocol/text.js';
import type { CapsuleArchive, Exchange, Finding } from '../file/format.js';
import type { SentRequest } from '../file/request-key.js';
import { requestDifference } from './divergence.js';
import { surplus } from './excerpts.js';

/** A request of the replay, with the recorded one whose answer it got. */
export interface Pairing {
  sent: SentRequest;
  exchange?: Exchange | undefined;
}

const MAX_REQUESTS = 10;
/** Headers that only an app's code sets. Their values are often credentials, or differ by design. */
const APP_HEADER = /^(authorization|x-(?!devtools|client-data).*|if-match|idempotency-key)$/;
const KEEP_ALIVE = /^SEND \S+ .{0,20}\bping\b.{0,20}$/i;

const named = ({ method, url }: Pick<SentRequest, 'method' | 'url'>): string => shorten(`${method} ${url}`, 200);
const readable = (line: string): string => shorten(line.replace(/ [\da-f]{64} \S+$/, ''), 200);

export function unmatchedChanges(archive: CapsuleArchive, unmatched: Pairing[]): Finding[] {
  const type = 'unmatched_request';
  return unmatched.slice(0, MAX_REQUESTS).map(({ sent, exchange }) => {
    if (!exchange) return { type, details: `Sent: ${named(sent)}, which the capsule has no answer for` };
    const { part, ...sides } = requestDifference(archive, exchange, sent) ?? {};
    return {
      type,
      details: `Sent: ${named(sent)}, ${part ? `with a change in its ${part}` : 'once more than in the capture'}`,
      ...sides,
    };
  });
}

export function missingHeaders(answered: Pairing[]): Finding[] {
  return answered.flatMap(({ sent, exchange }): Finding[] => {
    const lost = Object.keys(exchange?.headers ?? {}).filter(
      (name) => APP_HEADER.test(name) && !(name in sent.headers),
    );
    if (!lost.length) return [];
    return [
      { type: 'network_digest_mismatch', details: `Sent: ${named(sent)}, without its header ${lost.join(', ')}` },
    ];
  });
}

/** A socket that one build opens and only keeps alive is a dev server's, so that is a note. */
export function digestChanges(expected: string[], actual: string[]): { findings: Finding[]; notes: Finding[] } {
  const changes = [
    ...surplus(expected, actual).map((line) => ({ verb: 'Not sent', line })),
    ...surplus(actual, expected).map((line) => ({ verb: 'Sent', line })),
  ];
  const findings: Finding[] = [];
  const notes: Finding[] = [];
  for (const { verb, line } of changes) {
    const list = line.startsWith('OPEN ') || KEEP_ALIVE.test(line) ? notes : findings;
    const download = /^DOWNLOAD (.*) [\da-f]{64}$/.exec(line)?.[1];
    const details = download
      ? `${verb === 'Sent' ? 'Downloaded' : 'Not downloaded'}: ${download}`
      : `${verb}: ${readable(line)}`;
    if (list.length < MAX_REQUESTS) list.push({ type: 'network_digest_mismatch', details });
  }
  return { findings, notes };
}
