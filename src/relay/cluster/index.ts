/** Joins a relay to others over NATS. Nothing imports this file unless TABWRIGHT_NATS_URL is set. */
import type { ConnectedBrowsers } from '../connected-browsers.js';
import type { Dispatcher } from '../dispatch.js';
import { Bus } from './bus.js';
import { ClusterDispatcher } from './dispatch.js';
import { Presence } from './presence.js';
import type { NatsSettings } from './settings.js';

export interface Cluster {
  bus: Bus;
  presence: Presence;
  dispatcher: ClusterDispatcher;
}

export interface ClusterParts {
  settings: NatsSettings;
  browsers: ConnectedBrowsers;
  local: Dispatcher;
  /** Hears that the link came up, or why it is down. */
  onLink(fault?: string): void;
}

export async function joinCluster({ settings, browsers, local, onLink }: ClusterParts): Promise<Cluster> {
  const bus = new Bus(settings, {
    onUp() {
      presence.claimAll();
      onLink();
    },
    onDown: onLink,
  });
  const presence: Presence = new Presence(bus, browsers);
  const dispatcher = new ClusterDispatcher(bus, presence, local);
  await bus.start();
  return { bus, presence, dispatcher };
}
