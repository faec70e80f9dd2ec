import { TabwrightError } from '../errors.js';
import { quote } from '../protocol/text.js';
import type { Action } from './action.js';

/** What a dialect's callers call the actions that advice names. */
export type ActionNames = Record<string, string>;

/** Advice in a dialect's terms. It must hold no text of the page's. */
export function adviceWith(names: ActionNames | undefined, advice: string): string {
  return names ? advice.replace(/\w+/g, (word) => (Object.hasOwn(names, word) ? String(names[word]) : word)) : advice;
}

/** The name that a step, the shell and an error use. */
export function shortName(name: string): string {
  return name.replace(/^browser_/, '');
}

/** Finds actions by name, for every caller, batch, scenario, recording and capsule. */
export class ActionRegistry {
  readonly #byName = new Map<string, Action>();

  constructor(actions: Action[]) {
    this.add(actions);
  }

  add(actions: Action[]): void {
    for (const action of actions)
      for (const name of [action.name, shortName(action.name), ...(action.aliases ?? [])])
        this.#byName.set(name, action);
  }

  /** By its name, its short name or an alias. */
  get(name: string): Action | undefined {
    return this.#byName.get(name);
  }

  find(name: string): Action {
    const action = this.get(name);
    if (action) return action;
    throw new TabwrightError('BAD_INPUT', `There is no action ${quote(name)}.`, 'Use a name such as browser_click.');
  }
}
