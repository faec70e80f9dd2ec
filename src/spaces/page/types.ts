/** The SDK's public types for a page. Nothing of the engine shows in them. */
import type * as z from 'zod';
import type { QueryRow } from '../../protocol/page.js';
import type { condition, expectation, find, formField, inputs, plainStep, target } from './inputs.js';

export type PageOperation = keyof typeof inputs;
export type PageInputs = { [Name in PageOperation]: z.input<(typeof inputs)[Name]> };
export type PageResults = { [Name in PageOperation]: Awaited<ReturnType<PageMethods[Name]>> };

/** A CSS selector, `{ ref, snapshotId }` or `{ find }`. */
export type Target = z.input<typeof target>;
export type TargetFields = Exclude<Target, string>;
/** `name` is the whole name if any element has it, else part of one. `nth` counts from 0. */
export type Find = z.input<typeof find>;
export type Expectation = z.input<typeof expectation>;
export type Condition = z.input<typeof condition>;
export type FormField = z.input<typeof formField>;
export type PlainStep = z.input<typeof plainStep>;
export type Step = PageInputs['act']['steps'][number];

export type Timed = PageInputs['snapshot'];
export type WaitOptions = Timed & { signal?: AbortSignal | undefined };
export type EffectOptions = Omit<PageInputs['select'], 'target' | 'value'>;
export type ClickOptions = Omit<PageInputs['click'], 'target'>;
export type FillOptions = Omit<PageInputs['fill'], 'target' | 'text'>;
export type PressOptions = Omit<PageInputs['press'], 'key'>;
export type ScrollOptions = PageInputs['scroll'];
export type ReadTextOptions = PageInputs['readText'];
export type ScreenshotOptions = PageInputs['screenshot'];
export type QueryOptions = Omit<PageInputs['query'], 'selector' | 'extract'>;
export type FetchInit = NonNullable<PageInputs['fetch']['init']>;
export type FetchOptions = Omit<PageInputs['fetch'], 'url' | 'init'>;
export type ReloadOptions = PageInputs['reload'];
export type NetworkOptions = PageInputs['network'];
export type ActOptions = Omit<PageInputs['act'], 'steps'>;

export interface PageMethods {
  goto(url: string, options?: Timed): Promise<Snap>;
  goBack(options?: ReloadOptions): Promise<Snap>;
  goForward(options?: ReloadOptions): Promise<Snap>;
  reload(options?: ReloadOptions): Promise<Snap>;
  snapshot(options?: Timed): Promise<Snap>;
  readText(options?: ReadTextOptions): Promise<CutText>;
  screenshot(options?: ScreenshotOptions): Promise<{ dataUrl: string; scale: number }>;
  /** Without a target, it clicks at `x` and `y`. */
  click(target: Target | undefined, options?: ClickOptions): Promise<EffectSnap>;
  hover(target: Target | undefined, options?: Omit<ClickOptions, 'dragTo'>): Promise<EffectSnap>;
  fill(target: Target, text: string, options?: FillOptions): Promise<EffectSnap>;
  select(target: Target, value: string, options?: EffectOptions): Promise<EffectSnap>;
  press(key: string | string[], options?: PressOptions): Promise<EffectSnap>;
  scroll(options?: ScrollOptions): Promise<Snap>;
  /** Answers this page's alert, confirm or prompt. By default it accepts. */
  dialog(options?: PageInputs['dialog']): Promise<EffectSnap>;
  upload(target: Target, paths: string | string[], options?: EffectOptions): Promise<EffectSnap>;
  /** Clicks the target, and waits until the file that it downloads is saved. */
  download(target: Target, options?: Timed): Promise<Snap & { name: string; path: string | undefined }>;
  query(selector: string, extract?: Record<string, string>, options?: QueryOptions): Promise<QueryResult>;
  /** `value` is whole even when `text` is cut. */
  evaluate(expr: string, options?: Timed): Promise<CutText & { value: unknown }>;
  fetch(url: string, init?: FetchInit, options?: FetchOptions): Promise<FetchResult>;
  network(options?: NetworkOptions): Promise<NetworkResult>;
  act(steps: Step[], options?: ActOptions): Promise<ActResult>;
  waitForSelector(selector: string, options?: WaitOptions): Promise<TextResult & { found: true }>;
  waitForText(text: string, options?: WaitOptions): Promise<TextResult & { found: true }>;
  waitForIdle(options?: WaitOptions): Promise<TextResult & { idle: true }>;
  waitForURL(url: string | RegExp, options?: WaitOptions): Promise<string>;
}

export interface SnapElement {
  ref: string;
  role: string;
  name: string;
  value?: string;
  states: string[];
}

export interface Snap {
  text: string;
  snapshotId: string;
  untrusted: true;
  meta: { url: string; title: string; truncated: boolean };
  /** Dialogs, popups, downloads, failed requests and messages that came and went. */
  alerts: string[];
  elements: SnapElement[];
  excerpt: string;
  /** A native dialog that blocks the page, which then cannot be read. */
  dialog?: { type: string; message: string };
}

export interface EffectSnap extends Snap {
  navigated: boolean;
  /** What was done, which is also the start of `text`. */
  effect: string;
  changed: boolean;
  /** Present when `expect` was given. */
  expectation?: { met: boolean; unmet: string[] };
}

export type ActStop = 'error' | 'no-effect' | 'expect' | 'assert' | 'sensitive' | 'limit' | 'until';

export interface ActResult extends Snap {
  completed: boolean;
  /** How many steps ran to their end, those inside blocks included. */
  doneCount: number;
  steps: { do: PlainStep['do']; note: string; value?: string | null }[];
  /** `index` is the place of the step, or of its block, in the list that was given. */
  stopped?: { index: number; reason: ActStop; message: string; code?: string };
}

export interface TextResult {
  text: string;
}

export interface CutText extends TextResult {
  truncated: boolean;
}

export type QueryResult = CutText & { rows: QueryRow[] };

export interface FetchResult extends CutText {
  status: number;
  url: string;
  ct: string;
  bytes: number;
  body?: string;
  base64?: string;
}

export interface NetworkRow {
  /** 0 for a request that failed. */
  status: number;
  method: string;
  bytes: number;
  url: string;
}

export interface NetworkResult extends CutText {
  requests: NetworkRow[];
  body?: string;
}
