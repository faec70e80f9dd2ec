import { isCredentialPlace, isOrdinary, replaceUrlCredentials, wordsOf } from './credentials.js';
import { type Echo, type EchoFinder, echoesOf, isGroupedNumber } from './echoes.js';

export const SECRET_PLACEHOLDER = /\{\{secret:(\w+)\}\}/g;
/** How the journal keeps one key of a secret that is entered key by key: the secret's name and the key's place in it. */
export const SECRET_KEY = /^\{\{secret:(\w+)\}\}\[(\d+|Backspace)\]$/;
export const MASK = '••••';

/** Anything shorter would match all over ordinary text. */
const SHORTEST = 4;
/** Anything shorter may be part of a longer word by chance. */
const SHORTEST_WITHIN_WORD = 6;
const CARD_DIGITS = 12;
const KEPT = 200;
/** Properties that programs act on: our own words, the places of files, and ways to find an element. */
const STRUCTURAL_KEY =
  /^(action|tool|kind|type|status|level|method|resourceType|change|role|locators|masks|dir|exported)$|(selector|path)s?$/i;
/** Properties whose text is run again, and so must name the secret that it lacks. */
const REPEATED_KEY = /^(input|locators|exportAs|startUrl)$/;

interface Secret {
  value: string;
  find: EchoFinder;
  /** What replies show in its place. */
  shown: string;
  /** What its variable is named after, should it need one. */
  stem: string;
  /** A `page` secret is a token in an address that nobody typed. */
  source: 'settings' | 'input' | 'page';
  isOrdinary: boolean;
  /** The phrases in which the session had shown it before it was entered. Undefined until it is. */
  earlier: Set<string> | undefined;
}

interface Place {
  isStored?: boolean;
  isStructural?: boolean;
  isRepeated?: boolean;
}

/** Base64 can spell a short password by chance, and replacing that would only break the file. */
function isEncodedFile(key: string, value: unknown): boolean {
  return (
    (key === 'screenshot' || key === 'dataUrl' || key === 'pdf') &&
    typeof value === 'string' &&
    /^(data:image\/\w+;base64,|JVBERi)/.test(value)
  );
}

/** The word before an echo, or the one after it where it begins a line. */
function phraseOf({ before, after }: Echo): string {
  const preceding = /[\p{L}\d]+[^\p{L}\d\n]{0,4}$/u.exec(before)?.[0];
  return preceding ?? `\n${/^[^\p{L}\d\n]{0,4}[\p{L}\d]+/u.exec(after)?.[0] ?? ''}`;
}

