/** The runtime as programs see it. Nothing of the engine shows through, so that the engine stays free to change. */
import * as z from 'zod';
import { viewerOnDemand } from './http/viewer/on-demand.js';
import { Runtime as Engine } from './runtime.js';

export interface RuntimeOptions {
  /** The settings, by their variable names. By default, the process's environment. */
  env?: Record<string, string | undefined> | undefined;
  cwd?: string | undefined;
  /** Use the running browser at this CDP URL. */
  cdp?: string | undefined;
  /** Launch with this profile folder, to stay signed in. */
  profile?: string | undefined;
}

export interface SessionOptions {
  headless?: boolean | undefined;
  viewport?: { width: number; height: number } | undefined;
}

export interface Reply {
  /** The result and the page's events, as an agent reads them. */
  text: string;
  /** The structured result, as `/v1` gives it. */
  data: unknown;
  images: { data: Uint8Array; mimeType: string }[];
  /** A check's verdict. */
  passed?: boolean | undefined;
}

export interface Session {
  readonly id: string;
  /** Rejects with a `TabwrightError`. */
  run(action: string, input?: object, options?: { signal?: AbortSignal | undefined }): Promise<Reply>;
  close(): Promise<void>;
}

export interface ActionInfo {
  name: string;
  description: string;
  /** A JSON Schema. */
  inputSchema: Record<string, unknown>;
}

export interface Runtime {
  actions(): ActionInfo[];
  /** No browser starts until the session's first action. */
  openSession(options?: SessionOptions): Session;
  /** Closes every session, and the browsers that it launched. */
  close(): Promise<void>;
}

export function createRuntime({ env, cwd, cdp, profile }: RuntimeOptions = {}): Runtime {
  const engine = new Engine({ env, cwd, cdp, profile });
  engine.viewerOf = viewerOnDemand;
  return {
    actions: () =>
      engine.actions.map(({ name, description, input }) => ({
        name,
        description,
        inputSchema: z.toJSONSchema(input, { io: 'input' }),
      })),
    openSession({ headless, viewport } = {}) {
      const session = engine.openSession({ headless, viewport });
      return {
        id: session.id,
        async run(action, input, { signal } = {}) {
          const { verdict, ...reply } = await engine.run(session, action, input, { signal });
          return verdict ? { ...reply, passed: verdict.pass } : reply;
        },
        close: () => session.close(),
      };
    },
    close: () => engine.close(),
  };
}
