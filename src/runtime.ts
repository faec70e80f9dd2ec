import type { Action } from './actions/action.js';
import { type BrowserOptions, Browsers } from './browser/browsers.js';
import { Engine } from './engine.js';
import { relayActions } from './relay/actions/index.js';
import { spacesAction } from './spaces/action.js';

export interface RuntimeOptions extends BrowserOptions {
  /** Whether `capsule_replay` may launch the browser that it needs. By default it may. */
  mayLaunch?: boolean | undefined;
}

/** The engine with the tool sets for a person's own Chrome, which are slow to load and which no other action calls. */
export class Runtime extends Engine {
  /** Each action once: without the relay's, which are others under another name. */
  readonly actions: Action[];

  constructor(browsers: Browsers, mayLaunch?: boolean) {
    super(browsers, mayLaunch);
    const spaces = spacesAction(this);
    this.actions = [...Object.values(this.toolSets).flat(), spaces];
    Object.assign(this.toolSets, { relay: relayActions, spaces: [spaces] });
    this.runner.actions.add([...relayActions, spaces]);
  }
}

export function createRuntime(options: RuntimeOptions = {}): Runtime {
  return new Runtime(new Browsers(options), options.mayLaunch);
}
