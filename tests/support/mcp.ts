import { fileURLToPath } from 'node:url';
import { type CallToolResult, Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { makeFolder, removeFolder } from './folders.js';

export const BIN = fileURLToPath(new URL('../../dist/bin.js', import.meta.url));

export type Input = Record<string, unknown>;

export interface ServerOptions {
  args?: string[];
  /** `undefined` unsets a variable. */
  env?: Record<string, string | undefined>;
  /** A new temporary folder by default. */
  cwd?: string;
}

interface AgentOptions extends ServerOptions {
  /** What starts Tabwright, in place of this checkout's build. */
  command?: string[];
}

/** An MCP client and the server process that it drives. */
export interface Agent {
  readonly client: Client;
  readonly pid: number;
  readonly cwd: string;
  raw(name: string, input?: Input, signal?: AbortSignal): Promise<CallToolResult>;
  /** The reply's text. Throws if the call failed. */
  call(name: string, input?: Input): Promise<string>;
  /** The error's text. Throws if the call succeeded. */
  fail(name: string, input?: Input): Promise<string>;
  /** The value of a script run in the current page. */
  evaluate(script: string): Promise<unknown>;
  stderr(): string;
  close(): Promise<void>;
}

/** Of the developer's own settings, only the choice of browser reaches a server under test. */
export function serverEnv(overrides: ServerOptions['env'] = {}): Record<string, string> {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(BROWSER_(?!EXECUTABLE$|CHANNEL$)|TABWRIGHT_)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), BROWSER_RATE_LIMIT: '0', ...overrides };
  return Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined));
}

export async function startAgent(options: AgentOptions = {}): Promise<Agent> {
  const [command = '', ...first] = options.command ?? [process.execPath, BIN];
  const cwd = options.cwd ?? makeFolder();
  const transport = new StdioClientTransport({
    command,
    args: [...first, 'mcp', ...(options.args ?? [])],
    env: serverEnv(options.env),
    cwd,
    stderr: 'pipe',
  });
  let stderr = '';
  transport.stderr?.on('data', (chunk) => {
    stderr += chunk;
  });
  const client = new Client({ name: 'tabwright-tests', version: '0' });
  await client.connect(transport).catch((cause) => {
    throw new Error(`The server did not start:\n${stderr}`, { cause });
  });
  const { pid } = transport;
  if (!pid) throw new Error(`The server exited:\n${stderr}`);

  const raw: Agent['raw'] = (name, input = {}, signal) =>
    client.callTool({ name, arguments: input }, signal && { signal });
  const expecting = (isError: boolean) => async (name: string, input?: Input) => {
    const result = await raw(name, input);
    if (Boolean(result.isError) === isError) return textOf(result);
    const outcome = isError ? 'should have failed' : 'failed';
    throw new Error(`${name} ${JSON.stringify(input ?? {})} ${outcome}:\n${textOf(result)}`);
  };
  const call = expecting(false);
  return {
    client,
    pid,
    cwd,
    raw,
    call,
    fail: expecting(true),
    evaluate: async (script) => evaluated(await call('browser_evaluate', { script })),
    stderr: () => stderr,
    async close() {
      await client.close();
      if (!options.cwd) await removeFolder(cwd);
    },
  };
}

/** A server for the enclosing suite. Options are read late, so they can name a site's port. */
export function useAgent(options: () => ServerOptions = () => ({})): () => Agent {
  let agent: Agent | undefined;
  beforeAll(async () => {
    agent = await startAgent(options());
  });
  afterAll(() => agent?.close());
  return () => {
    if (!agent) throw new Error('The server runs only during tests.');
    return agent;
  };
}

/** A server for the current test alone. */
export async function testAgent(options?: AgentOptions): Promise<Agent> {
  const agent = await startAgent(options);
  onTestFinished(() => agent.close());
  return agent;
}

export function textOf(result: CallToolResult): string {
  return result.content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

/** The refs of all elements with this role and name, in the reply's order. */
export function refsOf(reply: string, role: string, name: string): string[] {
  const quoted = JSON.stringify(name);
  return reply.split('\n').flatMap((line) => {
    if (line.trimStart().startsWith(`- ${role} ${quoted}`)) return /\[ref=(e\d+)\]/.exec(line)?.[1] ?? [];
    const shared = new RegExp(`^ *- \\d+ more ${role}\\b`).test(line) ? [...line.matchAll(/(e\d+) (".*?[^\\]")/g)] : [];
    return shared.filter((match) => match[2] === quoted).map((match) => match[1]);
  });
}

export function refOf(reply: string, role: string, name: string): string {
  return refsOf(reply, role, name)[0] ?? missing(`ref for ${role} "${name}"`, reply);
}

export function cursorOf(reply: string): string | undefined {
  return /cursor="([^"]+)"/.exec(reply)?.[1];
}

/** The first group of `pattern`, which must match. */
export function captured(reply: string, pattern: RegExp): string {
  return pattern.exec(reply)?.[1] ?? missing(`match for ${pattern}`, reply);
}

export function tabIds(list: string): string[] {
  return list.match(/^t\d+/gm) ?? [];
}

function evaluated(reply: string): unknown {
  const lines = captured(reply, /Evaluate result:\n(.*)/s).split('\n');
  for (let end = 1; end <= lines.length; end++) {
    try {
      return JSON.parse(lines.slice(0, end).join('\n'));
    } catch {
      // A SyntaxError: the value goes on. Notes may follow it, so its last line is not known.
    }
  }
  return missing('JSON value', reply);
}

function missing(what: string, reply: string): never {
  throw new Error(`No ${what} in:\n${reply}`);
}
