/** What Node and the scripts inside a page say to each other. */
import type { DebugApi } from './debug.js';
import type { ErrorCode } from './error-codes.js';
import type { FieldsApi, FilesApi } from './fields.js';
import type { Choices, LocateRequest, Locator, Reading } from './locator.js';
import type { Prompt } from './prompts.js';
import type { PageReceipt } from './receipts.js';
import type { Quiet, SettleRequest } from './settle.js';
import type { Dropdown, PersonApi, RefBox } from './viewer.js';

export const MUTATION_BINDING = '__tabwrightMutation';
export const MUTATIONS_KEPT = 500;
export const AGENT_WORLD = 'tabwright';
export const AGENT_GLOBAL = 'tabwright';

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface ListRequest {
  kind: 'controls' | 'text';
  /** The most entries to take from each frame. */
  limit: number;
  /** How many pieces of text to list among the controls, which saves a second walk. */
  textLimit?: number;
}

/** A piece of text, a control with its text, or the place where a frame's own entries belong. */
export interface Listed {
  text: string;
  control?: { ref: number; tag: string; type: string; rect: Box; value: string; states: string | undefined };
  /** A control's role and name, as a view gives them. */
  label?: { role: string; name: string };
  frame?: { id: string; origin: Point };
}

export interface Listing {
  entries: Listed[];
  partial: boolean;
  suspects: number;
}

export interface ViewRequest {
  budget: number;
  /** `default` starts at the viewport and goes on below it; `viewport` stops at its edge. */
  extent: 'default' | 'viewport' | 'full';
  find?: string | undefined;
  selector?: string | undefined;
  cursor?: string | undefined;
  /** Only the lines of controls. */
  controls?: boolean | undefined;
  /** Also tell where the landmarks are. */
  landmarks?: boolean;
}

/** A navigation bar, sidebar, header or footer, whose lines end before `to`. */
export interface Landmark {
  from: number;
  to: number;
  /** The line that stands for it when it is folded. */
  line: string;
}

export interface View {
  lines: string[];
  landmarks?: Landmark[] | undefined;
  /** Child frames, each to be shown under the line at `index`. */
  frames: { frameId: string; index: number }[];
  above: boolean;
  /** Set when lines were left out at the end. */
  cursor?: string;
  /** Elements that may hide a closed shadow root, for Node to look into. */
  suspects: number;
}

export interface Changes extends View {
  goneRefs: number[];
  goneText: number;
  cameAndWent: string[];
  receipts: PageReceipt[];
  /** False if no line changed, or only lines that a busy page changed by itself. */
  caused: boolean;
}

export interface Settled extends Quiet {
  landing: Landing;
  /** Whether the page asked for a download, which the browser announces a little later. */
  download: boolean;
  /** Set if `readBack` was asked for and the field is in this document. */
  typed?: Typed | undefined;
}

/** Where a guarded press arrived: on its target, on something else (and was stopped), or nowhere. It
 * has `slipped` if the target moved away before the release. */
export type Landing = 'hit' | 'slipped' | 'stopped' | 'none';

export interface TargetRequest {
  selector: string;
  /** Take the first of several matches instead of failing. */
  first?: boolean | undefined;
}

export interface PickRequest extends TargetRequest {
  /** Of several matches, prefer a form's field. */
  isField?: boolean | undefined;
}

export interface AimRequest extends TargetRequest {
  purpose: 'click' | 'point' | 'type' | 'select';
  /** Check across two frames that the element is still, even if nothing is known to move. */
  careful: boolean;
  /** Also focus the field, as `focusField` does, which saves a round trip. */
  focus?: Place | undefined;
}

export type DropSide = 'before' | 'after';

/** What lies under a point. */
export interface Pointed {
  label: string;
  /** Whether it holds a document or a plug-in, which takes the input itself. */
  isEmbedded: boolean;
  /** The child frame there, and the point in its viewport. */
  frame: { id: string; point: Point } | undefined;
}

export interface Aimed extends Pick<Pointed, 'isEmbedded'> {
  /** The role and name, as replies give them. */
  label: string;
  point: Point;
  scrolled: boolean;
  /** Set if the field was focused. If it would not be, `focusField` says why. */
  field?: Field | undefined;
}

