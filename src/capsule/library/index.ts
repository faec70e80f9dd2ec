import { TabwrightError } from '../../errors.js';
import { deserializeCapsuleArchive, serializeCapsuleArchive } from '../file/archive.js';
import { type Validation, validateCapsule } from '../file/validate.js';
import { capture } from './capture.js';
import { replay, startReplay } from './replay.js';

/** Text that is no capsule is a finding, not an exception. */
function validateFromBlob(text: string): Validation {
  try {
    return validateCapsule(deserializeCapsuleArchive(text));
  } catch (error) {
    if (!(error instanceof TabwrightError)) throw error;
    return { valid: false, errors: [{ path: 'capsule', message: error.reason }], warnings: [] };
  }
}

/** Capsules on a Playwright page. See `docs/reference/library.md`. */
export const DBAR = {
  capture,
  replay,
  startReplay,
  validate: validateCapsule,
  validateFromBlob,
  serialize: serializeCapsuleArchive,
  deserialize: deserializeCapsuleArchive,
} as const;
