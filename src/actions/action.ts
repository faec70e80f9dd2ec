import type * as z from 'zod';
import type { Session } from '../browser/session.js';
import type { Tab } from '../browser/tab.js';
import type { TabCall } from '../browser/tab-call.js';
import type { Checked } from '../protocol/locator.js';
import type { PlaywrightCode, PlaywrightForm } from './playwright.js';
import type { ActionNames, ActionRegistry } from './registry.js';

export interface Image {
  data: Buffer;
  mimeType: 'image/png' | 'image/jpeg';
  /** Where the picture is saved at its full size. */
  path?: string;
}

/** What a check found. */
export interface Verdict {
  pass: boolean;
  /** What went wrong, where that is not simply the reply's text. */
  message?: string | undefined;
  expected?: string | number | undefined;
  actual?: string | number | undefined;
  diffPath?: string | undefined;
}

export interface Reply<Data = unknown> {
  /** The structured result. */
  data: Data;
  /** The result and the page's events, as an agent reads them. */
  text: string;
  images: Image[];
  /** Set by a check, which fails with a reply and not with an error. */
  verdict?: Verdict | undefined;
}

export interface RunOptions {
  signal?: AbortSignal | undefined;
  onProgress?: ((message: string, done?: number, total?: number) => void) | undefined;
  /** Take the first of several matches, for dialects whose rule that is. */
  firstMatch?: boolean | undefined;
  actionNames?: ActionNames | undefined;
  /** Leave slow scripts out of the reply. */
  isBrief?: boolean | undefined;
  /** The caller reads only the reply's data, so no picture is taken just to be shown. */
  isDataOnly?: boolean | undefined;
}

export interface ActionContext {
  session: Session;
  /** Aborts when the call is cancelled, its time is up, or its session closes. */
  signal: AbortSignal;
  /** How long to wait for an element or a condition. */
  waitMs: number;
  /** The caller's own timeout, for an action that has another default. */
  timeoutMs: number | undefined;
  first: boolean | undefined;
  isDataOnly: boolean | undefined;
  /** Begins using a tab; by default, the current one. */
  turn(tab?: Tab): Promise<TabCall>;
  /** Runs another action under the same policy and journal, without queueing. */
  run<Data>(action: Action<z.ZodObject, Data> | string, input: object, options?: RunOptions): Promise<Reply<Data>>;
  actions: ActionRegistry;
  attach(image: Image): void;
  progress(message: string, done?: number, total?: number): void;
  /** Changes what the journal keeps of this call's input. */
  journalAs(input: Record<string, unknown>): void;
  /** Names a call that says better what this one achieved, for an export to use in its place. */
  exportAs(action: string, input: Record<string, unknown>): void;
}

interface Repeated<Input> {
  playwright(input: Input, code: PlaywrightCode): PlaywrightForm;
  /** What the call checks of its selector, which a locator must therefore not rest on. */
  checks?(input: Input): Checked | undefined;
  /** The step's name in an export. By default it is the first line of the reply. */
  title?(input: Input): string;
}

/** How a recording, its exports and a capsule repeat a call. */
export type Replay<Input> =
  /** It only looks, or manages saved work, so there is nothing to repeat or to write for Playwright. */
  | { as: 'nothing' }
  /** It only runs other actions, which are repeated in its place. */
  | { as: 'steps' }
  /** It leaves the page as it was, and is repeated even if it failed. A scenario goes on after a failed `check`. */
  | (Repeated<Input> & { as: 'check' | 'wait' })
  | (Repeated<Input> & {
      as: 'input';
      /** A capture logs the call, or gets its effect from what it observes anyway, or warns that it is left out. */
      capsule: 'logged' | 'observed' | { none: string };
    });

export interface Action<Input extends z.ZodObject = z.ZodObject, Data = unknown> {
  /** The MCP tool's name, and the action's name everywhere else. */
  name: string;
  /** Other names that it goes by as a step. */
  aliases?: string[];
  description: string;
  /** What the reference adds, at no cost in tokens: more `about` the action, and its own fields' meanings. */
  manual?: Record<string, string>;
  input: Input;
  /** `read` changes nothing; `save` changes only saved work; `act` may change the page or anything behind it. */
  effect: 'read' | 'save' | 'act';
  /** `none` for an action that can fail only with an error. */
  verdict: 'none' | { of(data: Data): Verdict };
  /** The fields that hold selectors. A path such as `fields.selector` passes through lists. */
  selectors: string[];
  replay: Replay<z.output<Input>>;
  /** The field that holds an address, to which a base URL applies, where that is not `url`. */
  addressField?(input: Record<string, unknown>): string | undefined;
  /** For a dialect's action: the names that advice uses, in its replies and in those of the actions that it runs. */
  actionNames?: ActionNames;
  /** What the policy must allow. */
  needs?: 'scripts';
  /**
   * `waits` actions use the call's timeout to wait for an element, and get a little longer to finish.
   * `open` actions run others, each with a deadline of its own.
   */
  timing?: 'waits' | 'open';
  /** Runs at once, even while another call is running. */
  immediate?: boolean;
  /** It waits for a person, so it runs while one has control. */
  handsOver?: boolean;
  /** Its reply leaves the page's events for a later reply to tell. */
  quiet?: boolean;
  run(context: ActionContext, input: z.output<Input>): Promise<Data>;
  /** @param notes the lines for the page's events, which go after this text */
  render(data: Data, notes: readonly string[]): string;
  /** Whether this call's reply may pass the budget. */
  unbounded?(input: z.output<Input>): boolean;
}

export function defineAction<Input extends z.ZodObject, Data>(action: Action<Input, Data>): Action<Input, Data> {
  return action;
}

/** What an action declares if it has no verdict and no selector, and there is nothing to repeat. */
export const NOT_REPLAYED = { verdict: 'none', selectors: [], replay: { as: 'nothing' } } satisfies Partial<Action>;

/** The same for a dialect's action, whose effects are those of the actions that it runs. */
export const TRANSLATION = { ...NOT_REPLAYED, replay: { as: 'steps' } } satisfies Partial<Action>;
