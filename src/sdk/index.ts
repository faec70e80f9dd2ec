export type {
  PauseReason,
  Receipt,
  SpaceEvent,
  SpacePage,
  SpaceState,
  SpaceStatus,
  StopReason,
} from '../protocol/spaces.js';
export type { SpaceErrorCode } from '../spaces/page/error-code.js';
export type * from '../spaces/page/types.js';
export { type Browser, type BrowserOptions, createBrowser, type InProfile, type SpaceOptions } from './browser.js';
export { BrowserError } from './error.js';
export type { Confirmation, Page } from './page.js';
export type { Task } from './task.js';
