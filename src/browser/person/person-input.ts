import { SerialQueue } from '../../async/queue.js';
import { within } from '../../async/waiting.js';
import { hasCode, TabwrightError } from '../../errors.js';
import type { ChooserInput, PersonInput } from '../../protocol/viewer-shapes.js';
import { ignoreGone } from '../cdp.js';
import { keyEvent, sendKeys } from '../input/keyboard.js';
import { BUTTON_BITS } from '../input/mouse.js';
import type { Session } from '../session.js';
import type { Dialog, Tab } from '../tab.js';
import { TabCall } from '../tab-call.js';
import { moveInHistory, openAddress } from './address-bar.js';
import { type ChooserListener, Choosers } from './choosers.js';
import { observe, openDropdown, shownTab, unanswered } from './observer.js';

const MAX_WAITING = 2000;
const ANSWER_MS = 2000;
/** A page may open a picker or copy text some time after the input that led to it. */
const REFRESH_MS = 250;
const CHOOSER_INPUTS = new Set(['value', 'file', 'credentials', 'confirm', 'cancel']);
const PICKER_KEYS = new Set([' ', 'Enter', 'ArrowDown', 'F4']);
const MOUSE_EVENTS = { move: 'mouseMoved', down: 'mousePressed', up: 'mouseReleased' } as const;

type PageInput = PersonInput & { type: 'mouse' | 'wheel' | 'key' | 'text' | 'option' };

const isForChooser = (input: PersonInput): input is ChooserInput => CHOOSER_INPUTS.has(input.type);

export const personInputOf = (session: Session): PersonInputQueue => new PersonInputQueue(session);

/** Sends a person's input to the page in order, and has the redactor learn each password that they type. */
class PersonInputQueue {
  readonly #queue = new SerialQueue();
  /** Learnt only once it is whole, since each of its beginnings would be hidden in ordinary text too. */
  #password = '';
  /** The screen that has control. */
  #holder: { listener: ChooserListener; token: string | undefined } | undefined;
  #refresh: NodeJS.Timeout | undefined;
  #agentsDialogs = new WeakSet<Dialog>();
  readonly #choosers: Choosers;

