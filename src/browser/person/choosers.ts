import { SerialQueue } from '../../async/queue.js';
import { TabwrightError } from '../../errors.js';
import { type Chooser, MAX_PERSON_FILE_BYTES, type PersonNews } from '../../protocol/viewer.js';
import type { ChooserInput } from '../../protocol/viewer-shapes.js';
import { ignoreGone } from '../cdp.js';
import type { Frame } from '../frames.js';
import { takeChooser } from '../input/files.js';
import { chord, sendKeys } from '../input/keyboard.js';
import type { Session } from '../session.js';
import type { Tab } from '../tab.js';
import type { TabCall } from '../tab-call.js';
import { observe, openDropdown, shownTab } from './observer.js';

/** The first Escape may only undo a choice that was begun in the browser's picker. */
const ESCAPES = 3;

interface Open {
  chooser: Chooser;
  tab: Tab;
  /** The document that asked, whose end closes the chooser. */
  frame?: Frame;
  world?: Frame['world'];
  /** How the page asked for files. */
  by?: 'input' | 'picker';
  bytes?: number;
  /** The person types into the field instead. Enter still only ends the choice, as it would in the picker. */
  isTyping?: boolean;
  /** What OK does, for a question of the browser's own. */
  confirm?: () => Promise<unknown>;
}

export interface ChooserListener {
  onChooser(chooser: Chooser | undefined): void;
  onCopied(text: string): void;
}

/** Stands in for what the browser draws outside the page, which no picture of it shows. One is open at a time. */
export class Choosers {
  #open: Open | undefined;
  readonly #looking = new SerialQueue();

  constructor(
    private readonly session: Session,
    private readonly listener: ChooserListener,
  ) {}

  get shown(): Chooser | undefined {
    return this.#open?.isTyping ? undefined : this.#open?.chooser;
  }

  /** Whether a press on the page closes it, as it would the browser's picker. */
  get isOpenBeside(): boolean {
    return this.#open?.chooser.kind === 'field';
  }

  /** Looks for what the page has opened or copied. Two looks at once would both close one picker. */
  refresh(): Promise<void> {
    return this.#looking.run(() => this.#refresh());
  }

  askToResubmit(tab: Tab, confirm: () => Promise<unknown>): void {
    this.#set({ chooser: { kind: 'resubmit' }, tab, confirm });
  }

  /** Says whether the key was for the chooser, and so must not reach the page. */
  takesKey(key: string): boolean {
    const open = this.#open;
    if (open?.chooser.kind !== 'field') return false;
    const ends = key === 'Enter' || key === 'Escape';
    this.#set(ends || key === 'Tab' ? undefined : { ...open, isTyping: true });
    return ends;
  }

  async answer(turn: TabCall, input: ChooserInput): Promise<void> {
    const open = this.#open;
    if (input.type === 'cancel') return this.cancel();
    const { chooser, frame, by, confirm } = open ?? {};
    if (input.type === 'file' && open && frame && by) {
      open.bytes = (open.bytes ?? 0) + Buffer.byteLength(input.base64, 'base64');
      if (open.bytes <= MAX_PERSON_FILE_BYTES)
        return turn.call(frame, 'addFilePiece', input.index, input.name, input.mimeType, input.base64);
      await this.cancel();
      throw new TabwrightError('LIMIT', `The files may have ${MAX_PERSON_FILE_BYTES / 2 ** 20} MB in all.`);
    }
    if (input.type === 'confirm' && frame && by && open?.bytes !== undefined) {
      this.#set(undefined);
      await turn.call(frame, 'giveFiles', by);
      return turn.call(frame, 'endUpload');
    }
    if (input.type === 'confirm' && confirm) {
      this.#set(undefined);
      await confirm();
    } else if (input.type === 'value' && frame && chooser?.kind === 'field') {
      this.#set(undefined);
      await turn.peek(frame, 'setPicked', input.value);
    } else if (input.type === 'credentials' && chooser?.kind === 'password') {
      await this.#signIn(turn.tab, chooser.origin, input);
    } else throw new TabwrightError('NOT_FOUND', 'The page is no longer asking for that.');
  }

