/** Names a `TABWRIGHT_` variable that nothing reads, since a misspelt one would silently leave its default in force. */
import type { Env } from '../config.js';

const PREFIX = 'TABWRIGHT_';
/** Without the prefix. The schemas that read them are too slow to load here; `npm run docs` checks that none is missing. */
const KNOWN = `ALLOWED_HOSTS API_KEY BASE_URL DRAIN_MS DRAIN_NOTICE_MS HOST IDLE_MS JWKS_URL JWT_AUDIENCE JWT_ISSUER
  JWT_SECRET JWT_USER_CLAIM LOG_LEVEL MAX_SESSIONS NATS_CA NATS_CERT NATS_CREDS NATS_KEY NATS_PASSWORD NATS_PREFIX
  NATS_TOKEN NATS_URL NATS_USER PORT RELAY_IDLE_MS SESSION SESSION_IDLE_MS TMP USER_QUEUE_LIMIT
  USER_RATE_LIMIT`.split(/\s+/);

function pairsOf(name: string): Set<string> {
  const letters = `^${name.toUpperCase().replaceAll('_', '')}$`;
  return new Set([...letters.slice(1)].map((_, index) => letters.slice(index, index + 2)));
}

/** The share of pairs of neighbouring letters that two names have in common. */
function likeness(first: string, second: string): number {
  const ours = pairsOf(first);
  const theirs = pairsOf(second);
  return (2 * [...ours].filter((pair) => theirs.has(pair)).length) / (ours.size + theirs.size);
}

/** No value is shown, since it may be a key. */
export function unknownVariables(env: Env): string[] {
  // Looked up through `env`, which on Windows takes a name in any case.
  const isRead = (name: string): boolean =>
    KNOWN.some((known) => name.toUpperCase() === PREFIX + known && env[PREFIX + known] !== undefined);
  const unknown = Object.keys(env).filter((name) => name.toUpperCase().startsWith(PREFIX) && !isRead(name));
  return unknown.map((name) => {
    const given = name.slice(PREFIX.length);
    const [nearest = ''] = [...KNOWN].sort((a, b) => likeness(b, given) - likeness(a, given));
    const guess = likeness(nearest, given) >= 0.4 ? ` Did you mean ${PREFIX}${nearest}?` : '';
    return `${name} is not a setting, and is ignored.${guess}`;
  });
}
