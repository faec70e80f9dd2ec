/** The findings that a team has accepted, from `NAME.shake.json` beside `NAME.capsule`. */
import { existsSync } from 'node:fs';
import * as z from 'zod';
import { TabwrightError } from '../errors.js';
import { readJsonc } from '../files/jsonc.js';
import { KINDS, type Kind } from './judges.js';
import { endpointOf } from './requests.js';

const MAX_BYTES = 1_000_000;
const request = z
  .string()
  .trim()
  .regex(/^[A-Z]+ \//, 'expected a method and a path, such as "POST /api/orders"');
const AcceptedFile = z.object({ accepted: z.array(z.object({ kind: z.enum(KINDS), request })) });

export async function readAccepted(capsule: string): Promise<(finding: { kind: Kind; request: string }) => boolean> {
  const path = `${capsule.replace(/\.capsule$/i, '')}.shake.json`;
  const parsed = AcceptedFile.safeParse(existsSync(path) ? await readJsonc(path, MAX_BYTES) : { accepted: [] });
  if (!parsed.success) throw new TabwrightError('BAD_INPUT', `${path} is not valid. ${z.prettifyError(parsed.error)}`);
  return (finding) =>
    parsed.data.accepted.some(
      (each) => each.kind === finding.kind && endpointOf(each.request) === endpointOf(finding.request),
    );
}
