/** What an operator sees of a node: its log and its metrics. Neither is given params, results, messages or URLs. */
import { randomUUID } from 'node:crypto';
import { type RequestHandler, Router } from 'express';
import type { Logger } from 'pino';
import { shorten } from '../../protocol/text.js';
import type { Command, Dispatcher, Outcome } from '../../relay/dispatch.js';
import { checkAccess, checkKey, checkOrigin } from '../access.js';
import type { Metrics } from './metrics.js';
import type { RelayParts } from './parts.js';

const SANE_ID = /^[\w.:=+/-]{1,128}$/;
const ACTION_CHARS = 40;

export async function createLog(level: string): Promise<Logger> {
  const { default: pino } = await import('pino');
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, formatters, timestamp: pino.stdTimeFunctions.isoTime });
}

export class Monitor {
  #metrics: Metrics | undefined;
  /** The commands of this node's callers, and whether each found its browser here. */
  readonly #isLocal = new WeakMap<Command, boolean>();

  constructor(private readonly log: Logger | undefined) {}

  /** A node of a cluster counts from its start, and a lone relay from its first scrape. */
  async routes(parts: RelayParts): Promise<Router> {
    const { access, cluster } = parts;
    const load = async (): Promise<Metrics> => {
      const { createMetrics } = await import('./metrics.js');
      this.#metrics ??= createMetrics(parts);
      return this.#metrics;
    };
    if (cluster) await load();
    return Router()
      .post('/command', this.#follow)
      .get('/metrics', async (request, response) => {
        // A scraper names a node by its address. The key does the Host check's job of keeping web pages out.
        const denial = access.apiKey
          ? (checkOrigin(request) ?? checkKey(access, request))
          : checkAccess(access, request);
        if (denial) return void response.status(denial.status).json({ error: denial.message });
        const { registry } = await load();
        response.set('Content-Type', registry.contentType).end(await registry.metrics());
      });
  }

  refused(of: 'command' | 'socket', status: number, requestId?: string): void {
    this.#metrics?.refusals.inc({ of, status });
    this.log?.info({ requestId, of, status }, 'refused');
  }

  /** Watches the commands of this node's own callers. */
  ofCallers(inner: Dispatcher): Dispatcher {
    return {
      run: async (command, signal) => {
        this.#isLocal.set(command, false);
        const { outcome, ms } = await timed(inner, command, signal);
        const hasRun = outcome.kind === 'done' || outcome.kind === 'failed';
        const wasHeld = !['absent', 'unreachable', 'draining'].includes(outcome.kind);
        const route = wasHeld ? (this.#isLocal.get(command) ? 'local' : 'remote') : 'none';
        this.#metrics?.commands.inc({ outcome: outcome.kind, route });
        if (hasRun) this.#metrics?.seconds.observe({ route }, ms / 1000);
        this.log?.[outcome.kind === 'lost' ? 'warn' : 'info']({ ...fieldsOf(command, outcome, ms), route }, 'command');
        return outcome;
      },
    };
  }

  /** Watches the commands for this node's browsers, whichever node took them. */
  ofBrowsers(inner: Dispatcher): Dispatcher {
    return {
      run: async (command, signal) => {
        const isOwn = this.#isLocal.has(command);
        if (isOwn) this.#isLocal.set(command, true);
        const { outcome, ms } = await timed(inner, command, signal);
        if (!isOwn) this.log?.info(fieldsOf(command, outcome, ms), 'command of another node');
        else if (outcome.kind === 'absent') this.#isLocal.set(command, false);
        return outcome;
      },
    };
  }

  readonly #follow: RequestHandler = (request, response, next) => {
    const given = request.get('X-Request-Id') ?? '';
    const requestId = this.log && (SANE_ID.test(given) ? given : randomUUID());
    if (requestId) response.set('X-Request-Id', requestId);
    response.once(
      'finish',
      () => response.statusCode >= 400 && this.refused('command', response.statusCode, requestId),
    );
    next();
  };
}

async function timed(
  inner: Dispatcher,
  command: Command,
  signal: AbortSignal,
): Promise<{ outcome: Outcome; ms: number }> {
  const start = performance.now();
  const outcome = await inner.run(command, signal);
  return { outcome, ms: performance.now() - start };
}

function fieldsOf({ requestId, userId, action }: Command, outcome: Outcome, ms: number): object {
  const code = outcome.kind === 'failed' ? outcome.code : undefined;
  return { requestId, userId, action: shorten(action, ACTION_CHARS), outcome: outcome.kind, code, ms: Math.round(ms) };
}
