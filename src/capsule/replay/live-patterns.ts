/** Which requests of a replay go to the running app. */
import type { Reachable } from '../../browser/sources/launch.js';
import { TabwrightError } from '../../errors.js';
import { glob } from '../../policy/url-pattern.js';

export interface LivePattern {
  source: string;
  matches(url: string): boolean;
  server: Reachable;
}

const AUTHORITY = /^([a-z*]+):\/\/(\[[\da-f:]+\]|[\w.*-]+)(?::([\d*]+))?(?:\/|$)/i;

function serverOf(pattern: string): Reachable | undefined {
  const [, scheme = '', host, port] = AUTHORITY.exec(pattern) ?? [];
  if (!host || !/^https?$|\*/i.test(scheme)) return pattern.startsWith('*') ? { host: '*' } : undefined;
  if (`${host}${port ?? scheme}`.includes('*')) return { host };
  return { host, port: Number(port ?? (scheme.length === 5 ? 443 : 80)) };
}

/** A URL stands for all that start with it. With a `*` it must fit the whole URL, with or without its query. */
export function parseLivePattern(source: string): LivePattern {
  const given = source.trim();
  const isGlob = given.includes('*');
  const pattern = isGlob ? given : (URL.parse(given)?.href ?? '');
  const server = serverOf(pattern);
  if (!server) {
    const hint = 'Write it like http://localhost:3000/ or */assets/*.js.';
    throw new TabwrightError('BAD_INPUT', `The live pattern ${JSON.stringify(source)} is not a URL or a glob.`, hint);
  }
  const whole = glob(pattern);
  const matches = (url: string): boolean =>
    isGlob ? whole.test(url) || whole.test(url.replace(/\?.*/s, '')) : url.startsWith(pattern);
  return { source, matches, server };
}

/** Whether a pattern names this URL's server, whatever it says of the path. */
export function namesServer({ server }: LivePattern, url: URL): boolean {
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  return server.host === url.hostname && (server.port ?? port) === port;
}
