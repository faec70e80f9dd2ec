/** Chooses in a dropdown that the page draws, as a person does: open it, filter or scroll, pick, and look. */

import type { Frame } from '../../browser/frames.js';
import { aimOnce, retryUntilActionable } from '../../browser/input/aim.js';
import { chord, keystrokes, sendKeys } from '../../browser/input/keyboard.js';
import { clickAt } from '../../browser/input/mouse.js';
import { SETTLE_CAP_MS } from '../../browser/settling/settle.js';
import type { TabCall } from '../../browser/tab-call.js';
import { hasCode, TabwrightError } from '../../errors.js';
import type { DrawnDropdown, DrawnOption, DropdownState } from '../../protocol/fields.js';
import type { Settled } from '../../protocol/page.js';
import { quote, shorten } from '../../protocol/text.js';

const MOST_SCROLLS = 300;
const MOST_TAGS = 100;
const OPTIONS_SHOWN = 40;

export class DrawnChoice {
  /** The labels of the options that were picked, or were chosen already. */
  readonly labels: string[] = [];
  /** Those that the open list marked as chosen in the end. */
  #marked: string[] = [];
  #isOpen: boolean;

  constructor(
    private readonly turn: TabCall,
    private readonly frame: Frame,
    private readonly dropdown: DrawnDropdown,
    private readonly label: string,
    private readonly waitMs: number,
  ) {
    this.#isOpen = dropdown.isOpen;
  }

  /** @param isWhole whether all other options are to be left unchosen */
  async choose(wanted: string[], isWhole: boolean): Promise<void> {
    if (isWhole) await this.#removeTags(wanted);
    for (const each of wanted) await this.#pick(each);
    if (isWhole) await this.#dropOthers();
    await this.#close();
  }

  /** Whether the list showed the choice before it closed. */
  get wasMarked(): boolean {
    return this.labels.every((label) => this.#marked.includes(label));
  }

  /** Resolves to whether the dropdown shows the choice, and throws if it shows another. */
  async readBack(isWhole: boolean): Promise<boolean> {
    const { turn, frame, labels } = this;
    const shown = await Promise.all(labels.map((label) => turn.call(frame, 'showsOption', label)));
    const lacking = shown.filter((each, index) => each !== 'chosen' && !this.#marked.includes(labels[index] ?? ''));
    const { chosen } = await this.#state();
    const hasOthers = isWhole && chosen.some((label) => !labels.includes(label));
    if (!lacking.includes('other') && !hasOthers) return lacking.length === 0;
    throw new TabwrightError(
      'VALUE_REJECTED',
      `${this.label} shows ${quote(chosen.join(', '))}.`,
      'Take a snapshot to see why.',
    );
  }

  async #pick(wanted: string): Promise<void> {
    await this.#open();
    let option = await this.turn.call(this.frame, 'findOption', wanted);
    // Some lists leave out what is chosen, and show it as a tag.
    if (!option && (await this.#state()).texts.includes(wanted) && !(await this.#isTyped(wanted))) {
      this.labels.push(wanted);
      return;
    }
    option ??= (await this.#filterFor(wanted)) ?? (await this.#scrollFor(wanted)) ?? (await this.#byValue(wanted));
    if (!option || option.isDisabled) {
      const { labels } = await this.#state();
      await this.#close();
      throw option ? disabled(option) : missing(this.label, wanted, labels, this.dropdown.isOpen);
    }
    this.labels.push(option.label);
    if (!option.isChosen) await this.#press(option.ref);
    await this.#state();
  }

  async #isTyped(text: string): Promise<boolean> {
    return (await this.turn.call(this.frame, 'selectFilter')) === text;
  }

  async #open(): Promise<void> {
    if (this.#isOpen) return;
    const { ref, isInput } = await this.turn.call(this.frame, 'describeDropdown');
    await this.#press(ref, isInput);
    this.#isOpen = true;
  }

  /** An open list would cover the page, and some apply the choice only as they close. */
  async #close(): Promise<void> {
    const { isOpen, takesEscape, hasFocus, chosen, labels } = await this.#state();
    this.#marked = chosen;
    if (!isOpen) return;
    if (!takesEscape) return labels.length ? this.#toggle() : undefined;
    const dismiss = (): Promise<void> => this.#keys(chord('Escape'));
    // With nothing in focus, Escape might close a dialog around the dropdown.
    const [first, second] = hasFocus ? [dismiss, () => this.#toggle()] : [() => this.#toggle(), dismiss];
    await first();
    if ((await this.#state()).isOpen) await second();
  }

  /** The choice is made by now, so a list that stays open is only shown in the reply. */
  async #toggle(): Promise<void> {
    const { ref, isInput } = await this.turn.call(this.frame, 'describeDropdown');
    if (!isInput) await this.#press(ref, false, 0).catch(unlessOutOfReach);
  }

  /** Puts the search field's own text back if that finds nothing. */
  async #filterFor(wanted: string): Promise<DrawnOption | undefined> {
    const before = await this.turn.call(this.frame, 'selectFilter');
    if (before === undefined || !wanted.trim()) return undefined;
    await this.#keys(keystrokes(wanted.replace(/\s+/g, ' ').trim()));
    const option = await this.turn.call(this.frame, 'findOption', wanted);
    if (option && !option.isDisabled) return option;
    await this.turn.call(this.frame, 'selectFilter');
    await this.#keys(before ? keystrokes(before) : chord('Backspace'));
    return option;
  }

  async #scrollFor(wanted: string): Promise<DrawnOption | undefined> {
    for (let step = 0; step < MOST_SCROLLS; step++) {
      const moved = await this.turn.call(this.frame, 'scrollOptions', step ? 'next' : 'start');
      if (!moved && step) break;
      if (moved) await this.#settle();
      const option = await this.turn.call(this.frame, 'findOption', wanted);
      if (option) return option;
    }
    return undefined;
  }

  async #byValue(value: string): Promise<DrawnOption | undefined> {
    const label = await this.turn.call(this.frame, 'labelOfValue', value);
    return label === undefined ? undefined : this.#scrollFor(label);
  }

