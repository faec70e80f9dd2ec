/** The password for a server that asks by HTTP itself, and not by a form. */
import * as z from 'zod';
import type { Credentials } from '../../browser/network/http-auth.js';
import type { Session } from '../../browser/session.js';
import { TabwrightError } from '../../errors.js';
import { SECRET_PLACEHOLDER } from '../../policy/redactor.js';

export const HttpCredentials = z.strictObject({
  username: z.string().max(1000),
  password: z.string().max(10_000),
  origin: z
    .string()
    .refine(
      (origin) => /^https?:$/.test(URL.parse(origin)?.protocol ?? '') && !origin.includes('*'),
      'expected an origin such as https://example.com',
    )
    .optional(),
});

type Given = z.output<typeof HttpCredentials>;

/** As the journal keeps them: with their origin, and with a name in place of the password. */
export function keptCredentials(session: Session, { username, password, origin }: Given): Given {
  const { redactor, gate, active } = session;
  const isNamed = password === '' || password.match(SECRET_PLACEHOLDER) !== null;
  const kept = isNamed ? password : `{{secret:${redactor.nameOf(password, 'HTTP_PASSWORD')}}}`;
  if (!isNamed) redactor.add(password);
  const address = origin ?? gate.auth.challenger ?? (active?.url.startsWith('http') ? active.url : undefined);
  return { username, password: kept, origin: address && new URL(address).origin };
}

/** With stored secrets filled in, if they may go to that origin. */
export function credentialsFor(session: Session, origin: string, given: Given): Credentials {
  const { policy, redactor, source } = session;
  if (source.isPersonal)
    throw new TabwrightError(
      'BLOCKED',
      "A person's own browser asks them for such a password.",
      'Ask them to sign in.',
    );
  const filled = (text: string): string =>
    text.replace(SECRET_PLACEHOLDER, (_, name: string) => policy.secret(name, origin));
  const credentials = { username: filled(given.username), password: filled(given.password) };
  redactor.add(credentials.password);
  redactor.add(Buffer.from(`${credentials.username}:${credentials.password}`).toString('base64'));
  return credentials;
}
