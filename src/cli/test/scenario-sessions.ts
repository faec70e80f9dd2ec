/** Gives each scenario a session of its own. Opening a tab is a quarter of a short scenario's time, so one is kept ready. */
import { navigate } from '../../actions/navigating/navigation.js';
import type { Session } from '../../browser/session.js';
import type { Runtime } from '../../runtime.js';
import type { PlannedScenario } from '../../testing/suite/plan.js';

export class ScenarioSessions {
  #spare: Promise<Session> | undefined;

  constructor(
    private readonly runtime: Runtime,
    /** How many scenarios have yet to begin. */
    private remaining: number,
  ) {}

  async take({ scenario: { steps } }: PlannedScenario): Promise<Session> {
    this.remaining--;
    // Any other first step would notice that a blank tab is there.
    const navigates = steps[0] && this.runtime.runner.actions.find(steps[0].action) === navigate;
    const spare = navigates ? this.#spare : undefined;
    if (!spare) return this.runtime.openSession();
    this.#spare = undefined;
    const session = await spare;
    if (session.active?.state === 'open') return session;
    await session.close();
    return this.runtime.openSession();
  }

  /** Not in a window, where the new tab would cover the page that is being watched. */
  prepareNext(): void {
    if (this.#spare || this.remaining <= 0 || !this.runtime.config.headless) return;
    const session = this.runtime.openSession();
    // A failure is left for the scenario to meet and report.
    this.#spare = Promise.allSettled([session.openTab()]).then(() => session);
  }
}
