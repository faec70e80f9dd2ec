/** What actions call for input that may be a secret, so that it is entered only where it may be and is never kept. */

import type { Frame } from '../../browser/frames.js';
import { chord } from '../../browser/input/keyboard.js';
import { observe } from '../../browser/person/observer.js';
import { fromChild, inEachFrame } from '../../browser/reading/snapshots.js';
import type { Session } from '../../browser/session.js';
import type { Tab } from '../../browser/tab.js';
import type { TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import { isCardNumber } from '../../policy/credentials.js';
import { typedUrl } from '../../policy/policy.js';
import { MASK, SECRET_PLACEHOLDER } from '../../policy/redactor.js';
import type { FocusedSecret } from '../../protocol/page.js';
import { quote } from '../../protocol/text.js';
import type { ActionContext } from '../action.js';

const SECRET_PROMPT = /\b(pass(word|code|phrase)|pin|otp|(verification|security|one-time) code)\b/i;

/** A secret is named after its field, so that a stored step says which variable to set. */
function stemOf(label: string): string {
  const words = label.match(/[a-z\d]+/gi)?.slice(1, 4) ?? [];
  return words.join('_').toUpperCase() || 'PASSWORD';
}

/** The value of a stored secret that is about to go to this origin. */
function secretFor({ policy, redactor }: Session, name: string, origin: string): string {
  const value = policy.secret(name, origin);
  redactor.add(value);
  return value;
}

/** An address with its stored secrets filled in, if they may go to its origin. */
export function addressWithSecrets(session: Session, address: string): string {
  if (!address.match(SECRET_PLACEHOLDER)) return address;
  const [origin, other] = ['1', '2'].map((value) => typedUrl(address.replace(SECRET_PLACEHOLDER, value))?.origin);
  if (!origin || origin !== other)
    throw new TabwrightError(
      'BAD_INPUT',
      "A secret can stand in a URL's password, path or query, and not in its host.",
    );
  return address.replace(SECRET_PLACEHOLDER, (_, name: string) =>
    encodeURIComponent(secretFor(session, name, origin).toWellFormed()),
  );
}

/** The text for the open prompt, with stored secrets filled in. A prompt that asks for a secret is treated as its field. */
export function promptAnswer(context: ActionContext, tab: Tab, input: { accept: boolean; text: string }): string {
  const { session } = context;
  const { text } = input;
  if (text.match(SECRET_PLACEHOLDER))
    return text.replace(SECRET_PLACEHOLDER, (_, name: string) => secretFor(session, name, tab.dialogUrl));
  if (text && (SECRET_PROMPT.test(tab.dialog?.message ?? '') || isCardNumber(text))) {
    context.journalAs({ ...input, text: `{{secret:${session.redactor.nameOf(text, 'PASSWORD')}}}` });
    session.redactor.add(text);
  }
  return text;
}

/** What a check expects, with stored secrets filled in. It is for comparing only, and must not be shown. */
export function expectedWithSecrets({ config }: Session, expected: string): string {
  return expected.replace(SECRET_PLACEHOLDER, (whole, name: string) => config.secrets.get(name)?.value ?? whole);
}

/** Keys go wherever the focus is, and a page can move it into another site's frame halfway through a secret. */
async function refuseKeysIn(turn: TabCall, frames: Frame[]): Promise<void> {
  const { session, tab } = turn;
  const stop = session.journal.subscribe(({ kind }) => {
    if (kind !== 'action') return;
    stop();
    for (const frame of frames) void observe(session, tab, (later) => later.peek(frame, 'refuseKeys', false));
  });
  await Promise.all(frames.map((frame) => fromChild(turn.call(frame, 'refuseKeys', true))));
}

async function focusedSecret(turn: TabCall): Promise<FocusedSecret | undefined> {
  return (await inEachFrame(turn, (frame) => turn.call(frame, 'focusedSecret'))).find(Boolean);
}

/** A secret that is entered a part at a time. */
class PartialSecret {
  /** The keys pressed since the last other input, and the name that the journal has for them. */
  keys: { name: string; text: string; selector: string | undefined } | undefined;
  #text = '';

  constructor(private readonly session: Session) {
    session.journal.subscribe((entry) => {
      const isOtherInput = entry.kind === 'action' && entry.acted && entry.action !== 'browser_press_key';
      if (isOtherInput || entry.kind === 'navigation') this.keys = undefined;
    });
  }

  /** Only the whole is masked, since each of its beginnings would be hidden in ordinary text too. */
  grow(from: string, to: string): void {
    const { redactor } = this.session;
    if (from === this.#text) redactor.forget(from);
    this.#text = redactor.has(to) ? '' : to;
    redactor.add(to);
  }
}

const partialSecret = (session: Session): PartialSecret => new PartialSecret(session);

/** Text that a caller gave for a field. Make one before anything can fail, since a failed call is journaled too. */
export class TextInput {
  #text = '';
  #isPassword = false;
  #isEntering = false;

  /** @param inputWith the call's input as the journal keeps it, with this in place of the text */
  constructor(
    private readonly context: ActionContext,
    private readonly given: string,
    private readonly inputWith: (text: string) => Record<string, unknown>,
  ) {
    // Until the field is known not to be a password, the journal must not keep the text.
    context.journalAs(inputWith(MASK));
  }

  /** A stored secret may be refused for the field's site, so the field must stay untouched until `textFor` returns. */
  get usesSecret(): boolean {
    return this.given.match(SECRET_PLACEHOLDER) !== null;
  }

  /** The text as a reply may show it. */
  get shown(): string {
    return this.#isPassword ? MASK : quote(this.context.session.redactor.text(this.given), 80);
  }

  /** The text to enter in this frame, with stored secrets filled in. */
  textFor(frame: Frame): string {
    const { session } = this.context;
    this.#text = this.given.replace(SECRET_PLACEHOLDER, (_, name: string) => secretFor(session, name, frame.origin));
    return this.#text;
  }

  /** Await this once the field has the focus and before the text is entered, and again when it has been read back. */
  async noteField(turn: TabCall, field: { secret: boolean }, label: string): Promise<void> {
    const { session } = this.context;
    const text = this.#text;
    this.#isPassword = !this.usesSecret && (field.secret || isCardNumber(text));
    const isNamed = this.#isPassword && text !== '';
    const kept = isNamed ? `{{secret:${session.redactor.nameOf(text, stemOf(label))}}}` : this.given;
    this.context.journalAs(this.inputWith(kept));
    if (isNamed) session.redactor.add(text);
    if (this.#isEntering) return isNamed ? this.#learnWhole(turn) : undefined;
    this.#isEntering = true;
    const names = [...this.given.matchAll(SECRET_PLACEHOLDER)].map(([, name = '']) => name);
    const barred = turn.tab.frames
      .all()
      .filter(({ origin }) => names.some((name) => !session.policy.allowsSecret(name, origin)));
    if (barred.length) await refuseKeysIn(turn, barred);
  }

  /** The text may have been added to what the field held, or be one box of a code. */
  async #learnWhole({ session, tab }: TabCall): Promise<void> {
    const reads = tab.frames.all().map((frame) => observe(session, tab, (turn) => turn.peek(frame, 'password')));
    const whole = (await Promise.all(reads)).find((each) => each?.endsWith(this.#text));
    if (whole && whole !== this.#text) session.state(partialSecret).grow(whole.slice(0, -this.#text.length), whole);
  }
}

/** A key that a caller gave, which may be one character of a password. */
export class KeyInput {
  readonly #events: ReturnType<typeof chord>;
  readonly #character: string | undefined;
  #isSecret = false;

  constructor(
    private readonly context: ActionContext,
    private readonly input: { key: string; selector?: string | undefined },
  ) {
    this.#events = chord(input.key);
    this.#character = this.#events.find(({ text }) => text && text !== '\r')?.text;
    if (this.#character) this.#journal(MASK);
  }

  /** The key as a reply may show it. */
  get shown(): string {
    return this.#isSecret ? MASK : this.input.key;
  }

  /** The events to send. Await this once the target has the focus. */
  async eventsFor(turn: TabCall): Promise<ReturnType<typeof chord>> {
    const partial = turn.session.state(partialSecret);
    const isErasing = this.#events[0]?.key === 'Backspace' && Boolean(partial.keys?.text);
    const field = this.#character || isErasing ? await focusedSecret(turn) : undefined;
    if (field) this.#noteSecretKey(partial, field);
    else {
      partial.keys = undefined;
      this.#journal(this.input.key);
    }
    return this.#events;
  }

  #noteSecretKey(partial: PartialSecret, { label, text: held }: FocusedSecret): void {
    const { redactor } = this.context.session;
    const { selector } = this.input;
    const character = this.#character;
    const edited = (text: string): string => (character ? text + character : [...text].slice(0, -1).join(''));
    if (!partial.keys || (selector && selector !== partial.keys.selector))
      partial.keys = { name: redactor.unusedName(stemOf(label)), text: '', selector };
    const { keys } = partial;
    this.#journal(`{{secret:${keys.name}}}[${character ? [...keys.text].length : 'Backspace'}]`);
    this.#isSecret = character !== undefined;
    keys.text = edited(keys.text);
    redactor.setNamed(keys.name, keys.text);
    // A field that groups digits holds more than was pressed.
    const before = /^[\d -]+$/.test(held) && /^\d+$/.test(keys.text) ? held.replace(/\D/g, '') : held;
    partial.grow(before, edited(before));
  }

  #journal(key: string): void {
    this.context.journalAs({ ...this.input, key });
  }
}
