/** Keeps the credentials in cookies, headers and storage out of all that leaves a session. */
import type { SignInState } from '../../browser/conditions/sign-in-state.js';
import type { Session } from '../../browser/session.js';
import { isCredential, looksRandom } from '../../policy/credentials.js';
import { SECRET_PLACEHOLDER } from '../../policy/redactor.js';

const SHORTEST = 8;
const SIGN_IN_NAME = /auth|cookie|key|secret|sess|sid\b|token|login|remember/i;
const JSON_MEMBER = /"([\w.-]{1,60})"[:,]\s?"([^"\\]{8,4096})"/g;

export function isSecretValue(name: string, value: string): boolean {
  return isCredential(name, value) || looksRandom(value) || (SIGN_IN_NAME.test(name) && value.length >= SHORTEST);
}

/** A value as a stored step holds it: the name of a variable in place of a credential. */
export function keptValue({ redactor }: Session, name: string, value: string): string {
  if (value.match(SECRET_PLACEHOLDER) || !isSecretValue(name, value)) return value;
  return `{{secret:${redactor.nameOf(value, name.replace(/\W/g, '_').toUpperCase())}}}`;
}

/** A value with stored secrets filled in, if they may go to that origin. */
export function valueFor({ policy, redactor }: Session, origin: string, given: string): string {
  return given.replace(SECRET_PLACEHOLDER, (_, name: string) => {
    const value = policy.secret(name, origin);
    redactor.add(value);
    return value;
  });
}

/** A random value that a script can read may be a record's id, which addresses need, so there the name decides. */
export function maskCredentialsOf({ redactor }: Session, { cookies, origins }: SignInState): void {
  const found = new Set<string>();
  for (const { name, value, httpOnly } of cookies) {
    const isSecret = httpOnly || SIGN_IN_NAME.test(name) ? isSecretValue(name, value) : isCredential(name, value);
    if (isSecret) found.add(value);
  }
  for (const { localStorage, sessionStorage, databases } of origins) {
    const entries = [...localStorage, ...sessionStorage];
    for (const { name, value } of entries) if (isCredential(name, value)) found.add(value);
    for (const text of [...entries.map(({ value }) => value), JSON.stringify(databases)])
      for (const [, name = '', value = ''] of text.matchAll(JSON_MEMBER))
        if (isCredential(name, value)) found.add(value);
  }
  for (const value of [...found].slice(0, 100)) redactor.add(value, { stem: 'TOKEN' });
}
