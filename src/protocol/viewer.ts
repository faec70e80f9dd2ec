/** What `/v1` tells a viewer of live sessions, and what a viewer may send. */

/** The screen's WebSocket subprotocol. An API key goes beside it, as this prefix and the key in base64url. */
export const SCREEN_PROTOCOL = 'tabwright';
export const KEY_PROTOCOL_PREFIX = 'bearer.';

export interface SessionControl {
  holder: 'agent' | 'person';
  /** Where the person took control, which is the only place to give it back. */
  via?: 'viewer' | 'extension';
  /** Counts the times that a viewer has taken control, so that an earlier holder can tell that it has lost it. */
  grant?: number;
  /** What the agent asks a person to do. */
  request?: string;
}

/** With `request`, the agent handed control over. With `isUnanswered`, it has it back because nobody came. */
export type ControlChange = Pick<SessionControl, 'holder' | 'request'> & { isUnanswered?: boolean };

export const MAX_HELP_CHARS = 500;
export const HELP_WORDS = {
  heading: 'The agent asks for help',
  advice: 'It is paused. Use its tab, then give control back here. Closing this window does the same.',
  button: 'Give back',
};

export interface RunningCall {
  action: string;
  /** The selector given. */
  target?: string | undefined;
  startedAt: string;
}

export interface TabSummary {
  id: string;
  url: string;
  title: string;
  active: boolean;
  canGoBack: boolean;
  canGoForward: boolean;
}

export interface SessionSummary {
  id: string;
  createdAt: string;
  lastUsedAt: string;
  /** Calls that are running or queued. */
  calls: number;
  /** Outermost first. */
  running: RunningCall[];
  tabs: TabSummary[];
  control: SessionControl;
}

/** In CSS pixels of the tab's viewport. */
export interface RefBox {
  /** Such as `e12`. */
  ref: string;
  label: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The open list of a `<select>`, which the browser draws outside the page. */
export interface Dropdown {
  /** Those that can be chosen, in order. */
  options: { label: string; selected: boolean; group?: string | undefined }[];
}

/** The page holds all of it in memory. */
export const MAX_PERSON_FILE_BYTES = 100 * 2 ** 20;

export const PICKER_TYPES = ['date', 'time', 'datetime-local', 'month', 'week', 'color'] as const;

/** The picker of a date, time or colour field. All but `takesKeys` are the field's own properties. */
export interface FieldPicker {
  kind: 'field';
  type: (typeof PICKER_TYPES)[number];
  value: string;
  min: string;
  max: string;
  step: string;
  /** Whether the value can be typed into the page instead. */
  takesKeys: boolean;
}

/** Something that the browser would draw outside the page, and that the viewer draws in its place. */
export type Chooser =
  | FieldPicker
  | { kind: 'files'; multiple: boolean; accept: string; isFolder: boolean }
  | { kind: 'password'; origin: string; wasRefused: boolean }
  | { kind: 'resubmit' };

/** What has happened in a document since it was last asked. */
export interface PersonNews {
  picker?: FieldPicker;
  /** A call of `showOpenFilePicker`, which waits for its answer. */
  filePicker?: { multiple: boolean };
  copied?: string;
}

export interface PersonApi {
  /** The first call begins to listen. */
  personNews(): PersonNews;
  /** In the field whose picker was open last. A click leaves the focus on its icon, which takes no digits. */
  focusFirstPart(): void;
  /** Sets that field. */
  setPicked(value: string): void;
  cancelFileInput(): void;
  cancelFilePicker(): void;
  personLeft(): void;
}

export interface ScreenDialog {
  /** `alert`, `confirm`, `prompt` or `beforeunload`. */
  type: string;
  message: string;
  defaultPrompt: string;
}

export type ScreenMessage =
  /** One binary JPEG follows. The size is the viewport's, in CSS pixels. */
  | { type: 'frame'; tab: string; width: number; height: number }
  /** The current tab's native dialog; null once it has closed. */
  | { type: 'dialog'; dialog: ScreenDialog | null }
  /** This and `copied` go only to the screen that has control. */
  | { type: 'chooser'; chooser: Chooser | null }
  | { type: 'copied'; text: string }
  /** No tab is open, so the last frame is out of date. */
  | { type: 'blank' }
  | { type: 'error'; message: string };

export type HistoryMove = 'back' | 'forward' | 'reload';

/** Answers to the open chooser. Files come in pieces, followed by `confirm`. */
export type ChooserInput =
  | { type: 'value'; value: string }
  | { type: 'file'; index: number; name: string; mimeType: string; base64: string }
  | { type: 'credentials'; username: string; password: string }
  | { type: 'confirm' }
  | { type: 'cancel' };

/** `modifiers` is a sum of Alt 1, Control 2, Meta 4 and Shift 8. The other fields are as in DOM events. */
export type PersonInput =
  | {
      type: 'mouse';
      action: 'move' | 'down' | 'up';
      x: number;
      y: number;
      button?: 'left' | 'middle' | 'right' | undefined;
      buttons?: number | undefined;
      clickCount?: number | undefined;
      modifiers?: number | undefined;
    }
  | { type: 'wheel'; x: number; y: number; deltaX: number; deltaY: number; modifiers?: number | undefined }
  | {
      type: 'key';
      action: 'down' | 'up';
      key: string;
      code?: string | undefined;
      keyCode?: number | undefined;
      modifiers?: number | undefined;
    }
  /** Pasted or composed text. */
  | { type: 'text'; text: string }
  /** Chooses from the open dropdown. */
  | { type: 'option'; index: number }
  | { type: 'dialog'; accept: boolean; text?: string | undefined }
  | { type: 'tab'; tab: string }
  | { type: 'navigate'; url: string }
  | { type: 'history'; move: HistoryMove }
  | ChooserInput;

/** `hold` only shows the token, so that the screen hears of choosers before its first input. */
export type ViewerMessage = { type: 'ack' } | { type: 'hold'; token: string } | (PersonInput & { token: string });
