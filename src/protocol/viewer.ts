/** What `/v1` tells a viewer of live sessions. `viewer-shapes.ts` has the parts that need a schema. */
import type { SessionControl } from './viewer-shapes.js';

/** The screen's WebSocket subprotocol. An API key goes beside it, as this prefix and the key in base64url. */
export const SCREEN_PROTOCOL = 'tabwright';
export const KEY_PROTOCOL_PREFIX = 'bearer.';

/** With `request`, the agent handed control over. With `isUnanswered`, it has it back because nobody came. */
export type ControlChange = Pick<SessionControl, 'holder' | 'request'> & { isUnanswered?: boolean };

export const MAX_HELP_CHARS = 500;
export const HELP_WORDS = {
  heading: 'The agent asks for help',
  advice: 'It is paused. Use its tab, then give control back here. Closing this window does the same.',
  button: 'Give back',
};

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
