/** What actions call for input that may be a secret, so that it is entered only where it may be and is never kept. */
import type { Frame } from '../browser/frames.js';
import { chord } from '../browser/keyboard.js';
import type { Session } from '../browser/session.js';
import type { Turn } from '../browser/turn.js';
import { SECRET_PLACEHOLDER } from '../policy/redactor.js';
import { quote } from '../protocol/text.js';
import type { ActionContext } from './action.js';

const PASSWORDS_KEPT = 100;

/** The secret's name that each typed password goes by in the journal. */
export const passwordNames = (): Map<string, string> => new Map();

/** A password is named after its field, so that a stored step says which variable to set. */
function placeholderFor(session: Session, password: string, label: string): string {
  const { secrets } = session.config;
  const names = session.state(passwordNames);
  let name = names.get(password) ?? [...secrets].find(([, { value }]) => value === password)?.[0];
  const stem =
    label
      .match(/[a-z\d]+/gi)
      ?.slice(1, 4)
      .join('_')
      .toUpperCase() || 'PASSWORD';
  for (let count = 1; !name; count++) {
    const candidate = count > 1 ? `${stem}_${count}` : stem;
    if (!secrets.has(candidate) && ![...names.values()].includes(candidate)) name = candidate;
  }
  if (names.size >= PASSWORDS_KEPT) names.clear();
  names.set(password, name);
  return `{{secret:${name}}}`;
}

/** Text that a caller gave for a field. Make one before anything can fail, since a failed call is journaled too. */
export class TextInput {
  #text = '';
  #isPassword = false;

  /** @param inputWith the call's input as the journal keeps it, with this in place of the text */
  constructor(
    private readonly context: ActionContext,
    private readonly given: string,
    private readonly inputWith: (text: string) => Record<string, unknown>,
  ) {
    // Until the field is known not to be a password, the journal must not keep the text.
    context.journalAs(inputWith('••••'));
  }

  /** A stored secret may be refused for the field's site, so the field must stay untouched until `textFor` returns. */
  get usesSecret(): boolean {
    return this.given.match(SECRET_PLACEHOLDER) !== null;
  }

  /** The text as a reply may show it. */
  get shown(): string {
    return this.#isPassword ? '••••' : quote(this.given, 80);
  }

  /** The text to enter in this frame, with stored secrets filled in. */
  textFor(frame: Frame): string {
    const { policy } = this.context.session;
    this.#text = this.given.replace(SECRET_PLACEHOLDER, (_, name: string) => policy.secret(name, frame.origin));
    return this.#text;
  }

  /** Await this once the field has the focus and before the text is entered, and again when it has been read back. */
  async noteField(_turn: Turn, field: { secret: boolean }, label: string): Promise<void> {
    const { session } = this.context;
    this.#isPassword = field.secret && !this.usesSecret;
    const isNamed = this.#isPassword && this.#text !== '';
    this.context.journalAs(this.inputWith(isNamed ? placeholderFor(session, this.#text, label) : this.given));
    if (isNamed) session.redactor.add(this.#text);
  }
}

/** A key that a caller gave, which may be one character of a password. */
export class KeyInput {
  readonly #events: ReturnType<typeof chord>;

  constructor(
    _context: ActionContext,
    private readonly input: { key: string },
  ) {
    this.#events = chord(input.key);
  }

  /** The key as a reply may show it. */
  get shown(): string {
    return this.input.key;
  }

  /** The events to send. Await this once the target has the focus. */
  async eventsFor(_turn: Turn): Promise<ReturnType<typeof chord>> {
    return this.#events;
  }
}