  /** Backspace in an empty search field takes the last tag away. */
  async #removeTags(wanted: string[]): Promise<void> {
    await this.#open();
    let { texts } = await this.#state();
    for (let count = 0; count < MOST_TAGS && texts.some((text) => !wanted.includes(text)); count++) {
      if (!(await this.#isTyped(''))) return;
      const before = String(texts);
      await this.#keys(chord('Backspace'));
      ({ texts } = await this.#state());
      if (String(texts) === before) return;
    }
  }

  async #dropOthers(): Promise<void> {
    for (const label of (await this.#state()).chosen.filter((each) => !this.labels.includes(each))) {
      await this.#open();
      const option = await this.#scrollFor(label);
      if (option?.isChosen) await this.#press(option.ref);
      await this.#state();
    }
  }

  async #state(): Promise<DropdownState> {
    const state = await this.turn.call(this.frame, 'dropdownState');
    this.#isOpen = state.isOpen || state.isAlwaysOpen;
    return state;
  }

  /** A press that the page's guard stopped reached nothing, so it is sent again. */
  #press(selector: string, isInput = false, waitMs = this.waitMs): Promise<void> {
    const { turn } = this;
    return retryUntilActionable(turn, selector, waitMs, async (careful) => {
      const { point, label } = await aimOnce(turn, { selector, purpose: isInput ? 'type' : 'click', careful });
      await clickAt(turn, point, {});
      const { landing } = await this.#settle();
      if (landing === 'stopped')
        throw new TabwrightError('COVERED', `${label} is covered or moved.`, 'Take a snapshot.');
    });
  }

  async #keys(events: ReturnType<typeof chord>): Promise<void> {
    await sendKeys(this.turn, events);
    await this.#settle();
  }

  #settle(): Promise<Settled> {
    const { whileClockRuns, waitBudget } = this.turn.clock;
    const capMs = waitBudget(SETTLE_CAP_MS);
    return whileClockRuns(() =>
      this.turn.call(this.frame, 'settle', { capMs, frame: capMs > 0, isDrawn: this.turn.tab.isDrawn }),
    );
  }
}

function unlessOutOfReach(error: unknown): void {
  if (!hasCode(error, 'COVERED', 'NOT_INTERACTABLE', 'STALE_REF')) throw error;
}

function disabled({ label }: DrawnOption): TabwrightError {
  return new TabwrightError('NOT_INTERACTABLE', `The option ${quote(label)} is disabled.`);
}

function missing(dropdown: string, wanted: string, labels: string[], wasOpen: boolean): TabwrightError {
  const state = wasOpen ? 'is expanded' : 'was clicked';
  if (!labels.length)
    return new TabwrightError('NOT_FOUND', `${dropdown} ${state}, but showed no options.`, 'Take a snapshot.');
  const shown = labels.slice(0, OPTIONS_SHOWN).map((label) => shorten(label, 40));
  const more = labels.length > OPTIONS_SHOWN ? `|… ${labels.length - OPTIONS_SHOWN} more` : '';
  return new TabwrightError(
    'NOT_FOUND',
    `There is no option ${quote(wanted)}. The options are: ${shown.join('|')}${more}`,
  );
}
