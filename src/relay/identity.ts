import type { JWTPayload, JWTVerifyGetKey } from 'jose';
import * as z from 'zod';
import { TabwrightError } from '../errors.js';
import type { JwtSettings, RelaySettings } from './settings.js';

export interface Identity {
  userId: string;
  /** In epoch milliseconds. */
  expiresAt?: number | undefined;
  /** The browser has only the shared token, and chose the id itself. */
  isSelfNamed?: boolean;
}

const DEFAULT_AUDIENCE = 'tabwright';
/** How far an issuer's clock may be from ours. */
const SKEW_SECONDS = 30;

export type JwtVerifier = (token: string) => Promise<Identity>;

/** The id of a user or a profile. */
export const Id = z.string().regex(/^\P{Cc}{1,256}$/u, 'expected 1 to 256 printable characters');

/** The user that a request names. In single-user mode there is only one. */
export function userOf({ mode }: RelaySettings, named: string | undefined): string {
  return (mode === 'multi' && named) || 'default';
}

/** A claim's own name may hold dots, as a URL does, so that is tried before the path. */
function userIn(payload: JWTPayload, claim: string): string {
  const value = payload[claim] ?? claim.split('.').reduce((holder, name) => Object(holder)[name], payload);
  const id = Id.safeParse(Number.isSafeInteger(value) ? String(value) : value);
  if (id.success) return id.data;
  const fault = value === undefined ? 'is missing' : 'is neither a whole number nor 1 to 256 printable characters';
  const hint = `Set TABWRIGHT_JWT_USER_CLAIM to one of: ${Object.keys(payload).join(', ')}.`;
  throw new TabwrightError('BAD_INPUT', `The JWT's claim ${claim} ${fault}.`, hint);
}

/** The verifier rejects any token that is not signed, current, meant for this relay and about one user. */
export async function jwtVerifier({ key, issuer, audience, userClaim }: JwtSettings): Promise<JwtVerifier> {
  const { createRemoteJWKSet, errors, jwtVerify } = await import('jose');
  const keyFor: JWTVerifyGetKey = 'secret' in key ? () => Buffer.from(key.secret) : createRemoteJWKSet(key.jwksUrl);
  const checks = { clockTolerance: SKEW_SECONDS, requiredClaims: ['exp'], ...(issuer && { issuer }) };
  return async (token) => {
    const { payload } = await jwtVerify(token, keyFor, checks);
    const { aud, exp = 0 } = payload;
    const isForUs = aud === undefined ? !audience : [aud].flat().includes(audience ?? DEFAULT_AUDIENCE);
    if (!isForUs) throw new errors.JWTClaimValidationFailed('The token is for another audience.', {}, 'aud');
    // Closed at `exp`, a token that was let in by the skew would reconnect without end.
    const seconds = exp * 1000 > Date.now() ? exp : exp + SKEW_SECONDS;
    return { userId: userIn(payload, userClaim), expiresAt: seconds * 1000 };
  };
}
