import type { Action } from './actions/action.js';
import { Engine, type EngineOptions } from './engine.js';
import { relayActions } from './relay/actions/index.js';
import { spacesAction } from './spaces/action.js';

/** The engine with the tool sets for a person's own Chrome, which are slow to load and which no other action calls. */
export class Runtime extends Engine {
  /** Each action once: without the relay's, which are others under another name. */
  readonly actions: Action[];

  constructor(options?: EngineOptions) {
    super(options);
    const spaces = spacesAction(this);
    this.actions = [...Object.values(this.toolSets).flat(), spaces];
    Object.assign(this.toolSets, { relay: relayActions, spaces: [spaces] });
    this.runner.actions.add([...relayActions, spaces]);
  }
}
