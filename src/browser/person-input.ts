import { hasCode, TabwrightError } from '../errors.js';
import type { PersonInput } from '../protocol/viewer.js';
import { ignoreGone } from './cdp.js';
import { keyEvent, sendKeys } from './keyboard.js';
import { BUTTON_BITS } from './mouse.js';
import { look, openDropdown, shownTab, unanswered } from './onlooker.js';
import type { Session } from './session.js';
import type { Tab } from './tab.js';
import { Turn } from './turn.js';
import { within } from './waiting.js';

const MAX_WAITING = 2000;
const ANSWER_MS = 2000;
const MOUSE_EVENTS = { move: 'mouseMoved', down: 'mousePressed', up: 'mouseReleased' } as const;

export const personInputOf = (session: Session): PersonInputQueue => new PersonInputQueue(session);

/** Sends a person's input to the page in order, and has the redactor learn each password that they type. */
class PersonInputQueue {
  #queue: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  /** Learnt only once it is whole, since each of its beginnings would be hidden in ordinary text too. */
  #password = '';

  constructor(private readonly session: Session) {}

  async use(input: PersonInput): Promise<void> {
    if (this.#waiting >= MAX_WAITING)
      throw new TabwrightError('LIMIT', `The page is not keeping up: ${MAX_WAITING} inputs wait for it at most.`);
    this.#waiting++;
    const { taken } = this.session.control;
    const done = this.#queue.then(() => (taken === this.session.control.taken ? this.#send(input) : undefined));
    // The caller hears of a failure through `done`.
    this.#queue = done.catch(() => undefined).then(() => this.#waiting--);
    await done;
  }

  /** Waits for what has been sent, before the agent may look again. */
  async finish(): Promise<void> {
    await within(5 * ANSWER_MS, this.#queue);
    this.#learnPassword();
  }

  async #send(input: PersonInput): Promise<void> {
    const { session } = this;
    const tab = input.type === 'tab' ? session.tabs.find(({ id }) => id === input.tab) : shownTab(session);
    if (!tab) throw new TabwrightError('NO_TAB', input.type === 'tab' ? 'That tab is not open.' : 'No page is open.');
    if (input.type === 'tab') return session.select(tab);
    if (input.type === 'dialog') {
      if (!tab.dialog) throw new TabwrightError('NO_DIALOG', 'No dialog is open.');
      const answer = { accept: input.accept, promptText: input.text ?? tab.dialog.defaultPrompt };
      return void (await tab.cdp.send('Page.handleJavaScriptDialog', answer).catch(ignoreGone));
    }
    const turn = new Turn(session, tab, session.closed);
    try {
      await within(ANSWER_MS, this.#dispatch(turn, input));
    } catch (error) {
      // Input that opens a dialog or closes its tab is never answered, and the screen shows both.
      if (!hasCode(error, 'DIALOG_OPEN', 'NO_TAB')) throw error;
    }
  }

  async #dispatch(turn: Turn, input: Exclude<PersonInput, { type: 'tab' | 'dialog' }>): Promise<void> {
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
      }
      const press = { button: button ?? 'left', buttons, clickCount: clickCount ?? 1 };
      return void (await turn.send('Input.dispatchMouseEvent', { ...rest, ...press, type }));
    }
    if (input.type === 'text') await turn.send('Input.insertText', { text: input.text });
    else {
      if (input.key === 'Enter' || input.key === 'Tab') this.#learnPassword();
      await turn.send('Input.dispatchKeyEvent', keyEvent(input));
    }
    if (input.type === 'text' || input.action === 'down') await this.#readPassword(turn.tab);
  }

  /** By the list's own keys, so that the page gets the events of a real choice. */
  async #choose(turn: Turn, index: number): Promise<void> {
    if (!(await openDropdown(this.session))?.options[index])
      throw new TabwrightError('NOT_FOUND', 'No open dropdown has that option.');
    const keys = ['Home', ...Array<string>(index).fill('ArrowDown'), 'Enter'];
    const press = (key: string) => (['down', 'up'] as const).map((action) => keyEvent({ type: 'key', action, key }));
    await sendKeys(turn, keys.flatMap(press));
  }

  async #readPassword(tab: Tab): Promise<void> {
    const reads = tab.frames.all().map((frame) => look(this.session, tab, (turn) => turn.peek(frame, 'password')));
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
