/** The public shapes of the capsule library. */
import type { CapsuleArchive, Divergence, Observables } from '../file/format.js';
import type { ReplayResult } from '../replay/result.js';

export type { ReplayResult };

interface Size {
  width: number;
  height: number;
}

/** What is needed of a Playwright `Page`, of whichever version. */
export interface CapsulePage {
  context(): { newCDPSession(page: never): Promise<unknown> };
  url(): string;
  viewportSize(): Size | null;
  setViewportSize(size: Size): Promise<void>;
  on(event: 'close', listener: () => void): unknown;
  on(event: 'dialog', listener: () => void): unknown;
  on(event: 'popup', listener: () => void): unknown;
  on(event: 'download', listener: () => void): unknown;
  off(event: string, listener: () => void): unknown;
}

export interface CaptureOptions {
  /** `initialTime` is in epoch milliseconds. */
  seeds?: { initialTime?: number | undefined; rngSeed?: string | undefined } | undefined;
  /** How long a step waits for open requests. 10,000 by default. */
  stepBudgetMs?: number | undefined;
  /** Selectors of what to cover in screenshots. */
  screenshotMasks?: string[] | undefined;
  /** Keeps the real cookies and tokens, for a replay against a live server that checks them. */
  keepCredentials?: boolean | undefined;
}

export interface CapturedStep {
  index: number;
  label?: string | undefined;
  observables: Observables;
  warnings: string[];
  captureMs: number;
}

export interface CaptureSession {
  readonly id: string;
  readonly stepCount: number;
  step(label?: string): Promise<CapturedStep>;
  finish(): Promise<CapsuleArchive>;
  abort(): Promise<void>;
}

export interface ReplayOptions {
  /** What becomes of a request that the capsule lacks. `block` by default. */
  unmatchedRequestPolicy?: 'block' | 'continue' | undefined;
  stepBudgetMs?: number | undefined;
  /** By default, those of the capture. */
  screenshotMasks?: string[] | undefined;
  /** True by default. */
  compareScreenshots?: boolean | undefined;
}

export interface ReplayedStep {
  index: number;
  matched: boolean;
  divergences: Divergence[];
  liveObservables: Observables;
  expectedObservables: Observables;
}

export interface ReplaySession {
  readonly stepCount: number;
  readonly totalSteps: number;
  step(): Promise<ReplayedStep>;
  finish(): Promise<ReplayResult>;
}
