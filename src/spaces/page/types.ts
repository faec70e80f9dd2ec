/** What each page operation takes and returns. These are the SDK's public types, so nothing of the engine is imported. */
import type { QueryRow } from '../../protocol/page.js';

export interface Find {
  role?: string | undefined;
  /** The whole name if any element has it, else part of one. */
  name?: string | undefined;
  /** Which of several matches, from 0. */
  nth?: number | undefined;
  selector?: string | undefined;
}

export interface TargetFields {
  ref?: string | undefined;
  snapshotId?: string | undefined;
  selector?: string | undefined;
  find?: Find | undefined;
}

/** A CSS selector, `{ ref, snapshotId }` or `{ find }`. */
export type Target = string | TargetFields;

export interface Timed {
  /** In milliseconds. */
  timeout?: number | undefined;
}

export interface Expectation {
  checked?: boolean | undefined;
  value?: string | undefined;
  /** Part of the target's text. */
  text?: string | undefined;
  /** `true` for the target itself, or a selector or text. */
  gone?: boolean | string | undefined;
  /** A selector or text. */
  appears?: string | undefined;
}

export interface EffectOptions extends Timed {
  expect?: Expectation | undefined;
  /** Accepted and ignored: input is always real. */
  real?: boolean | undefined;
}

export interface ClickOptions extends EffectOptions {
  x?: number | undefined;
  y?: number | undefined;
  dragTo?: Target | undefined;
}

export interface FillOptions extends EffectOptions {
  clear?: boolean | undefined;
  submit?: boolean | undefined;
}

export interface PressOptions extends EffectOptions {
  repeat?: number | undefined;
  /** The element to focus first. */
  target?: Target | undefined;
}

export interface ScrollOptions extends Timed {
  to?: 'top' | 'bottom' | undefined;
  times?: number | undefined;
  /** The longest wait for more content between two scrolls. */
  wait?: number | undefined;
  ref?: string | undefined;
  snapshotId?: string | undefined;
}

export interface ReadTextOptions extends Timed {
  format?: 'markdown' | 'text' | undefined;
}

export interface ScreenshotOptions extends Timed {
  /** A PNG at full resolution, in place of a JPEG at 60%. */
  full?: boolean | undefined;
}

export interface QueryOptions extends Timed {
  limit?: number | undefined;
  html?: boolean | undefined;
  contains?: string | undefined;
}

export interface FetchInit {
  method?: string | undefined;
  headers?: Record<string, string> | undefined;
  body?: string | undefined;
  credentials?: 'include' | 'same-origin' | 'omit' | undefined;
  [option: string]: unknown;
}

export interface FetchOptions extends Timed {
  maxBody?: number | undefined;
  binary?: boolean | undefined;
}

export interface ReloadOptions extends Timed {
  /** Go ahead if the page is a form's answer, which sends the form again. */
  resubmit?: boolean | undefined;
}

export interface NetworkOptions extends ReloadOptions {
  match?: string | undefined;
  /** Part of the URL whose response body is wanted. */
  body?: string | undefined;
  /** Which of the responses that `body` matches; 0 is the newest. */
  index?: number | undefined;
  reload?: boolean | undefined;
  maxBody?: number | undefined;
}

export interface Condition extends TargetFields {
  urlContains?: string | undefined;
  selectorExists?: string | undefined;
  textContains?: string | undefined;
  checked?: boolean | undefined;
  value?: string | undefined;
  text?: string | undefined;
  not?: boolean | undefined;
}

export type FormField = TargetFields & { text?: string; value?: string; checked?: boolean; clear?: boolean };

export type PlainStep =
  | ({ do: 'click' } & TargetFields & ClickOptions)
  | ({ do: 'type'; text: string } & TargetFields & FillOptions)
  | ({ do: 'select'; value: string } & TargetFields & EffectOptions)
  | ({ do: 'fill'; fields: FormField[] } & EffectOptions)
  | ({ do: 'key'; key: string | string[]; repeat?: number } & TargetFields & EffectOptions)
  | ({ do: 'wait'; for?: 'selector' | 'text' | 'idle'; value?: string } & Timed)
  | ({ do: 'scroll' } & ScrollOptions)
  | ({ do: 'navigate'; url: string } & Timed)
  | ({ do: 'read'; attr?: string; contains?: string } & TargetFields & Timed)
  | { do: 'assert'; cond: Condition };

export type Step =
  | PlainStep
  | { do: 'repeat'; steps: PlainStep[]; until?: Condition; max?: number }
  | { do: 'if'; cond: Condition; then?: PlainStep[]; else?: PlainStep[] };

export interface ActOptions extends Timed {
  snapshotId?: string | undefined;
  /** Lets the steps use submit, pay and delete controls. */
  allowSensitive?: boolean | undefined;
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
  /** Dialogs, popups, failed requests and messages that came and went. */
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

export interface PageInputs {
  goto: { url: string } & Timed;
  reload: ReloadOptions;
  snapshot: Timed;
  readText: ReadTextOptions;
  screenshot: ScreenshotOptions;
  click: { target?: Target | undefined } & ClickOptions;
  fill: { target: Target; text: string } & FillOptions;
  select: { target: Target; value: string } & EffectOptions;
  press: { key: string | string[] } & PressOptions;
  scroll: ScrollOptions;
  query: { selector: string; extract?: Record<string, string> | undefined } & QueryOptions;
  evaluate: { expr: string } & Timed;
  fetch: { url: string; init?: FetchInit | undefined } & FetchOptions;
  network: NetworkOptions;
  act: { steps: Step[] } & ActOptions;
  waitForSelector: { selector: string } & Timed;
  waitForText: { text: string } & Timed;
  waitForIdle: Timed;
  /** The exact URL, or a RegExp's `source` and `flags`. */
  waitForURL: { url: string | { source: string; flags?: string | undefined } } & Timed;
}

export interface PageResults {
  goto: Snap;
  reload: Snap;
  snapshot: Snap;
  readText: CutText;
  screenshot: { dataUrl: string; scale: number };
  click: EffectSnap;
  fill: EffectSnap;
  select: EffectSnap;
  press: EffectSnap;
  scroll: Snap;
  query: CutText & { rows: QueryRow[] };
  /** `value` is whole even when `text` is cut. */
  evaluate: CutText & { value: unknown };
  fetch: FetchResult;
  network: NetworkResult;
  act: ActResult;
  waitForSelector: TextResult & { found: true };
  waitForText: TextResult & { found: true };
  waitForIdle: TextResult & { idle: true };
  waitForURL: string;
}

export type PageOperation = keyof PageInputs;