  /** The page hears what it would if the person had cancelled the browser's own. */
  async cancel(): Promise<void> {
    const open = this.#open;
    if (!open) return;
    const { chooser, tab, frame, by } = open;
    if (chooser.kind === 'password') tab.challenge = undefined;
    this.#set(undefined);
    if (!frame || !by) return;
    await observe(this.session, tab, async (turn) => {
      await turn.peek(frame, by === 'input' ? 'cancelFileInput' : 'cancelFilePicker');
      await turn.call(frame, 'endUpload');
    });
  }

  /** A picker that was left open would take the agent's keys. */
  async closeAll(): Promise<void> {
    const { session } = this;
    await this.refresh();
    await this.cancel();
    const shown = shownTab(session);
    if (shown && (await openDropdown(session)))
      await observe(session, shown, (turn) => sendKeys(turn, chord('Escape')));
    const leave = (tab: Tab): Promise<unknown>[] =>
      tab.frames.all().map((frame) => observe(session, tab, (turn) => turn.peek(frame, 'personLeft')));
    await Promise.all(session.tabs.flatMap(leave));
  }

  #set(open: Open | undefined): void {
    const before = this.shown;
    this.#open = open;
    if (this.shown !== before) this.listener.onChooser(this.shown);
  }

  async #refresh(): Promise<void> {
    const { session } = this;
    const tab = shownTab(session);
    const open = this.#open;
    const isAnswered = open?.chooser.kind === 'password' && !open.tab.challenge;
    if (open && (open.tab !== tab || open.frame?.world !== open.world || isAnswered)) await this.cancel();
    if (!tab) return;
    if (tab.challenge && !this.#open) {
      const { origin, wasAnswered: wasRefused } = tab.challenge;
      this.#set({ chooser: { kind: 'password', origin, wasRefused }, tab });
    }
    if (tab.chooser) await observe(session, tab, (turn) => this.#openFileInput(turn));
    const read = (frame: Frame): Promise<void> =>
      observe(session, tab, async (turn) => this.#hear(turn, frame, await turn.peek(frame, 'personNews')));
    await Promise.all(tab.frames.all().map(read));
  }

  async #hear(turn: TabCall, frame: Frame, { copied, picker, filePicker }: PersonNews): Promise<void> {
    const place = { tab: turn.tab, frame, world: frame.world };
    if (copied) this.listener.onCopied(copied);
    if (filePicker) {
      await turn.call(frame, 'endUpload');
      this.#set({ ...place, by: 'picker', chooser: { kind: 'files', ...filePicker, accept: '', isFolder: false } });
    }
    if (!picker) return;
    // The browser's picker takes every key while it is open, and the page sees none of them.
    for (let count = 0, isOpen = true; isOpen && count < ESCAPES; count++) {
      await sendKeys(turn, chord('Escape').slice(0, 1));
      const news = await turn.peek(frame, 'personNews');
      isOpen = news.picker !== undefined;
    }
    if (picker.takesKeys) await turn.peek(frame, 'focusFirstPart');
    this.#set({ ...place, chooser: picker });
  }

  async #openFileInput(turn: TabCall): Promise<void> {
    const backendNodeId = turn.tab.chooser?.backendNodeId;
    const taken = await takeChooser(turn);
    if (!taken) return;
    const { frame, request } = taken;
    // Names and values alternate. The extension does not allow this question, and the chooser then offers all files.
    const described = await turn.sendTo(frame.cdp, 'DOM.describeNode', { backendNodeId }).catch(ignoreGone);
    const attributes = described?.node.attributes ?? [];
    const accept = attributes.find((_, index) => index % 2 === 1 && attributes[index - 1] === 'accept') ?? '';
    const chooser = { kind: 'files' as const, multiple: request.multiple, isFolder: request.directory, accept };
    this.#set({ tab: turn.tab, frame, world: frame.world, by: 'input', chooser });
  }

  async #signIn(
    tab: Tab,
    origin: string,
    { username, password }: ChooserInput & { type: 'credentials' },
  ): Promise<void> {
    const { redactor, gate } = this.session;
    const isDocument = tab.challenge?.isDocument;
    await this.cancel();
    redactor.add(password);
    redactor.add(Buffer.from(`${username}:${password}`).toString('base64'));
    await gate.signIn(origin, { username, password });
    if (isDocument) await tab.cdp.send('Page.reload').catch(ignoreGone);
  }
}