/** Whether an echo is part of a host, a path, a file's name or an identifier. */
function isInName({ before, after }: Echo): boolean {
  return /([/\\.#_@-]|%2F)$/i.test(before) || /^([/_@=-]|\.\w|%2F)/i.test(after);
}

/** A code can be part of a time or an id by chance, and a card's number cannot. */
function isInLongerNumber({ text, before, after }: Echo): boolean {
  return text.length < CARD_DIGITS && (/(?<!%[\da-f]?)\d$/i.test(before) || /^\d/.test(after));
}

/**
 * Masking a word where the app itself uses it would break addresses and selectors, and would tell every reader what
 * the password is. So the more a secret is like ordinary text, the fewer the places in which it is masked.
 */
function isMasked(secret: Secret, echo: Echo, { isStructural }: Place): boolean {
  const { earlier, value } = secret;
  if (isGroupedNumber(value) && isInLongerNumber(echo)) return false;
  if (!secret.isOrdinary && !earlier?.size) return true;
  if (earlier?.has(phraseOf(echo))) return false;
  if (isCredentialPlace(echo.before, echo.after)) return true;
  const isAppsOwnWord = secret.isOrdinary && (!earlier || earlier.size > 0 || value.length < SHORTEST);
  return !isAppsOwnWord && !isStructural && !isInName(echo);
}

/** Takes secrets and typed passwords out of everything that leaves a session, in each form that pages echo them. */
export class Redactor {
  /** By value, oldest first. */
  readonly #secrets = new Map<string, Secret>();
  #longestFirst: Secret[] = [];
  /** By name, the values that stored steps refer to and that the settings lack. */
  readonly #named = new Map<string, string>();
  readonly #stored = new Map<string, string>();

  /** @param shownSoFar the text that has already left the session, or that is its own, such as its folder */
  constructor(private readonly shownSoFar: () => string = () => '') {}

  get named(): ReadonlyMap<string, string> {
    return this.#named;
  }

  has(value: string): boolean {
    return this.#secrets.has(value);
  }

  /** A secret of the settings. It is never forgotten, and replies show its placeholder. */
  addStored(name: string, value: string): void {
    this.#stored.set(name, value);
    const secret = this.#learn(value, { shown: `{{secret:${name}}}`, source: 'settings' });
    if (secret && !secret.isOrdinary) this.add(value);
  }

  /** A secret that is being entered now. */
  add(value: string, options: Partial<Pick<Secret, 'shown' | 'stem' | 'source'>> = {}, context = ''): void {
    const secret = this.#learn(value, options);
    if (!secret || secret.earlier) return;
    const earlier = new Set<string>();
    const shown = `${this.shownSoFar()}\n${context}`;
    secret.find(shown, (echo) => {
      earlier.add(phraseOf(echo));
      return '';
    });
    // A page that has the label "Password" uses that word, whatever its case.
    if (
      secret.isOrdinary &&
      shown
        .toLowerCase()
        .split(/[^\p{L}\d]+/u)
        .includes(value.toLowerCase())
    )
      earlier.add('');
    secret.earlier = earlier;
  }

  /** Learns the credentials in an address. */
  addAddress(address: string, source: 'input' | 'page'): void {
    const found = new Map<string, string>();
    const rest = replaceUrlCredentials(address, (value, name) => {
      found.set(value, wordsOf(name).replaceAll(' ', '_').toUpperCase());
      return MASK;
    });
    for (const [value, stem] of found) {
      this.add(value, { stem, source }, isOrdinary(value) ? rest : '');
      if (source === 'input') this.nameOf(value, stem);
    }
  }

  /** Forgets what proved to be only the start of a secret, unless a stored step refers to it. */
  forget(value: string): void {
    if ([...this.#named.values(), ...this.#stored.values()].includes(value)) return;
    if (this.#secrets.delete(value)) this.#sort();
  }

  /** The name of the variable that a stored step needs for this value. */
  nameOf(value: string, stem: string): string {
    const [known] = [...this.#stored, ...this.#named].find(([, each]) => each === value) ?? [];
    return known ?? this.setNamed(this.unusedName(stem), value);
  }

  unusedName(stem: string): string {
    for (let count = 1; ; count++) {
      const name = count > 1 ? `${stem}_${count}` : stem;
      if (!this.#stored.has(name) && !this.#named.has(name)) return name;
    }
  }

  setNamed(name: string, value: string): string {
    this.#named.set(name, value);
    if (this.#named.size > KEPT) this.#named.delete(this.#named.keys().next().value ?? '');
    return name;
  }

  /** A new recording starts again from `PASSWORD`. */
  forgetNames(): void {
    this.#named.clear();
  }

  /** For a reply. A link that has not been followed keeps its token, since the agent may have to open it. */
  text(text: string): string {
    return this.#text(text, {});
  }

  data<Value>(value: Value): Value {
    return this.#secrets.size ? this.#data(value, {}) : value;
  }

  /** For the journal and what is saved. No address keeps its credentials. */
  stored<Value>(value: Value): Value {
    return this.#data(value, { isStored: true });
  }

  #learn(value: string, options: Partial<Secret>): Secret | undefined {
    if (!value || this.#secrets.has(value)) return this.#secrets.get(value);
    const asWord = value.length < SHORTEST_WITHIN_WORD || isOrdinary(value);
    const secret: Secret = {
      value,
      find: echoesOf(value, { asWord }),
      shown: MASK,
      stem: 'PASSWORD',
      source: 'input',
      isOrdinary: isOrdinary(value),
      earlier: undefined,
      ...options,
    };
    this.#secrets.set(value, secret);
    // A page that keeps changing its address must not push the passwords out.
    const alike = [...this.#secrets.values()].filter(({ source }) => source === secret.source);
    if (alike[0] && alike.length > KEPT && secret.source !== 'settings') this.#secrets.delete(alike[0].value);
    this.#sort();
    return secret;
  }

  /** One secret may hold another. */
  #sort(): void {
    this.#longestFirst = [...this.#secrets.values()].sort((a, b) => b.value.length - a.value.length);
  }

  #text(given: string, place: Place): string {
    let text = given;
    for (const secret of this.#longestFirst) {
      text = secret.find(text, (echo) => {
        if (!isMasked(secret, echo, place)) return echo.text;
        return place.isRepeated ? `{{secret:${this.nameOf(secret.value, secret.stem)}}}` : secret.shown;
      });
    }
    return place.isStored ? replaceUrlCredentials(text, () => MASK) : text;
  }

  #data<Value>(value: Value, place: Place): Value {
    if (typeof value === 'string') return this.#text(value, place) as Value;
    if (Array.isArray(value)) return value.map((each) => this.#data(each, place)) as Value;
    if (!value || typeof value !== 'object' || value instanceof Uint8Array) return value;
    const entries = Object.entries(value).map(([key, each]) => {
      if (isEncodedFile(key, each)) return [key, each];
      const isStructural = place.isStructural || STRUCTURAL_KEY.test(key);
      const isRepeated = place.isRepeated || (place.isStored && REPEATED_KEY.test(key));
      return [key, this.#data(each, { ...place, isStructural, isRepeated })];
    });
    return Object.fromEntries(entries) as Value;
  }
}
