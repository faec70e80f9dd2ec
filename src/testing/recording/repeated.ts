/** Which of a recording's calls a test must repeat, so that nothing that bears on its result vanishes. */
import type { ActionRegistry } from '../../actions/registry.js';
import type { RecordedAction, Recording } from './recording.js';

/** The call was refused as it was written, so it says nothing of the app. */
const MISTAKES = ['BAD_INPUT', 'AMBIGUOUS', 'STALE_REF', 'DIALOG_OPEN', 'CANCELLED'];

export const hasFailed = ({ result, passed }: RecordedAction): boolean => result === 'error' || passed === false;

const isMistake = ({ errorCode = '', acted }: RecordedAction): boolean => MISTAKES.includes(errorCode) && !acted;

const isSameCall = (a: RecordedAction, b: RecordedAction): boolean =>
  a.tool === b.tool && JSON.stringify(a.args) === JSON.stringify(b.args);

export function repeatedActions(
  { actions: all }: Recording,
  actions: ActionRegistry,
): { repeated: Set<RecordedAction>; leftOut: RecordedAction[] } {
  // An unknown action is kept, so that the export can say that it cannot repeat it.
  const kindOf = ({ tool }: RecordedAction): string => actions.get(tool)?.replay.as ?? 'input';
  const byIndex = new Map(all.map((each) => [each.index, each]));
  const holdersOf = ({ index, partOf = -1 }: RecordedAction): RecordedAction[] => {
    const holder = partOf > index ? byIndex.get(partOf) : undefined;
    return holder ? [holder, ...holdersOf(holder)] : [];
  };
  const calls = all.filter(
    (each) => !['nothing', 'steps'].includes(kindOf(each)) && holdersOf(each).every((it) => kindOf(it) === 'steps'),
  );
  const lastSuccess = calls.findLastIndex((each) => !hasFailed(each));
  const repeated = new Set<RecordedAction>();
  const leftOut: RecordedAction[] = [];
  for (const [index, call] of calls.entries()) {
    const next = calls[index + 1];
    const isInFailedCheck = holdersOf(call).some(({ passed }) => passed === false);
    if (!hasFailed(call) || isInFailedCheck) repeated.add(call);
    else if (isMistake(call)) continue;
    else if (kindOf(call) !== 'input') {
      // A wait that was given more time at once, and then passed, is that longer wait.
      if (!next || hasFailed(next) || !isSameCall(call, next)) repeated.add(call);
    } else if (call.acted || index > lastSuccess) repeated.add(call);
    else leftOut.push(call);
  }
  const explained = new Set([...repeated].filter(hasFailed).flatMap(holdersOf));
  for (const each of all)
    if (kindOf(each) === 'steps' && each.passed === false && !explained.has(each)) repeated.add(each);
  return { repeated, leftOut };
}
