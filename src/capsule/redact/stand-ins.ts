/** What a capsule has in the place of a secret: a stand-in, or a wildcard. */
import { randomInt } from 'node:crypto';
import { isCardNumber, passesLuhn } from '../../policy/credentials.js';
import { echoesOf, isGroupedNumber, type Rewrite } from '../../policy/echoes.js';
import { REDACTED } from '../file/format.js';

export function inTurn(rewrites: Rewrite[]): Rewrite {
  return (text) => rewrites.reduce((rewritten, rewrite) => rewrite(rewritten), text);
}

function oneOf(first: string, count: number): string {
  return String.fromCharCode(first.charCodeAt(0) + randomInt(count));
}

/** Pages check a card's prefix and check digit, and show its last four digits, as receipts do. */
function cardStandIn(card: string): string {
  const count = card.replace(/\D/g, '').length;
  for (;;) {
    let place = 0;
    const standIn = card.replace(/\d/g, (digit) => (++place > 4 && place <= count - 4 ? oneOf('0', 10) : digit));
    if (standIn !== card && passesLuhn(standIn.replace(/\D/g, ''))) return standIn;
  }
}

/** Random, and of the secret's length and shape, so that a field that took the secret takes it too. */
export function standInFor(secret: string): string {
  if (isCardNumber(secret)) return cardStandIn(secret);
  const kept = isGroupedNumber(secret) ? ' -' : '@.';
  return secret.replace(/./gsu, (char, offset: number) => {
    if (kept.includes(char)) return char;
    // A number in JSON cannot start with a zero.
    if (/\d/.test(char)) return offset ? oneOf('0', 10) : oneOf('1', 9);
    return (/\p{L}/u.test(char) ? oneOf(/\p{Lu}/u.test(char) ? 'A' : 'a', 26) : '-').repeat(char.length);
  });
}

/** Like `standInFor`, but it keeps what a page may check of a token: its prefix, its hex digits and a UUID's version. */
export function tokenStandIn(token: string): string {
  const [prefix = ''] = /^[a-z]{2,4}_((live|test)_)?/.exec(token) ?? [];
  const isUuid = /^\w{8}(-\w{4}){3}-\w{12}$/.test(token);
  const letters = /^[\da-f-]+$/i.test(token.slice(prefix.length)) ? 6 : 26;
  return token.replace(/[a-z\d]/gi, (char, offset: number) => {
    if (offset < prefix.length || (isUuid && (offset === 14 || offset === 19))) return char;
    if (/\d/.test(char)) return offset ? oneOf('0', 10) : oneOf('1', 9);
    return oneOf(char < 'a' ? 'A' : 'a', letters);
  });
}

/** Puts the stand-in as the same encoder would have spelt it. */
export function toStandIn(secret: string, standIn: string): Rewrite {
  const find = echoesOf(secret);
  return (text) => find(text, (echo) => echo.respell(standIn));
}

/** A replay may send a text of several words in its place, and a wildcard matches one word, so each gets one. */
function wildcardsFor(text: string): string {
  return text.replace(/[^\s"'<>&]+/g, REDACTED);
}

/** Takes a secret out where it is not part of a longer word. */
export function wordToWildcard(secret: string): Rewrite {
  const find = echoesOf(secret, { asWord: true });
  return (text) => find(text, (echo) => (isGroupedNumber(secret) ? wildcardsFor(echo.text) : REDACTED));
}

export function tokenToWildcards(token: string): Rewrite {
  const find = echoesOf(token);
  return (text) => find(text, (echo) => wildcardsFor(echo.text));
}
