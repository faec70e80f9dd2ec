/** What the extension's worker and its popup say to each other, over a `chrome.runtime` port. */
import type { SpaceStatus } from './spaces.js';

export const POPUP_PORT = 'popup';

export interface CloudSettings {
  /** Empty for the relay on this machine. Any other makes the relay remote, wherever it runs. */
  relayUrl: string;
  token: string;
  tokenCookieUrl: string;
  tokenCookieName: string;
  userId: string;
}

/** `preset.json` in the extension's folder. The person's own settings override it. */
export interface Preset extends Partial<Omit<CloudSettings, 'token'>> {
  localPort?: number;
  /** Sites that the person is offered to grant in one step. */
  sites?: string[];
}

export interface Activity {
  at: number;
  text: string;
  refused: boolean;
}

export interface AgentTabState {
  tabId: number;
  title: string;
  site: string;
  openedBy: 'agent' | 'user';
  /** Set while the tab is on a sensitive page: the site whose block the person may lift. */
  blockedSite?: string | undefined;
  /** The sites of payment and sign-in frames that are hidden in it. */
  hiddenSites: string[];
}

export interface PopupState {
  /**
   * `no-token`: the cookie that should hold the token is missing. `replaced`: another browser took this one's place.
   * `unpaired`: the program on the local port is not a relay that this browser knows.
   */
  connection: 'connected' | 'connecting' | 'no-token' | 'replaced' | 'unpaired';
  relay: string;
  remote: boolean;
  stopped: boolean;
  /** Newest first. */
  activity: Activity[];
  tabs: AgentTabState[];
  /** Sites that a remote relay has asked for. */
  asks: string[];
  /** Sites that the build lists, and on which the person has yet to decide. */
  offered: string[];
  grants: string[];
  denied: string[];
  unblocked: string[];
  settings: CloudSettings;
  spaces: (SpaceStatus & { agent: string })[];
}

export type PopupSpaceRequest =
  | { type: 'space'; spaceId: string; act: 'take-over' | 'give-back' | 'stop' | 'dismiss' }
  | { type: 'space-notifications'; spaceId: string; on: boolean }
  | { type: 'space-relink'; spaceId: string; pageLabel: string; tabId: number };

export type PopupRequest =
  | PopupSpaceRequest
  | { type: 'stop'; stopped: boolean }
  | { type: 'pair' }
  | { type: 'share'; tabId: number; shared: boolean }
  | { type: 'grant'; site: string; granted: boolean }
  | { type: 'deny'; site: string; denied: boolean }
  | { type: 'offer'; granted: boolean }
  | { type: 'unblock'; site: string; unblocked: boolean }
  | { type: 'settings'; settings: CloudSettings };

export type PopupMessage = { type: 'state'; state: PopupState } | { type: 'error'; message: string };
