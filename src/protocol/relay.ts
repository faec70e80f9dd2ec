/**
 * What crosses the socket between a relay and the extension: JSON text frames.
 *
 * A channel is one session's private CDP connection to the browser. Its root takes only the `Tabwright.*` methods
 * below; each tab that the extension hands over is a CDP session within it.
 */
import type { ErrorCode } from './error-codes.js';
import type { SpaceAction, SpaceCalls, SpaceRequest, StopReason } from './spaces.js';

export const RELAY_PORT = 29_981;
export const RELAY_PROTOCOL = 'tabwright.1';
/** The token travels as a second subprotocol, this prefix and then base64url, which keeps it out of access logs. */
export const TOKEN_PROTOCOL_PREFIX = 'token.';
/** Chrome ends an extension's worker after 30 s without a real message. */
export const HEARTBEAT_MS = 20_000;

export const CLOSE_CODES = { replaced: 4000, tokenExpired: 4001 } as const;

export interface CdpMessage {
  id?: number;
  sessionId?: string | undefined;
  method?: string;
  params?: unknown;
  result?: unknown;
  /**
   * With `refusal`, the extension declined by a rule of its own, and the agent is told why. On
   * `Target.detachedFromTarget` it says why the tab was taken away.
   */
  error?: {
    message: string;
    refusal?: { code: ErrorCode; hint?: string | undefined; reason?: StopReason | undefined };
  };
}

export type RelayFrame =
  | { type: 'ping' | 'pong' }
  | ({ type: 'cdp'; channel: string } & CdpMessage)
  /** From the relay: the channel's session has ended. Its tabs stay open. */
  | { type: 'end'; channel: string };

export interface ExtensionCommands {
  /** Hands over the agent's tabs and the shared ones that no other channel holds, and any shared later. */
  'Tabwright.adoptTabs': { paramsType: []; returnType: object };
  'Tabwright.openTab': { paramsType: []; returnType: { targetId: string } };
  'Tabwright.closeTab': { paramsType: [{ tabId: number }]; returnType: object };
  'Tabwright.spaces': { paramsType: [SpaceRequest]; returnType: SpaceCalls[SpaceAction][1] };
  /** Brings the tab forward and shows the message. It is answered once the person has closed that. */
  'Tabwright.showHelp': { paramsType: [{ tabId: number; message: string }]; returnType: object };
  'Tabwright.hideHelp': { paramsType: []; returnType: object };
  'Tabwright.labelTabs': { paramsType: [{ label: string }]; returnType: object };
}

export interface TabHandedOver {
  sessionId: string;
  targetId: string;
  tabId: number;
  url: string;
  isPopup: boolean;
  /** Whether the person shared it. */
  isPersons?: boolean;
}

export interface ExtensionEvents {
  'Tabwright.tabHandedOver': [TabHandedOver];
  /** On a tab's session: its page opened a popup that will not be handed over. */
  'Tabwright.popupWithheld': [];
  /** On a tab's session: Chrome detached because of other extensions' frames, and the tab is attached again. */
  'Tabwright.reattached': [{ extensionIds: string[] }];
  /** On a frame's session: a command failed because the frame is kept from the agent. */
  'Tabwright.frameHidden': [{ frameId: string; why: 'sensitive' | 'ungranted' }];
  /** On a tab's session. */
  'Tabwright.downloadBegan': [{ id: number; name: string }];
  /** Only a local relay is told the path. */
  'Tabwright.downloadEnded': [{ id: number; isSaved: boolean; name?: string; path?: string }];
}
