/** What Node asks a page about dropdowns, forms and files. Elements come back as refs, for other calls to act on. */

export const YES_WORDS = /^(true|yes|y|on|1|x|check(ed)?|tick(ed)?|select(ed)?|enabled?)$/i;
export const NO_WORDS = /^(false|no|n|off|0|un(check|tick|select)(ed)?|disabled?|)$/i;

export interface DrawnDropdown {
  /** What to press to open it. */
  ref: string;
  /** Whether that is a text field, which may lie under its own placeholder. */
  isInput: boolean;
  isOpen: boolean;
}

export interface DrawnOption {
  ref: string;
  label: string;
  isChosen: boolean;
  isDisabled: boolean;
}

/** What a drawn dropdown shows of one option: that it is chosen, that another is, or nothing. */
export type Shown = 'chosen' | 'other' | 'unknown';

export interface DropdownState {
  /** Whether it shows a list that can be closed. */
  isOpen: boolean;
  isAlwaysOpen: boolean;
  /** False where it may be no dropdown at all, and would leave Escape to a dialog around it. */
  takesEscape: boolean;
  /** Whether any element has the focus, so that a key would not go to the page as a whole. */
  hasFocus: boolean;
  /** The labels of all options seen so far. */
  labels: string[];
  /** The labels of those that are marked as chosen, or shown in the closed dropdown. */
  chosen: string[];
  /** All the pieces of text in the closed dropdown. */
  texts: string[];
}

/** What a form's field needs. For `check`, each toggle is to be put in its state. */
export type FieldPlan =
  | { kind: 'text' | 'select' | 'suggest' | 'file' }
  | { kind: 'check'; toggles: { ref: string | undefined; checked: boolean }[] };

export interface FieldRequest {
  selector: string;
  first?: boolean | undefined;
  values: string[];
  /** Whether `values` is a whole choice, and not one value. */
  isList: boolean;
}

export interface FormReview {
  /** Fields that lost their value after they were filled, by their selectors. */
  undone: { selector: string; reason: string }[];
  invalid: string[];
}

/** Between the page's own world and the agent, on `performance`. The agent cancels `opened` to answer the picker. */
export const FILE_PICKER_EVENTS = { opened: 'tabwright:picker', answered: 'tabwright:picked' } as const;

/** How a page takes files. */
export interface FileRequest {
  by: 'input' | 'picker' | 'drop';
  multiple: boolean;
  directory: boolean;
  disabled: boolean;
}

export interface FileFacts {
  name: string;
  size: number;
  isReadable: boolean;
}

export interface FilesApi {
  /** Takes the target's file input if it has one, and else listens for a picker. */
  beginUpload(): FileRequest | undefined;
  openPicker(): FileRequest | undefined;
  /** The input that the browser is to give paths to. */
  fileInput(): unknown;
  addFilePiece(index: number, name: string, type: string, base64: string): void;
  /** Hands over the files that were sent in pieces, or else those that the browser read. */
  giveFiles(by: FileRequest['by']): Promise<void>;
  watchDrop(): void;
  acceptsDrop(): boolean;
  gotFiles(): Promise<FileFacts[]>;
  endUpload(): void;
}

export interface FieldsApi {
  /** Returns the labels of the options chosen in the target, a `<select>`. */
  choose(wanted: string[], isWhole: boolean): string[];
  /** The labels of its chosen options, unless it has left the page. */
  chosen(): string[] | undefined;
  /** Begins a choice in the dropdown that the target stands for, unless that is a `<select>`. */
  drawnDropdown(): DrawnDropdown | undefined;
  /** The same again, since what is pressed to open it changes with the choice. */
  describeDropdown(): DrawnDropdown;
  dropdownState(): DropdownState;
  /** Scrolls the option into view, if it is drawn now. */
  findOption(label: string): DrawnOption | undefined;
  /** Among the options seen so far. */
  labelOfValue(value: string): string | undefined;
  /** Selects the text of the dropdown's search field and returns it, if there is such a field. */
  selectFilter(): string | undefined;
  /** Says whether the list moved. */
  scrollOptions(to: 'start' | 'next'): boolean;
  showsOption(label: string): Shown;
  planField(request: FieldRequest): FieldPlan;
  /** Notes the state of the field last planned, for `reviewForm`. */
  noteFilled(): void;
  reviewForm(): FormReview;
}
