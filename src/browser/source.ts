/** Where a session's tabs come from. Nothing above this interface asks which kind of browser is behind it. */
import type { CdpSession } from './cdp.js';

export interface Source {
  /** A person's own browser, which lets only part of CDP through. */
  isPersonal?: boolean;
  /** It may run on another machine, where this one's paths mean nothing. */
  isRemote?: boolean;
  /** Starts the browser ahead of `open`, which reports any failure. */
  start?(onProgress: (line: string) => void): void;
  open(host: ContextHost): Promise<Context>;
  close(): Promise<void>;
}

/** One session's share of a browser. */
export interface Context {
  /** Resolves to the id of a blank tab, once that has been handed to the host. */
  openTab(): Promise<string>;
  /** A blank, paused tab that shares the context's cookies and storage. The host is not told of it. */
  openUnlistedTab?(): Promise<TabTarget>;
  /** In a browser that a person is using: their tabs, which nothing touches until one is chosen. */
  otherTabs?(): Promise<OtherTab[]>;
  /** Names the session's tabs, where a person can see them. */
  label?(label: string): Promise<void>;
  close(): Promise<void>;
}

export interface OtherTab {
  id: string;
  url: string;
  title: string;
  /** Hands the tab to the host, if it is still open. */
  choose(): Promise<void>;
}

/** Where a browser has put a download: in the data directory, in a folder of its user's, or out of our reach. */
export type SavedDownload =
  { keep: 'rename' | 'copy'; file: string } | { keep: 'leave'; name?: string | undefined; path?: string | undefined };

export interface ContextHost {
  /** A new target waits, paused, until it is sent `Runtime.runIfWaitingForDebugger`. */
  onTab(target: TabTarget): void;
  onWorker(cdp: CdpSession, type: string): void;
  /** Returns what to call with the saved file, or undefined if the frame is not this host's. */
  onDownload(frameId: string, name: string): ((saved: SavedDownload | undefined) => void) | undefined;
  /** Whether a call of the agent's is under way. */
  isActing(): boolean;
  /** With `tabsSurvive`, only the link was lost, and opening again brings the tabs back. */
  onLost(loss?: { tabsSurvive: boolean }): void;
  /** Tells a waiting caller about slow work, such as fetching a browser. */
  onProgress(line: string): void;
}

export interface TabTarget {
  id: string;
  /** The number that the browser's own APIs know the tab by, if it has one. */
  number?: number;
  cdp: CdpSession;
  url: string;
  isPopup: boolean;
  /** The target that opened it, where the browser says. */
  openerId?: string | undefined;
  /** In a browser that someone else started: its window size and file choosers are left as they are. */
  borrowed: boolean;
  /** The person's own, which the agent chose or was given. */
  isPersons?: boolean | undefined;
  /** Its cookies and storage are the session's own, and began empty. */
  isolated?: boolean;
  activate(): Promise<void>;
  close(): Promise<void>;
}