  constructor(private readonly session: Session) {
    this.#choosers = new Choosers(session, {
      onChooser: (chooser) => this.#listener?.onChooser(chooser),
      onCopied: (text) => this.#listener?.onCopied(text),
    });
  }

  get #listener(): ChooserListener | undefined {
    return this.#holder?.token === this.session.control.token ? this.#holder?.listener : undefined;
  }

  /** Called as control leaves the agent. A dialog that is open by then stays the agent's to answer. */
  begin(): void {
    this.#agentsDialogs = new WeakSet(this.session.tabs.flatMap(({ dialog }) => dialog ?? []));
  }

  /** Names the screen that has shown the token. */
  attach(listener: ChooserListener): void {
    if (this.#listener === listener) return;
    this.#holder = { listener, token: this.session.control.token };
    listener.onChooser(this.#choosers.shown);
    this.#refreshSoon(0);
  }

  detach(listener: ChooserListener): void {
    if (this.#holder?.listener === listener) this.#holder = undefined;
  }

  async use(input: PersonInput): Promise<void> {
    if (this.#queue.size >= MAX_WAITING)
      throw new TabwrightError('LIMIT', `The page is not keeping up: ${MAX_WAITING} inputs wait for it at most.`);
    const { token } = this.session.control;
    await this.#queue.run(() => (token === this.session.control.token ? this.#send(input) : undefined));
  }

  /** Waits for what has been sent and closes what was left open, before the agent may look again. */
  async finish(): Promise<void> {
    await within(5 * ANSWER_MS, this.#queue.drained);
    this.#learnPassword();
    this.#holder = undefined;
    const left = this.session.tabs.filter(({ dialog }) => dialog && !this.#agentsDialogs.has(dialog));
    await within(ANSWER_MS, Promise.all(left.map((tab) => tab.answerDialog(false).catch(ignoreGone))));
    await this.#choosers.closeAll();
  }

  #refreshSoon(ms: number): void {
    clearTimeout(this.#refresh);
    this.#refresh = setTimeout(async () => {
      if (!this.#listener) return;
      await this.#choosers.refresh();
      this.#refreshSoon(REFRESH_MS);
    }, ms).unref();
  }

  async #send(input: PersonInput): Promise<void> {
    const { session } = this;
    if (input.type === 'navigate') return openAddress(session, input.url);
    const tab = input.type === 'tab' ? session.tabs.find(({ id }) => id === input.tab) : shownTab(session);
    if (!tab) throw new TabwrightError('NO_TAB', input.type === 'tab' ? 'That tab is not open.' : 'No page is open.');
    if (input.type === 'tab') return session.select(tab);
    if (input.type === 'history') return within(ANSWER_MS, moveInHistory(session, tab, input.move, this.#choosers));
    if (input.type === 'dialog') {
      if (!tab.dialog) throw new TabwrightError('NO_DIALOG', 'No dialog is open.');
      const answer = { accept: input.accept, promptText: input.text ?? tab.dialog.defaultPrompt };
      return void (await tab.cdp.send('Page.handleJavaScriptDialog', answer).catch(ignoreGone));
    }
    const turn = new TabCall(session, tab, session.closed);
    try {
      await within(ANSWER_MS, isForChooser(input) ? this.#choosers.answer(turn, input) : this.#dispatch(turn, input));
    } catch (error) {
      // Input that opens a dialog or closes its tab is never answered, and the screen shows both.
      if (!hasCode(error, 'DIALOG_OPEN', 'NO_TAB')) throw error;
    }
  }

  async #dispatch(turn: TabCall, input: PageInput): Promise<void> {
    if (input.type === 'option') return this.#choose(turn, input.index);
    if (input.type === 'wheel')
      return void turn.send('Input.dispatchMouseEvent', { ...input, type: 'mouseWheel' }).catch(unanswered);
    if (input.type === 'mouse') {
      const { action, button, buttons, clickCount, ...rest } = input;
      const type = MOUSE_EVENTS[action];
      if (action === 'move') {
        const held = (['left', 'right', 'middle'] as const).find((name) => (buttons ?? 0) & BUTTON_BITS[name]);
        // A move is answered only with the next frame, so waiting for each would fall behind the hand.
        return void turn.send('Input.dispatchMouseEvent', { ...rest, type, button: held, buttons }).catch(unanswered);
      }
      if (action === 'down') {
        // The press may be on "show password", after which the field no longer says what it is.
        await this.#readPassword(turn.tab);
        this.#learnPassword();
        if (this.#choosers.isOpenBeside) await this.#choosers.cancel();
      }
      const press = { button: button ?? 'left', buttons, clickCount: clickCount ?? 1 };
      await turn.send('Input.dispatchMouseEvent', { ...rest, ...press, type });
      // On the press too, so that a new document is listening before the click.
      return this.#choosers.refresh();
    }
    if (input.type === 'key' && input.action === 'down' && this.#choosers.takesKey(input.key)) return;
    if (input.type === 'text') await turn.send('Input.insertText', { text: input.text });
    else {
      if (input.key === 'Enter' || input.key === 'Tab') this.#learnPassword();
      await turn.send('Input.dispatchKeyEvent', keyEvent(input));
    }
    if (input.type === 'text' || input.action === 'down') await this.#readPassword(turn.tab);
    // The next key must not go to a picker that this one has opened.
    if (input.type === 'key' && PICKER_KEYS.has(input.key)) await this.#choosers.refresh();
  }

  /** By the list's own keys, so that the page gets the events of a real choice. */
  async #choose(turn: TabCall, index: number): Promise<void> {
    if (!(await openDropdown(this.session))?.options[index])
      throw new TabwrightError('NOT_FOUND', 'No open dropdown has that option.');
    const keys = ['Home', ...Array<string>(index).fill('ArrowDown'), 'Enter'];
    const press = (key: string) => (['down', 'up'] as const).map((action) => keyEvent({ type: 'key', action, key }));
    await sendKeys(turn, keys.flatMap(press));
  }

  async #readPassword(tab: Tab): Promise<void> {
    const reads = tab.frames.all().map((frame) => observe(this.session, tab, (turn) => turn.peek(frame, 'password')));
    const password = (await Promise.all(reads)).find((each) => typeof each === 'string');
    // A page may move on or empty the field by itself, as it does after a code's last digit.
    if (!password) this.#learnPassword();
    this.#password = password ?? '';
  }

  #learnPassword(): void {
    this.session.redactor.add(this.#password);
    this.#password = '';
  }
}
