import { Router } from 'express';
import type { Bus } from '../../relay/cluster/bus.js';
import type { Drain } from '../../relay/drain.js';
import type { RelayParts } from './parts.js';

export const LEAVING = { ready: false, cause: 'The node is draining.' };

function faultOf({ isUp, refusal }: Bus): string | undefined {
  if (refusal) return "NATS refuses this node's subscriptions or messages.";
  return isUp ? undefined : 'NATS cannot be reached.';
}

/** A load balancer probes by address and has no key, so these check nothing, and tell nothing of users. */
export function probeRoutes({ cluster }: RelayParts, drain: Drain): Router {
  return Router()
    .get('/healthz', (_request, response) => void response.json({ alive: true }))
    .get('/readyz', (_request, response) => {
      const cause = drain.hasBegun ? LEAVING.cause : cluster && faultOf(cluster.bus);
      if (cause) response.status(503).json({ ready: false, cause });
      else response.json({ ready: true });
    });
}
