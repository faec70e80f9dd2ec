import type { Rewrite } from '../../policy/echoes.js';
import type { Entry } from '../file/format.js';

/**
 * Rewrites what the log's key presses spell, since a secret may have been pressed into a plain field.
 * @param rewrite keeps the length of what it replaces
 */
export function inPressedKeys(log: Entry[], rewrite: Rewrite): Entry[] {
  const characterOf = (entry: Entry): string | undefined =>
    entry.kind === 'act' ? /^(?:Shift\+)?(.)$/.exec(String(entry.input.key))?.[1] : undefined;
  const pressed = log.flatMap((entry) => characterOf(entry) ?? []).join('');
  const rewritten = rewrite(pressed);
  if (rewritten === pressed) return log;
  let place = -1;
  return log.map((entry) => {
    if (entry.kind !== 'act' || !characterOf(entry)) return entry;
    place++;
    return rewritten[place] === pressed[place] ? entry : { ...entry, input: { ...entry.input, key: rewritten[place] } };
  });
}