/** Where typed text goes: over all that is there, after it, or at the caret. */
export type Place = 'all' | 'end' | 'caret';

export interface Field {
  /**
   * `keys` takes keystrokes. `text` has nobody listening, so keystrokes and one insertion cannot be told apart.
   * `picker` has no text form to type, so its value is set. `drawn` is the hidden field of an editor that draws its own
   * text. A `terminal` takes keys and has no value to replace. `none` is no field at all.
   */
  entry: 'keys' | 'text' | 'picker' | 'drawn' | 'terminal' | 'none';
  multiline: boolean;
  editor: boolean;
  secret: boolean;
  empty: boolean;
  /** One box of several, which hands the focus on as it fills. */
  narrow: boolean;
  /** An editor may start to listen only when it is pressed. */
  needsPress: boolean;
}

/** The field that has the focus, if it is for a password, a card or a code. */
export interface FocusedSecret {
  label: string;
  text: string;
}

export interface Typed {
  /** What the field, or a copy that took its place, holds now; undefined if it has left the page. */
  value: string | undefined;
  /** The start of what it held before. */
  before: string;
  /** If it is empty, the text that the page drew as the keys came. */
  echo: string;
  /** Whether its text is only pixels. */
  unreadable: boolean;
  /** What each field that received input held after it, joined in order. */
  received: string;
  /** Whether more than one field received it. */
  spread: boolean;
  /** Whether the field is a password by now. */
  secret: boolean;
  /** Whether the field is just as it was before. */
  unchanged: boolean;
  /** In a field of several lines, those around the caret. */
  excerpt: string | undefined;
  /** Whether it draws only some of its lines, which are then all that `value` has. */
  partial: boolean;
}

export interface ElementFacts {
  tagName: string;
  className: string;
  /** Rendered text, or the value of a field. */
  text: string;
  textContent: string;
  attributes: Record<string, string>;
  visible: boolean;
  enabled: boolean;
  checked: boolean;
  /** The value of a dropdown, whose `text` is the label. */
  optionValue?: string;
  /** The part of `text` that a person sees, on one line. */
  shownText: string;
  /** Visible, and neither transparent nor clipped away. */
  painted: boolean;
  /** Of the control that the element is, labels or lies in. A secret is masked. */
  value?: string;
  /** What a slider or a dropdown that the page draws itself shows as its value. */
  drawnValue: string | undefined;
  looksDisabled: boolean;
  toggle: 'checked' | 'unchecked' | 'mixed' | undefined;
}

export interface Inspection {
  count: number;
  visible: number;
  anyPainted: boolean;
  elements: ElementFacts[];
  reading?: Reading | undefined;
}

export interface QueryRequest {
  selector: string;
  /** Each field's source: `sub`, `sub@attr`, `@attr` or `.`. */
  extract?: Record<string, string> | undefined;
  limit: number;
  html?: boolean | undefined;
  contains?: string | undefined;
}

export type QueryRow = string | Record<string, string | null>;

export interface Scrolled {
  label: string;
  moved: number;
  position: number;
  range: number;
}

export interface ScrollRequest {
  axis: 'x' | 'y';
  pixels: number;
}

