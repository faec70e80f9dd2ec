/** Turns the SDK's targets into the engine's selectors. */
import type { ActionContext } from '../../actions/action.js';
import { listPage } from '../../browser/reading/listing.js';
import { TabwrightError } from '../../errors.js';
import { quote, refNumber, tidy } from '../../protocol/text.js';
import { ask } from './calls.js';
import { CONTROLS, snapshots } from './snap.js';
import type { Find, Target } from './types.js';

/** A ref never comes to mean another element, so any snapshot of the same document will do. */
async function fromSnapshot({ session }: ActionContext, ref: string, snapshotId: string | undefined): Promise<string> {
  const id = Number.parseInt(ref.slice(1), 10);
  if (snapshotId === undefined) return `e${id}`;
  const tab = await session.currentTab();
  const shown = session.state(snapshots).shown.get(snapshotId);
  if (shown?.tab !== tab || shown.document !== tab.document)
    throw new TabwrightError(
      'STALE_REF',
      `The snapshot ${quote(snapshotId)} is stale or of another page.`,
      'Take a new snapshot.',
    );
  if (shown.refs.has(id)) return `e${id}`;
  throw new TabwrightError('UNKNOWN_REF', `The snapshot ${snapshotId} has no ${ref}.`, 'Use a ref that it shows.');
}

/** The controls that a snapshot would show come first; the engine's selector finds the rest, and what comes late. */
async function found(context: ActionContext, { role, name, nth, selector }: Find): Promise<string> {
  if (!selector) {
    const { entries } = await ask(context, (turn) => listPage(turn, CONTROLS));
    const wanted = tidy(name ?? '');
    const alike = entries.filter(
      ({ label }) => label && (!role || label.role === role) && label.name.toLowerCase().includes(wanted.toLowerCase()),
    );
    const exact = alike.filter(({ label }) => name && label?.name === wanted);
    const refs = (exact.length ? exact : alike).map(({ control }) => `e${control?.ref}`);
    if (nth === undefined && refs.length > 1)
      throw new TabwrightError(
        'AMBIGUOUS',
        `${refs.length} elements match: ${refs.slice(0, 8).join(', ')}.`,
        'Give nth, or use a ref.',
      );
    const ref = refs[nth ?? 0];
    if (ref) return ref;
  }
  const words = name && `"${name.replace(/["\\]/g, '\\$&')}"i`;
  const own = role ? `role=${role}${words ? `[name*=${words}]` : ''}` : words && `text=${words}`;
  return [selector && `css=${selector}`, own, nth !== undefined && `nth=${nth}`].filter(Boolean).join(' >> ');
}

export async function selectorOf(context: ActionContext, given: Target): Promise<string> {
  if (typeof given === 'string') return refNumber(given) === undefined ? `css=${given}` : given;
  const { ref, snapshotId, selector, find } = given;
  if ([ref, selector, find].filter(Boolean).length !== 1)
    throw new TabwrightError('BAD_INPUT', 'A target is one of ref, selector and find.');
  if (ref) return fromSnapshot(context, ref, snapshotId);
  return find ? found(context, find) : `css=${selector}`;
}
