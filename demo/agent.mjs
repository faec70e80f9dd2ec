// Stands in for a model: calls tools over MCP, prints each exchange, and remembers the refs it was shown.
import { fileURLToPath } from 'node:url';
import { styleText } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const BIN = fileURLToPath(new URL('../dist/bin.js', import.meta.url));
const ELEMENT = /^\W*(\w+ "(?:[^"\\\n]|\\.)*").*?\[ref=(e\d+)\]/gm;

const paint = (style, text) => (process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text);

export async function connectAgent(env) {
  const client = new Client({ name: 'tabwright-demo', version: '1.0.0' });
  const server = {
    command: process.execPath,
    args: [BIN, 'mcp', '--tools', 'browser,capsules'],
    env: { ...process.env, ...env },
  };
  await client.connect(new StdioClientTransport(server));
  const refs = new Map();

  return {
    /** Calls a tool. Throws if it fails, or if its reply lacks the expected text. */
    async call(name, input, expected = '') {
      console.log(`\n${paint('cyan', `> ${name}`)} ${JSON.stringify(input)}`);
      const started = performance.now();
      const { content, isError } = await client.callTool({ name, arguments: input }, { timeout: 180_000 });
      const elapsed = Math.round(performance.now() - started);
      const reply = content.map((part) => part.text ?? `[${part.mimeType}]`).join('\n');
      console.log(`${reply.replace(/^/gm, '  ')}\n  ${paint('dim', `(${elapsed} ms)`)}`);

      if (isError) throw new Error(`${name} failed.`);
      if (!reply.includes(expected)) throw new Error(`The reply to ${name} does not mention "${expected}".`);
      for (const [, element, ref] of reply.matchAll(ELEMENT)) refs.set(element, ref);
    },

    /** The ref that a reply last gave to an element. */
    ref(role, name) {
      const ref = refs.get(`${role} "${name}"`);
      if (!ref) throw new Error(`No reply has shown a ${role} named "${name}".`);
      return ref;
    },

    close: () => client.close(),
  };
}
