export { deserializeCapsuleArchive, serializeCapsuleArchive } from './capsule/file/archive.js';
export type { CapsuleArchive, Divergence, Manifest as CapsuleManifest, Observables } from './capsule/file/format.js';
export { type Validation as CapsuleValidation, validateCapsule } from './capsule/file/validate.js';
export { DBAR } from './capsule/library/index.js';
export type {
  CapsulePage,
  CapturedStep,
  CaptureOptions,
  CaptureSession,
  ReplayedStep,
  ReplayOptions,
  ReplayResult,
  ReplaySession,
} from './capsule/library/types.js';
export { type ErrorCode, TabwrightError } from './errors.js';
export { type BrowserControl, type BrowserControlOptions, browserControl } from './http/browser-control/middleware.js';
export {
  type ActionInfo,
  createRuntime,
  type Reply,
  type Runtime,
  type RuntimeOptions,
  type Session,
  type SessionOptions,
} from './library.js';
