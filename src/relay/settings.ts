import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { type Env, flag, readVariables, whole } from '../config.js';
import { TabwrightError } from '../errors.js';
import { isLoopback } from '../policy/url-pattern.js';
import { loadNatsSettings, type NatsSettings } from './cluster/settings.js';

/** 0 is no limit. */
export interface UserLimits {
  perMinute: number;
  queue: number;
}

export interface JwtSettings {
  key: { secret: string } | { jwksUrl: URL };
  issuer: string | undefined;
  audience: string | undefined;
  userClaim: string;
}

export interface RelaySettings {
  mode: 'single' | 'multi';
  token: string;
  isTokenGenerated: boolean;
  /** Whether agents must send the token, where there is no API key. */
  requireAuth: boolean;
  extensionId: string | undefined;
  jwt: JwtSettings | undefined;
  idleMs: number;
  nats: NatsSettings | undefined;
  /** How long a node that was told to stop lets commands run. Undefined is a little over a command's timeout. */
  drainMs: number | undefined;
  /** How long it answers probes and refuses commands at least, so that a load balancer can notice. */
  drainNoticeMs: number;
  limits: UserLimits;
  /** Undefined is no log. */
  logLevel: string | undefined;
}

const CLUSTER_LIMITS: UserLimits = { perMinute: 1200, queue: 32 };
const NO_LIMITS: UserLimits = { perMinute: 0, queue: 0 };

export const Variables = z.object({
  BROWSERHAND_MODE: z
    .enum(['single', 'multi'])
    .optional()
    .describe('`multi` routes by `userId`, which defaults to `default` (default: single; multi with JWTs)'),
  BROWSERHAND_TOKEN: z
    .string()
    .optional()
    .describe("Opens `/debug` and, without JWTs, the extension's socket (default: random, and then printed)"),
  BROWSERHAND_REQUIRE_AUTH: flag.default(false).describe('With no API key, agents must send that token'),
  BROWSERHAND_EXTENSION_ID: z
    .string()
    .regex(/^[a-p]{32}$/, 'expected 32 letters from a to p')
    .optional()
    .describe('The one extension that may connect locally without a token (default: any)'),
  TABWRIGHT_JWT_SECRET: z.string().optional().describe("Verifies extensions' tokens as JWTs"),
  TABWRIGHT_JWKS_URL: z
    .url({ protocol: /^https?$/ })
    .transform((text) => new URL(text))
    .refine((url) => url.protocol === 'https:' || isLoopback(url), 'expected https, or http on loopback')
    .optional()
    .describe('The same, by the keys at a URL that is https or on loopback'),
  TABWRIGHT_JWT_ISSUER: z.string().optional().describe('The required `iss` (default: unchecked)'),
  TABWRIGHT_JWT_AUDIENCE: z
    .string()
    .optional()
    .describe('The required `aud`. Unless it is set, a token may also have none (default: tabwright)'),
  TABWRIGHT_JWT_USER_CLAIM: z
    .string()
    .optional()
    .describe('The claim that names the user, such as `email` or the nested `user.id` (default: sub)'),
  TABWRIGHT_RELAY_IDLE_MS: whole(1, 86_400_000)
    .default(600_000)
    .describe("How long a browser's session outlives its last command"),
  TABWRIGHT_DRAIN_MS: whole(0, 86_400_000)
    .optional()
    .describe('How long a draining node lets commands run (default: BROWSER_TIMEOUT + 15000)'),
  TABWRIGHT_DRAIN_NOTICE_MS: whole(0, 3_600_000)
    .default(0)
    .describe('How long a draining node keeps listening at least'),
  TABWRIGHT_USER_RATE_LIMIT: whole(0, 1_000_000)
    .optional()
    .describe("A user's commands a minute; 0 is no limit (default: 1200 in a cluster, else 0)"),
  TABWRIGHT_USER_QUEUE_LIMIT: whole(0, 1_000_000)
    .optional()
    .describe("A user's commands that may be running or waiting; 0 is no limit (default: 32 in a cluster, else 0)"),
  TABWRIGHT_LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['info', 'warn', 'error', 'silent']))
    .optional()
    .describe('`info`, `warn`, `error` or `silent` (default: info in a cluster, else no log)'),
});

function jwtOf(variables: z.output<typeof Variables>): JwtSettings | undefined {
  const { TABWRIGHT_JWT_SECRET: secret, TABWRIGHT_JWKS_URL: jwksUrl } = variables;
  const { TABWRIGHT_JWT_ISSUER: issuer, TABWRIGHT_JWT_AUDIENCE: audience, TABWRIGHT_JWT_USER_CLAIM: claim } = variables;
  const names = 'TABWRIGHT_JWT_SECRET and TABWRIGHT_JWKS_URL';
  if (secret && jwksUrl) throw new TabwrightError('BAD_CONFIG', `${names} are both set.`, 'Set one of them.');
  const key = secret ? { secret } : jwksUrl && { jwksUrl };
  if (!key && (issuer || audience || claim))
    throw new TabwrightError(
      'BAD_CONFIG',
      'A JWT issuer, audience or claim is set, but no key.',
      `Set one of ${names}.`,
    );
  if (key && variables.BROWSERHAND_MODE === 'single')
    throw new TabwrightError('BAD_CONFIG', 'JWTs name many users, but BROWSERHAND_MODE is single.', 'Set it to multi.');
  return key && { key, issuer, audience, userClaim: claim ?? 'sub' };
}

export function loadRelaySettings(env: Env): RelaySettings {
  const variables = readVariables(Variables, env);
  const jwt = jwtOf(variables);
  const nats = loadNatsSettings(env);
  const limits = nats ? CLUSTER_LIMITS : NO_LIMITS;
  return {
    mode: variables.BROWSERHAND_MODE ?? (jwt ? 'multi' : 'single'),
    token: variables.BROWSERHAND_TOKEN ?? randomBytes(32).toString('base64url'),
    isTokenGenerated: variables.BROWSERHAND_TOKEN === undefined,
    requireAuth: variables.BROWSERHAND_REQUIRE_AUTH,
    extensionId: variables.BROWSERHAND_EXTENSION_ID,
    jwt,
    idleMs: variables.TABWRIGHT_RELAY_IDLE_MS,
    nats,
    drainMs: variables.TABWRIGHT_DRAIN_MS,
    drainNoticeMs: variables.TABWRIGHT_DRAIN_NOTICE_MS,
    limits: {
      perMinute: variables.TABWRIGHT_USER_RATE_LIMIT ?? limits.perMinute,
      queue: variables.TABWRIGHT_USER_QUEUE_LIMIT ?? limits.queue,
    },
    logLevel: variables.TABWRIGHT_LOG_LEVEL ?? (nats && 'info'),
  };
}
