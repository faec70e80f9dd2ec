import { randomBytes } from 'node:crypto';
import { advance, type Control, mayAct, OPENING } from '../../policy/control.js';
import type { ControlChange } from '../../protocol/viewer.js';
import type { SessionControl } from '../../protocol/viewer-shapes.js';

/** The token goes with a viewer's tab. This long after the last has closed, control can be taken anew. */
const ABANDONED_MS = 120_000;

/** The one owner of who may use a session: its agent, or a person at a viewer or at the browser's own window. */
export class ControlLock {
  #control: Control = advance(OPENING, 'opened');
  #agentsTime = new AbortController();
  #token: string | undefined;
  #grants = 0;
  #screens = 0;
  #lastSeenAt = 0;
  #request: string | undefined;
  /** While the agent's call waits for a person, it is the only one running, and must not be cut short. */
  #isAgentWaiting = false;
  #untold: 'return' | 'help' | undefined;

  constructor(private readonly onChange: (change: ControlChange) => void) {}

  get isAgents(): boolean {
    return mayAct(this.#control);
  }

  get isWatched(): boolean {
    return this.#screens > 0;
  }

  /** Whether a person has taken control in a viewer and has not walked away from it. */
  get isAttended(): boolean {
    return this.#token !== undefined && (this.isWatched || Date.now() - this.#lastSeenAt < ABANDONED_MS);
  }

  get summary(): SessionControl {
    const held = this.#token ? { via: 'viewer' as const, grant: this.#grants } : {};
    const asked = this.#request ? { request: this.#request } : {};
    return { holder: this.isAgents ? 'agent' : 'person', ...held, ...asked };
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
    this.#grants++;
    this.#lastSeenAt = Date.now();
    if (!this.#isAgentWaiting) this.#agentsTime.abort();
    this.onChange({ holder: 'person' });
    return this.#token;
  }

  giveBack(): void {
    // A call that is waiting sees the answer for itself.
    this.#untold = this.#request && !this.#isAgentWaiting ? 'help' : 'return';
    this.#request = undefined;
    this.#returnToAgent({ holder: 'agent' });
  }

  /** Hands control to whichever person comes, until `stopWaiting`. */
  ask(request: string): void {
    this.#control = advance(this.#control, 'handoff');
    this.#request = request;
    this.#isAgentWaiting = true;
    this.onChange({ holder: 'person', request });
  }

  /** A person who has taken control in a viewer keeps it. The request stays on show until `withdrawRequest`. */
  stopWaiting(): void {
    this.#isAgentWaiting = false;
    if (this.#token) this.#agentsTime.abort();
    else if (!this.isAgents) this.#returnToAgent({ holder: 'agent', isUnanswered: true });
  }

  /** True once after a person has answered a request, unless a reply has already told the agent of their return. */
  takeAnswer(): boolean {
    const isAnswered = this.#untold === 'help' && this.isAgents;
    if (isAnswered) this.#untold = 'return';
    return isAnswered;
  }

  withdrawRequest(): void {
    this.#request = undefined;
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
    const isUntold = this.#untold !== undefined;
    this.#untold = undefined;
    return isUntold;
  }

  #returnToAgent(change: ControlChange): void {
    this.#control = advance(this.#control, 'give-back');
    this.#token = undefined;
    if (this.taken.aborted) this.#agentsTime = new AbortController();
    this.onChange(change);
  }
}
