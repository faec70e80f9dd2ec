/** Which actions a capsule repeats, and in what form. */
import type { Action } from '../../actions/action.js';
import { mapSelectors } from '../../actions/selector-fields.js';
import { TabwrightError } from '../../errors.js';
import { SECRET_KEY, SECRET_PLACEHOLDER } from '../../policy/redactor.js';
import type { CallRecord, JournalEntry } from '../../protocol/journal.js';
import { selectorOf } from '../../protocol/locator.js';
import { refNumber } from '../../protocol/text.js';
import { type ActEntry, LOGGED_ACTIONS, type Manifest } from '../file/format.js';

/** The fields of an action in which a placeholder stands for a secret. */
const SECRET_FIELDS = ['value', 'text', 'url'];

/** The input with a selector for each ref, or undefined if a ref found no element. */
export function durableInput(action: Action, { input, locators }: CallRecord): ActEntry['input'] | undefined {
  let isWhole = true;
  const durable = mapSelectors(action, input, (selector) => {
    if (refNumber(selector) === undefined) return selector;
    const locator = locators?.[selector];
    isWhole &&= locator !== undefined;
    return locator ? selectorOf(locator.steps) : selector;
  });
  return isWhole ? durable : undefined;
}

/** The input with a stand-in for each secret. A replay never reads a real one. */
export function replayedInput({ action, input, failed }: ActEntry, { standIns }: Manifest): ActEntry['input'] {
  // What went ahead in the capture goes ahead again, even where the library's caller never had to ask.
  if (!failed && 'resubmit' in (LOGGED_ACTIONS.get(action)?.input.shape ?? {})) return { ...input, resubmit: true };
  // A replay's answers come from the capsule, so no server asks for a password or a header.
  if (input.httpCredentials || input.headers) {
    const httpCredentials = input.httpCredentials && { ...input.httpCredentials, username: '', password: '' };
    return { ...input, headers: {}, httpCredentials };
  }
  const standIn = (name: string): string | undefined => (Object.hasOwn(standIns, name) ? standIns[name] : undefined);
  const filled = (text: string): string =>
    text.replace(SECRET_PLACEHOLDER, (placeholder, name: string) => {
      const value = standIn(name);
      if (value) return value;
      throw new TabwrightError('MISSING_SECRET', `The capsule has no stand-in for ${placeholder}.`);
    });
  const [, name, place] = SECRET_KEY.exec(String(input.key)) ?? [];
  // A key past the stand-in's end was erased again.
  if (name) return { ...input, key: place === 'Backspace' ? place : (standIn(name)?.[Number(place)] ?? '0') };
  const fields = SECRET_FIELDS.filter((field) => typeof input[field] === 'string');
  return { ...input, ...Object.fromEntries(fields.map((field) => [field, filled(String(input[field]))])) };
}

/** The warning for something that happened during a capture and that a replay will not repeat. */
export function leftOut(entry: JournalEntry): string | undefined {
  if (entry.kind === 'tab' && (entry.change === 'popup' || entry.change === 'opened'))
    return `A ${entry.change === 'popup' ? 'popup' : 'second tab'} opened. A capsule holds one tab, so it is not compared.`;
  if (entry.kind === 'download') return `The download ${JSON.stringify(entry.name)} is not compared.`;
  return undefined;
}

/** An action in a few words. */
export function describeAct({ action, input }: ActEntry): string {
  const target = input.selector ?? input.sourceSelector ?? input.url ?? input.key;
  return target === undefined ? action : `${action} ${target}`;
}

/** The action, aimed at the new name of a control that it names by the old one. */
export function withNewNames(act: ActEntry, renamed: { from: string; to: string }[]): ActEntry {
  const action = LOGGED_ACTIONS.get(act.action);
  if (!action || !renamed.length || act.failed) return act;
  const rename = (selector: string): string => {
    const whole = renamed.find(({ from }) => [from, `text=${from}`, `label=${from}`].includes(selector));
    if (whole) return selector.slice(0, -whole.from.length) + whole.to;
    return selector.replace(/"(?:[^"\\]|\\.)*"/g, (quoted) => {
      const part = renamed.find(({ from }) => JSON.stringify(from) === quoted);
      return part ? JSON.stringify(part.to) : quoted;
    });
  };
  return { ...act, input: mapSelectors(action, act.input, rename) };
}
