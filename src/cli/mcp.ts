import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Reply } from '../actions/action.js';
import { Browsers } from '../browser/browsers.js';
import type { Session } from '../browser/session.js';
import type { Source } from '../browser/source.js';
import { filePlaces, loadConfig } from '../config.js';
import type { Engine } from '../engine.js';
import { messageOf, TabwrightError } from '../errors.js';
import { toolsIn } from '../mcp/catalogue.js';
import { createMcpServer, type RunTool } from '../mcp/server.js';
import { NamedSessions } from '../mcp/sessions.js';
import { stdioTransport } from '../mcp/stdio.js';
import type { Policy } from '../policy/policy.js';
import type { LocalRelay } from '../relay/local.js';
import type { Runtime } from '../runtime.js';
import { exitAfter } from './lifetime.js';

export interface McpOptions {
  tools: string;
  cdp?: string;
  profile?: string;
  extension?: boolean;
  browserbase?: boolean;
  viewer?: boolean;
}

interface Running<Kind extends Engine = Engine> {
  runtime: Kind;
  session: Session;
}

async function started<Kind extends Engine>(loading: Promise<Kind>): Promise<Running<Kind>> {
  const runtime = await loading.catch((error) => {
    const hint = 'If Tabwright was updated since this server started, restart the server.';
    throw new TabwrightError('INTERNAL', `The engine did not load: ${messageOf(error)}.`, hint);
  });
  runtime.viewerOf = (await import('../http/viewer/on-demand.js')).viewerOnDemand;
  return { runtime, session: runtime.openSession() };
}

const loadEngine = async (browsers: Browsers): Promise<Engine> =>
  new (await import('../engine.js')).Engine({ browsers });
const loadRuntime = async (browsers: Browsers): Promise<Runtime> =>
  new (await import('../runtime.js')).Runtime({ browsers });

async function hostedSource(): Promise<Source> {
  const { browserbaseSource } = await import('../browser/sources/browserbase.js');
  return browserbaseSource(loadConfig(process.env, process.cwd()), process.env);
}

async function personalSource(relay: LocalRelay): Promise<Source> {
  return (await import('../browser/sources/extension.js')).extensionSource(() => relay.openChannel());
}

/** A navigation that will be refused must not start a browser, which would hold its profile. */
function opensPage(policy: Policy, name: string, input: unknown): boolean {
  const { url } = (input ?? {}) as { url?: unknown };
  if (name !== 'browser_navigate' || typeof url !== 'string') return false;
  try {
    policy.openable(url);
    return true;
  } catch {
    // The action reports the refusal.
    return false;
  }
}

/** Many a server is never called, so the engine is loaded only by the first call, while the browser starts. */
export async function serveMcp({ tools, cdp, profile, extension, browserbase, viewer }: McpOptions): Promise<void> {
  const usesRelay = extension || /\brelay\b/.test(tools);
  const relay = usesRelay ? new (await import('../relay/local.js')).LocalRelay(process.env) : undefined;
  if (relay && (cdp || profile)) {
    throw new TabwrightError(
      'BAD_CONFIG',
      "--extension and --tools relay use the person's own Chrome.",
      'Leave out --cdp and --profile.',
    );
  }
  if (browserbase && (relay || cdp || profile)) {
    throw new TabwrightError(
      'BAD_CONFIG',
      '--browserbase chooses the browser.',
      'Leave out --cdp, --profile, --extension and --tools relay.',
    );
  }
  const source = await (browserbase ? hostedSource() : relay && personalSource(relay));
  const browsers = new Browsers({ cdp, profile, source });
  const offered = toolsIn(tools);
  let running: Promise<Running> | undefined;
  const viewed = viewer ? await started(loadRuntime(browsers)) : undefined;
  if (viewed) {
    running = Promise.resolve(viewed);
    const { startViewer } = await import('../http/viewer/start.js');
    console.error(`Viewer: ${(await startViewer(viewed)).url}/`);
  }
  if (relay) {
    browsers.policy.protect(relay.port);
    // Starting now gives the extension time to connect. The first call tries again, and reports a failure.
    relay.hold().catch(() => undefined);
  }
  let isCalled = false;
  const useRoots = (roots: string[]): void => {
    const { dataDir, fileRoots } = filePlaces(process.env, process.cwd(), roots);
    // Sessions share this object.
    Object.assign(browsers.config.fileRoots, fileRoots);
    // What the agent has saved must stay where it will look for it.
    if (isCalled) return;
    browsers.config.dataDir = dataDir;
    if (viewed) viewed.session.config.dataDir = dataDir;
  };
  const named = new NamedSessions();
  const run: RunTool = async (name, input, options, sessionName) => {
    isCalled = true;
    if (!running && opensPage(browsers.policy, name, input))
      browsers.source().start?.((line) => options.onProgress?.(line));
    running ??= started((/relay|spaces/.test(tools) ? loadRuntime : loadEngine)(browsers));
    const { runtime, session } = await running;
    const call = (chosen: Session): Promise<Reply> => runtime.run(chosen, name, input, options);
    return sessionName ? named.run(sessionName, () => runtime.openSession({ id: sessionName }), call) : call(session);
  };
  const exit = exitAfter(async () => ((await running?.catch(() => undefined))?.runtime ?? browsers).close());
  process.stdin.once('end', () => exit()).once('close', () => exit());
  process.stdout.once('error', () => exit());
  serveStdio(() => createMcpServer(offered, run, useRoots), { transport: stdioTransport() });
}
