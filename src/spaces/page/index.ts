/** The page operations, each a translation onto the engine's actions. */
import { type Action, type ActionContext, defineAction, TRANSLATION } from '../../actions/action.js';
import { goBack, goForward, navigate, reload } from '../../actions/navigating/navigation.js';
import type { Arrival } from '../../browser/navigation.js';
import { act } from './act.js';
import { ACTION_NAMES, perform } from './calls.js';
import * as effects from './effects.js';
import { inputs, type Parsed } from './inputs.js';
import { evaluate, query, readText, screenshot } from './reading.js';
import { arrivalNote, snap } from './snap.js';
import { fetch, network } from './traffic.js';
import type { EffectSnap, PageOperation, PageResults, Snap } from './types.js';
import { appearance, download, idleness, waitForURL } from './waiting.js';

export { spaceErrorCode } from './error-code.js';

type Handler<Input, Result> = (context: ActionContext, input: Input) => Promise<Result>;

function moving(action: Action<Action['input'], Arrival>): Handler<object, Snap> {
  return async (context, input) => snap(context, [arrivalNote(await perform(context, action, input))]);
}

function reporting<Input>(send: Handler<Input, effects.Effect>): Handler<Input, EffectSnap> {
  return async (context, input) => {
    const { note, navigated, changed, cameAndWent, unmet } = await send(context, input);
    const effect = changed ? note : `${note}; no change seen yet`;
    const lead = [effect, ...(unmet?.length ? [`Not as expected: ${unmet.join('; ')}`] : [])];
    const expectation = unmet && { expectation: { met: !unmet.length, unmet } };
    return { ...(await snap(context, lead, cameAndWent)), navigated, effect, changed, ...expectation };
  };
}

const handlers: { [Name in PageOperation]: Handler<Parsed<Name>, PageResults[Name]> } = {
  goto: moving(navigate),
  goBack: moving(goBack),
  goForward: moving(goForward),
  reload: moving(reload),
  snapshot: (context) => snap(context),
  readText,
  screenshot,
  click: reporting(effects.clickEffect),
  hover: reporting(effects.hoverEffect),
  fill: reporting(effects.fillEffect),
  select: reporting(effects.selectEffect),
  press: reporting(effects.pressEffect),
  scroll: async (context, input) => snap(context, [await effects.scrollEffect(context, input)]),
  dialog: reporting(effects.dialogEffect),
  upload: reporting(effects.uploadEffect),
  download,
  query,
  evaluate,
  fetch,
  network,
  act,
  waitForSelector: async (context, { selector }) => ({
    text: await appearance(context, 'selector', selector),
    found: true,
  }),
  waitForText: async (context, { text }) => ({ text: await appearance(context, 'text', text), found: true }),
  waitForIdle: async (context) => ({ text: await idleness(context), idle: true }),
  waitForURL,
};

function operation<Name extends PageOperation>(name: Name): Action {
  return defineAction({
    ...TRANSLATION,
    name: `page.${name}`,
    description: `The SDK's page.${name}.`,
    input: inputs[name] as Action['input'],
    effect: 'act',
    // Each action that it runs has a deadline of its own.
    timing: 'open',
    // That wait is often started before the click that it waits for.
    immediate: name === 'waitForURL',
    quiet: true,
    actionNames: ACTION_NAMES,
    run(context, input) {
      // Only the inner actions learn which of the input is a password.
      context.journalAs({});
      return handlers[name](context, input as Parsed<Name>);
    },
    // Callers read the data, which holds its own text.
    render: () => name,
  });
}

/** By the SDK's method names. Each works on the session's current tab, and its `data` is the SDK's result. */
export const pageOperations = Object.fromEntries(
  (Object.keys(handlers) as PageOperation[]).map((name) => [name, operation(name)]),
) as Record<PageOperation, Action>;
