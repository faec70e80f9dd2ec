/** How a page tells of input that someone other than the engine gave it. */

export const RECORDER_WORLD = 'tabwright-input-recorder';
/** The binding by which the page sends each {@link RecorderMessage}, as JSON. */
export const RECORDER_BINDING = '__tabwrightInputRecorder';
/** Events on `performance`, by which the page's own world tells the isolated one what only it can know. */
export const RECORDER_EVENTS = {
  askTime: 'tabwright:ask-time',
  time: 'tabwright:time',
  traversal: 'tabwright:traversal',
} as const;

export interface RecordedInput {
  action: `browser_${'click' | 'hover' | 'drag' | 'type' | 'press_key' | 'select_option' | 'scroll'}`;
  input: Record<string, unknown>;
  /** Whether it takes the place of the input before it, as a click does of the move that led to it. */
  replaces?: boolean;
  /** Whether `input.value` is a password. */
  isSecret?: boolean;
}

export type RecorderMessage =
  /** `at` is the time on the page's clock. */
  | ({ kind: 'input'; at: number | undefined } & RecordedInput)
  /** The page itself asked to go back or forward. */
  | { kind: 'traversal' }
  | { kind: 'unsupported'; what: string };
