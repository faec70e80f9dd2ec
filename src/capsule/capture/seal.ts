import { assemble } from '../file/assemble.js';
import type { Draft } from '../file/draft.js';
import type { CapsuleArchive } from '../file/format.js';
import { redact } from '../redact/redact.js';

/** Turns what a capture gathered into a capsule. Nothing is hashed before its secrets are out. */
export function seal(gathered: Draft): CapsuleArchive {
  return assemble(redact(gathered));
}
