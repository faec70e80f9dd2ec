import { randomBytes } from 'node:crypto';
import { advance, type Control, mayAct, OPENING } from '../policy/control.js';
import type { SessionControl } from '../protocol/viewer.js';

/** The token goes with a viewer's tab. This long after the last has closed, control can be taken anew. */
const ABANDONED_MS = 120_000;

/** The one owner of who may use a session: its agent, or a person at a viewer. */
export class ControlLock {
  #control: Control = advance(OPENING, 'opened');
  #agentsTime = new AbortController();
  #token: string | undefined;
  #screens = 0;
  #lastSeenAt = 0;
  #isReturnUntold = false;

  constructor(private readonly onChange: (holder: SessionControl['holder']) => void) {}

  get isAgents(): boolean {
    return mayAct(this.#control);
  }

  /** Whether a person has control and has not walked away from it. */
  get isAttended(): boolean {
    return !this.isAgents && (this.#screens > 0 || Date.now() - this.#lastSeenAt < ABANDONED_MS);
  }

  get summary(): SessionControl {
    return this.isAgents ? { holder: 'agent' } : { holder: 'person', via: 'viewer' };
  }

  /** Aborts when a person takes control, and stays so: a call that was cut short never resumes. */
  get taken(): AbortSignal {
    return this.#agentsTime.signal;
  }

  /** What the person must show to use the page or give it back. */
  get token(): string | undefined {
    return this.#token;
  }

  take(): string {
    this.#control = advance(this.#control, 'handoff');
    this.#token = randomBytes(24).toString('base64url');
    this.#lastSeenAt = Date.now();
    this.#agentsTime.abort();
    this.onChange('person');
    return this.#token;
  }

  giveBack(): void {
    this.#control = advance(this.#control, 'give-back');
    this.#token = undefined;
    this.#agentsTime = new AbortController();
    this.#isReturnUntold = true;
    this.onChange('agent');
  }

  /** Counts an open screen until the returned function is called. */
  attend(): () => void {
    this.#screens++;
    return () => {
      this.#screens--;
      this.#lastSeenAt = Date.now();
    };
  }

  /** True once after each return of control. */
  takeReturn(): boolean {
    const isUntold = this.#isReturnUntold;
    this.#isReturnUntold = false;
    return isUntold;
  }
}
