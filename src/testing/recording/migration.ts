/** Brings a recording of Tabwright 0.1.0, whose checks have no `passed`, up to date. */
import { refNumber } from '../../protocol/text.js';

interface StoredAction {
  tool: string;
  args: Record<string, unknown>;
  result: string;
  summary: string;
  errorCode?: string | undefined;
  passed?: boolean | undefined;
  locators?: object | undefined;
}

/** Such a file has a verdict or an error's code only in the first line of the reply, whose wording is part of its format. */
const STORED_FAILURES = new Map([
  ['test_assert', /^\[FAIL\]/],
  ['visual_compare', /^Visual Comparison: CHANGED/],
  ['test_auth_flow', /^Auth Flow: FAILED/],
  ['test_fill_form', /^Filled (\d+)\/(?!\1 )/],
]);

/** A comparison did not store the options that it took from its baseline. */
function withBaselineOptions(args: StoredAction['args'], earlier: StoredAction[]): StoredAction['args'] {
  const baseline = earlier.findLast((each) => each.tool === 'visual_baseline' && each.args.name === args.name);
  if (!baseline) return args;
  const { selector, fullPage } = args.selector || args.fullPage !== undefined ? args : baseline.args;
  return { ...args, selector, fullPage, masks: args.masks ?? baseline.args.masks };
}

export function migrated<Recording extends { actions: StoredAction[] }>(recording: Recording): Recording {
  const actions = recording.actions.map((action, index): StoredAction => {
    if (action.result === 'error')
      return { ...action, errorCode: action.errorCode ?? /\[([A-Z_]+)\]$/.exec(action.summary)?.[1] };
    const failure = STORED_FAILURES.get(action.tool);
    if (!failure || action.passed !== undefined) return action;
    const { tool, args, summary } = action;
    // Its locator may rest on the very text that is checked, so the caller's own selector is the safer.
    const locators =
      typeof args.selector === 'string' && refNumber(args.selector) !== undefined ? action.locators : undefined;
    const earlier = tool === 'visual_compare' ? recording.actions.slice(0, index) : [];
    return { ...action, args: withBaselineOptions(args, earlier), locators, passed: !failure.test(summary) };
  });
  return { ...recording, actions };
}