export interface PageApi extends DebugApi, FieldsApi, FilesApi, PersonApi {
  view(request: ViewRequest): View;
  /** What the agent has not yet been told. */
  changes(budget: number): Changes;
  read(selector: string | undefined): string;
  /** From here on, work that the page starts counts as caused by the action. */
  arm(): Promise<void>;
  settle(request: SettleRequest): Promise<Settled>;
  settleAndShow(
    request: SettleRequest,
    show: 'default' | 'viewport' | 'changes',
    budget: number,
  ): Promise<[Settled, View | Changes]>;
  aim(request: AimRequest): Promise<Aimed>;
  aimThrough(frameId: string, point: Point, guard: boolean): Promise<{ point: Point; scrolled: boolean }>;
  describePoint(point: Point): Pointed;
  /** Has `settle` say whether a press arrived, wherever it lands. */
  expectPress(): void;
  /** The target's corner, once it has been scrolled so that a path measured from there can be drawn. */
  pathOrigin(path: Point[]): Promise<Point>;
  /** Where to drop beside the target, unless the pointer is there. */
  dropPoint(side: DropSide, pointer: Point | undefined): Promise<Point | undefined>;
  /** Notes the panes under a point, for `scrolledPane` to say which a wheel has moved. */
  watchPanes(point: Point, axis: ScrollRequest['axis']): void;
  scrolledPane(): Promise<Scrolled | undefined>;
  /** Makes an element, visible or not, the target of the calls below, and returns its label. */
  pick(request: PickRequest): string;
  target(): Element;
  reveal(): void;
  box(): Box;
  /** Carries boxes from a child frame's viewport to this one. */
  boxesOutOf(frameId: string, boxes: Box[]): Box[];
  frameCss(frameId: string): string;
  /** Durable ways to find a selector's one match, or else the target. */
  locate(request: LocateRequest): Omit<Locator, 'frames'>[];
  choices(selector: string): Choices;
  focusField(place: Place): Field;
  setValue(value: string): void;
  /** Says whether the target, an editor, took the text as a paste. */
  paste(text: string): boolean;
  /** @param goesOn whether more input follows, whose effect on an editor the change report must then give */
  typed(goesOn?: boolean): Typed;
  /** Makes what has the focus the target and returns its label, unless that is a frame. */
  pickFocused(): { label: string } | { frameId: string };
  /** The state of the checkbox, switch or radio button that the target stands for. If that was redrawn, `selector` finds it. */
  checkedState(selector: string): boolean | 'mixed' | undefined;
  scroll(request: ScrollRequest): Scrolled;
  /** Without a selector, the target if it is still in the page. */
  inspect(selector: string | undefined, limit: number): Inspection;
  query(request: QueryRequest): QueryRow[];
  /** The element's label, if a click or Enter on it looks as if it would submit, pay or delete. */
  consequence(at: 'target' | 'focus' | Point, by: 'click' | 'enter'): string | undefined;
  /** Says whether the target took the focus. */
  focusTarget(): boolean;
  list(request: ListRequest): Listing;
  showsText(text: string): boolean;
  feedMutations(): void;
  /** Stills animations and the caret until `releaseStill`, and names the images and fonts that have yet to load. */
  holdStill(beyondViewport: boolean): Promise<string[]>;
  /** Has `releaseStill` scroll everything back to where it is now. */
  keepScroll(): void;
  releaseStill(): void;
  /** Of every visible match. */
  boxes(selector: string): Box[];
  labelsIn(regions: Box[]): string[][];
  pixelRatio(): number;
  surroundings(): Surroundings;
  takeSuspects(): Element[];
  /** The refs given out so far whose elements are in this document's viewport. */
  refBoxes(): RefBox[];
  /** Moves a frame's boxes into this document's viewport, and keeps those that are in it. */
  boxesThrough(frameId: string, boxes: RefBox[]): RefBox[];
  /** What the focused field holds, if that is a password. */
  password(): string | undefined;
  focusedSecret(): FocusedSecret | undefined;
  /** While on, no key or text reaches this document. */
  refuseKeys(isOn: boolean): void;
  dropdown(): Dropdown | undefined;
}

/** What a page can tell of the browser around it. */
export interface Surroundings {
  screen: { width: number; height: number; deviceScaleFactor: number };
  platform: string;
  userAgent: string;
  locale: string;
  timezone: string;
  colorScheme: 'light' | 'dark';
  offline: boolean;
}

/** Stands for a DOM element where the DOM's types are not loaded; Node gets these as handles. */
type Element = { readonly nodeType: number };

export interface PageCall {
  method: keyof PageApi;
  args: unknown[];
  /** The session's next unused ref. */
  nextRef: number;
  /** Grows each time a view of the tab reaches the agent. */
  turn: number;
}

export type PageAnswer = { nextRef: number; prompts: Prompt[]; title: string } & (
  | { value: unknown }
  | { refusal: { code: ErrorCode; reason: string; hint?: string | undefined } }
);
