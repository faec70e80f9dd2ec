import { TabwrightError } from '../errors.js';
import { quote } from '../protocol/text.js';
import type { Action } from './action.js';

/** Finds actions by name, for every caller, batch, scenario, recording and capsule. */
export class ActionRegistry {
  readonly #byName = new Map<string, Action>();

  constructor(actions: Action[]) {
    this.add(actions);
  }

  add(actions: Action[]): void {
    for (const action of actions)
      for (const name of [action.name, ...(action.aliases ?? [])]) this.#byName.set(name, action);
  }

  all(): Action[] {
    return [...new Set(this.#byName.values())];
  }

  /** By its name, with or without `browser_`, or by an alias. */
  get(name: string): Action | undefined {
    return this.#byName.get(name) ?? this.#byName.get(`browser_${name}`);
  }

  find(name: string): Action {
    const action = this.get(name);
    if (action) return action;
    throw new TabwrightError('BAD_INPUT', `There is no action ${quote(name)}.`, 'Use a name such as browser_click.');
  }
}
