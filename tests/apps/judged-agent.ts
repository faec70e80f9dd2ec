import { expect } from 'vitest';
import { judgeControls } from '../judges/accessibility.js';
import { inspectedAgent } from '../judges/inspector.js';
import type { Agent, ServerOptions } from '../support/mcp.js';

const ACTS = /^browser_(navigate|click|select_option|hover)$/;

/** A server for the current test. After each navigation, click, choice and hover, Chrome's tree judges its view. */
export async function judgedAgent(options?: ServerOptions): Promise<Agent> {
  const { agent, inspector } = await inspectedAgent(options);
  const known = new Set<string>();
  return {
    ...agent,
    async call(name, input) {
      const reply = await agent.call(name, input);
      if (!ACTS.test(name) || /^Dialog/m.test(reply)) return reply;
      const { faults } = await judgeControls(agent, inspector);
      const fresh = faults.filter((fault) => !known.has(fault) && known.add(fault));
      expect.soft(fresh.join('\n'), `The view after ${name} ${JSON.stringify(input)}`).toBe('');
      return reply;
    },
  };
}
