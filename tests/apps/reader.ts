import { expect, vi } from 'vitest';
import { type Agent, type Input, refOf } from '../support/mcp.js';

/** An agent that knows only what the replies have shown it. The newest mention of an element counts. */
export class Reader {
  readonly #replies: string[];

  constructor(
    private readonly agent: Agent,
    view: string,
  ) {
    this.#replies = [view];
  }

  async call(name: string, input?: Input): Promise<string> {
    const reply = await this.agent.call(name, input);
    this.#replies.unshift(reply);
    return reply;
  }

  /** @param after words that come before the element in its reply, such as those of its row */
  ref(role: string, name: string, after = ''): string {
    const shown = this.#replies.join('\n');
    return refOf(after ? shown.split(after).slice(1).join(after) : shown, role, name);
  }

  click(role: string, name: string, after?: string): Promise<string> {
    return this.call('browser_click', { selector: this.ref(role, name, after) });
  }

  type(role: string, name: string, value: string): Promise<string> {
    return this.call('browser_type', { selector: this.ref(role, name), value });
  }

  press(key: string): Promise<string> {
    return this.call('browser_press_key', { key });
  }

  /** Takes snapshots until one shows these words, as an agent does while an app loads. */
  until(words: string): Promise<string> {
    const look = async () => {
      const view = await this.call('browser_snapshot');
      expect(view).toContain(words);
      return view;
    };
    return vi.waitFor(look, { timeout: 90_000, interval: 500 });
  }

  /** Checks the page with a step that the export keeps. */
  async sees(expected: string): Promise<void> {
    expect(
      await this.call('test_assert', { type: 'textContains', selector: 'body', expected, timeout: 4000 }),
    ).toContain('[PASS]');
  }
}
