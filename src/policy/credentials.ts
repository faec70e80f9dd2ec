/** Tells credentials from other text by their names and shapes. */

const PASSWORD_NAME = /(^| )(pass(word|wd|code|phrase)?|pwd?|otp|totp|cvc|cvv)( confirm\w*| ?\d)?$/;
const TOKEN_NAME = /(token|secret|api ?key|access ?key|jwt|signature|credentials?|authorization|sess(ion)? ?id)$/;
/** These name a place in a list, which signs nobody in. */
const CURSOR_NAME = /(page|next|prev|continuation|pagination|cursor|sync) ?token$/;
/** These also name ordinary things, so the value decides. */
const VAGUE_NAME = /(^| )(key|code|sig|auth|session|sid|ticket|csrf|xsrf)$/;
const KNOWN_TOKEN =
  /^(eyJ[\w-]+\.[\w-]+\.[\w-]+|([sr]k_(live|test)_|sk-|gh[pousr]_|github_pat_|glpat-|xox[abp]-)[\w-]{16,})$/;
const TOKEN_CHARS = 8;
const RANDOM_CHARS = 16;

const USER_INFO = /(?<=\b(?:https?|wss?):\/\/)([^\s/?#@:"'<>]*)(?::([^\s/?#"'<>]+))?(?=@)/gi;
const PARAMETER = /(?<=[?&#]|&amp;|;(?=jsessionid))([\w.[\]%-]{1,60})(=)([^\s&#?"'`<>\\]+)/gi;
/** In an address that is itself a parameter's value. */
const NESTED_PARAMETER = /(?<=%3F|%26)([\w.-]{1,60})(%3D)((?:(?!%26)[^\s&#?"'`<>\\])+)/gi;
/** A placeholder, a mask, a script's template or a glob. */
const NO_VALUE = /\{\{secret:|%7B%7Bsecret|••••|^\$\{|^\*+$/;

/** `apiKey`, `api_key` and `user[api-key]` all end in "api key". */
export function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/%5[bd]|[^a-z\d]+/gi, ' ')
    .trim()
    .toLowerCase();
}

/** A word or a small number, such as `admin` or `1234`, which a page may well use for something else. */
export function isOrdinary(text: string): boolean {
  return /^(\p{Lu}?\p{Ll}{1,13}|\p{Lu}{1,13}|\d{1,5}|.{0,3})$/su.test(text);
}

export function looksRandom(text: string): boolean {
  return (
    text.length >= RANDOM_CHARS && /^[\w.~+/=%:|-]+$/.test(text) && /\d\D+\d|\d{3}/.test(text) && /[a-z]/i.test(text)
  );
}

/** Whether a parameter, a header or a property of this name holds a credential. */
export function isCredential(name: string, value: string): boolean {
  const words = wordsOf(name);
  if (PASSWORD_NAME.test(words)) return !/^(true|false|[01]?)$/.test(value);
  if (CURSOR_NAME.test(words)) return false;
  if (TOKEN_NAME.test(words)) return value.length >= TOKEN_CHARS;
  return KNOWN_TOKEN.test(value) || (VAGUE_NAME.test(words) && looksRandom(value));
}

/** Whether the text between these two is the password of an address, or the value of a name such as `password`. */
export function isCredentialPlace(before: string, after: string): boolean {
  if (/\/\/[^\s/@:]*:$/.test(before) && after.startsWith('@')) return true;
  const words = wordsOf(/([\w.[\]%-]+)[\\"']*(?:=|: ?|%3D)[\\"']*$/i.exec(before)?.[1] ?? '');
  return PASSWORD_NAME.test(words) || TOKEN_NAME.test(words) || /(^| )pin$/.test(words);
}

export function passesLuhn(digits: string): boolean {
  const weighted = [...digits].reverse().map((digit, index) => Number(digit) * (index % 2 ? 2 : 1));
  return weighted.reduce((sum, each) => sum + (each > 9 ? each - 9 : each), 0) % 10 === 0;
}

/** By the card networks' prefixes and lengths, and the check digit. */
export function isCardNumber(text: string): boolean {
  if (text.length > 30) return false;
  const digits = text.replace(/[ -]/g, '');
  return /^(3[47]\d{13}|3[068]\d{12}|(4\d|5[1-5]|2[2-7]|35|6\d)\d{14})$/.test(digits) && passesLuhn(digits);
}

function decoded(value: string): string {
  return new URLSearchParams(`v=${value.replaceAll('&', '%26')}`).get('v') ?? value;
}

/**
 * Replaces the credentials of each address in a text: the password before its `@`, and parameters such as `token`.
 * @param replace gets the decoded value and its name
 */
export function replaceUrlCredentials(text: string, replace: (value: string, name: string) => string): string {
  const inUserInfo = (whole: string, user: string, password: string | undefined): string => {
    if (NO_VALUE.test(whole)) return whole;
    if (password) return `${user}:${replace(decoded(password.replaceAll('+', '%2B')), 'password')}`;
    return looksRandom(user) ? replace(user, 'token') : whole;
  };
  const inParameter = (whole: string, name: string, equals: string, rest: string): string => {
    // In a sentence or a Markdown link, these follow the address.
    const [, spelt = '', tail] = /^(.*?)([).,:]{0,3})$/.exec(rest) ?? [];
    const value = decoded(spelt);
    return !NO_VALUE.test(spelt) && isCredential(name, value) ? name + equals + replace(value, name) + tail : whole;
  };
  return text.replace(USER_INFO, inUserInfo).replace(PARAMETER, inParameter).replace(NESTED_PARAMETER, inParameter);
}
