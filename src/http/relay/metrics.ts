/** Loaded only when used. No label takes a value that a caller chose. */
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { RelayParts } from './parts.js';

export interface Metrics {
  registry: Registry;
  commands: Counter<'outcome' | 'route'>;
  seconds: Histogram<'route'>;
  refusals: Counter<'of' | 'status'>;
}

export function createMetrics({ browsers, traffic, cluster }: RelayParts): Metrics {
  const registry = new Registry();
  const named = (name: string, help: string): { name: string; help: string; registers: Registry[] } => ({
    name: `tabwright_${name}`,
    help,
    registers: [registry],
  });
  const gauge = (name: string, help: string, read: () => number): Gauge =>
    new Gauge({
      ...named(name, help),
      collect() {
        this.set(read());
      },
    });
  collectDefaultMetrics({ register: registry });
  gauge('connections', "Extensions' sockets on this node.", () => browsers.all.length);
  gauge('commands_pending', "Commands of this node's callers that have no answer yet.", () => traffic.pending);
  if (cluster)
    gauge('nats_up', 'Whether the link to NATS is up.', () => Number(cluster.bus.isUp && !cluster.bus.refusal));
  return {
    registry,
    commands: new Counter({
      ...named('commands_total', "Commands of this node's callers."),
      labelNames: ['outcome', 'route'],
    }),
    seconds: new Histogram({
      ...named('command_duration_seconds', 'Time to answer a command that ran, with its wait in the queue.'),
      labelNames: ['route'],
      buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60],
    }),
    refusals: new Counter({
      ...named('refusals_total', 'Commands and sockets answered with an HTTP error.'),
      labelNames: ['of', 'status'],
    }),
  };
}
