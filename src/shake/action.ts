/** The `capsule_shake` tool. It loads the code that shakes when first called. */
import * as z from 'zod';
import { type Action, defineAction, NOT_REPLAYED } from '../actions/action.js';
import { TabwrightError } from '../errors.js';
import { printable } from '../protocol/text.js';
import { resultLines } from './result.js';

const text = z.string().trim().min(1).max(1000);

export function shakeAction(engine: { readonly mayLaunch: boolean }): Action {
  return defineAction({
    name: 'capsule_shake',
    description:
      'Find bugs by replaying a capsule (name or path) with late, failed and repeated requests. Takes up to a minute.',
    manual: {
      about: '[Details](../guides/capsules.md#shake-finding-bugs-on-a-bad-network).',
      name: 'From `capsule_finish`',
      path: 'A file within the file roots',
    },
    input: z.strictObject({ name: text.optional(), path: text.optional(), against: text.optional() }),
    effect: 'act',
    ...NOT_REPLAYED,
    timing: 'open',
    async run({ session, signal, progress }, { against, ...named }) {
      if (!engine.mayLaunch) {
        const reason = 'A shake needs a browser of its own, and a server that others can reach launches none.';
        throw new TabwrightError('BLOCKED', reason, 'Start it with --allow-launch.');
      }
      const { findCapsule } = await import('../capsule/handlers.js');
      const { shakeFiles } = await import('./shake-files.js');
      return shakeFiles(session, [await findCapsule(session, named)], { against, signal, onProgress: progress });
    },
    render: (result) => resultLines(result, false).map(printable).join('\n'),
  });
}
