/** Whether a capsule agrees with the schema and with itself. */
import * as z from 'zod';
import { quote, shorten } from '../../protocol/text.js';
import {
  type CapsuleArchive,
  digestOf,
  type Exchange,
  FORMAT_VERSION,
  MANIFEST_PATH,
  Manifest,
  networkLines,
  sha256,
} from './format.js';
import { requestHashOf } from './request-key.js';
import { type Remark, warningsOf } from './sharing-warnings.js';

export interface Validation {
  valid: boolean;
  errors: Remark[];
  warnings: Remark[];
}

type Remarks = Generator<Remark>;

const MAX_ERRORS = 100;
/** The schema would report on every item of a larger manifest, so only the faulty keys are named. */
const DETAILED_BYTES = 500_000;
const MAX_ITEMS = { log: 250_000, steps: 20_000, 'networkTranscript.entries': 100_000 };
const ARTIFACT_OF = {
  domSnapshotHash: 'domSnapshot',
  accessibilityHash: 'accessibilityYaml',
  screenshotHash: 'screenshot',
} as const;

function valueAt(root: unknown, path: string): unknown {
  return path.split('.').reduce((value, key) => Object(value)[key], root);
}

/** Names a format that this release does not read. What is no version at all is left to the schema. */
export function versionFault(manifest: unknown): string | undefined {
  const version = valueAt(manifest, 'version');
  if (typeof version !== 'string' || !/^\d{1,9}(\.\d{1,9}){2}$/.test(version)) return undefined;
  if (version.localeCompare(FORMAT_VERSION, 'en', { numeric: true }) <= 0) return undefined;
  return `The capsule's format, ${version}, is newer than ${FORMAT_VERSION}, which this Tabwright reads. Update Tabwright.`;
}

function* schemaErrors({ manifest, files }: CapsuleArchive): Remarks {
  const fault = versionFault(manifest);
  if (fault) return yield { path: 'version', message: fault };
  for (const [path, limit] of Object.entries(MAX_ITEMS)) {
    const list = valueAt(manifest, path);
    if (Array.isArray(list) && list.length > limit)
      return yield { path, message: `It has ${list.length} items; the limit is ${limit}.` };
  }
  if ((files.get(MANIFEST_PATH)?.length ?? 0) > DETAILED_BYTES) {
    for (const [path, schema] of Object.entries(Manifest.shape))
      yield* unless(z.validate(schema, valueAt(manifest, path)), path, 'It does not fit the schema.');
    return;
  }
  for (const { path, message } of Manifest.safeParse(manifest).error?.issues ?? []) {
    const keys = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${shorten(String(key), 80)}`));
    yield { path: keys.join('').slice(1) || MANIFEST_PATH, message: `${message}.` };
  }
}

function* unless(holds: boolean, path: string, message: string): Remarks {
  if (!holds) yield { path, message };
}

/** Each file is hashed once, however often the manifest names it. */
function* fileErrors({ manifest, files }: CapsuleArchive): Remarks {
  const hashes = new Map([...files].map(([path, content]) => [path, sha256(content)]));
  const unused = new Set(files.keys());
  function* check(path: string, file: string, hash: string): Remarks {
    unused.delete(file);
    if (!hashes.has(file)) yield { path, message: `The file ${quote(file)} is missing.` };
    else if (hashes.get(file) !== hash) yield { path, message: `The file ${quote(file)} does not match its hash.` };
  }
  for (const [index, { postData, response }] of manifest.networkTranscript.entries.entries()) {
    const path = `networkTranscript.entries[${index}]`;
    if (postData !== undefined) yield* check(`${path}.postData`, postData, postData.slice('network/'.length));
    if (response) yield* check(`${path}.response.body`, response.body, response.bodyHash);
  }
  for (const [index, { artifacts, observables }] of manifest.steps.entries())
    for (const [hash, name] of Object.entries(ARTIFACT_OF))
      yield* check(`steps[${index}].artifacts.${name}`, artifacts[name], observables[hash as keyof typeof ARTIFACT_OF]);
  unused.delete(MANIFEST_PATH);
  for (const file of unused) yield { path: 'files', message: `The manifest does not name the file ${quote(file)}.` };
}

function* exchangeErrors({ networkTranscript, steps }: Manifest): Remarks {
  const counts = new Map<string, number>();
  for (const [index, exchange] of networkTranscript.entries.entries()) {
    const path = `networkTranscript.entries[${index}]`;
    const hash = requestHashOf(exchange, exchange.postData?.slice('network/'.length));
    const occurrence = counts.get(exchange.requestHash) ?? 0;
    counts.set(exchange.requestHash, occurrence + 1);
    yield* unless(exchange.index === index, `${path}.index`, `Expected ${index}, found ${exchange.index}.`);
    yield* unless(exchange.requestHash === hash, `${path}.requestHash`, 'It is not the hash of the request.');
    yield* unless(exchange.occurrenceIndex === occurrence, `${path}.occurrenceIndex`, `Expected ${occurrence}.`);
    yield* unless((exchange.step ?? -1) < steps.length, `${path}.step`, `There is no step ${exchange.step}.`);
  }
}

function* stepErrors({ steps, networkTranscript: { entries }, metrics }: Manifest): Remarks {
  const own = steps.map((): Exchange[] => []);
  for (const exchange of entries) own[exchange.step ?? -1]?.push(exchange);
  for (const [index, step] of steps.entries()) {
    const digest = digestOf(networkLines(own[index] ?? [], step.sent));
    yield* unless(step.index === index, `steps[${index}].index`, `Expected ${index}, found ${step.index}.`);
    yield* unless(
      step.observables.networkDigest === digest,
      `steps[${index}].observables.networkDigest`,
      "It is not the digest of the step's traffic.",
    );
  }
  const totals = { totalSteps: steps.length, totalNetworkRequests: entries.length };
  for (const name of ['totalSteps', 'totalNetworkRequests'] as const)
    yield* unless(metrics[name] === totals[name], `metrics.${name}`, `Expected ${totals[name]}.`);
}

function* logErrors({ log, steps, seeds, networkTranscript }: Manifest): Remarks {
  const answered = new Set<number>();
  for (const [index, entry] of log.entries()) {
    const before = log[index - 1]?.at ?? seeds.initialTime;
    yield* unless(entry.at >= before, `log[${index}].at`, `The clock goes back by ${before - entry.at} ms.`);
    if (entry.kind !== 'response') continue;
    const [path, { request }] = [`log[${index}].request`, entry];
    yield* unless(request < networkTranscript.entries.length, path, `There is no request ${request}.`);
    yield* unless(!answered.has(request), path, `Request ${request} is answered twice.`);
    answered.add(request);
  }
  const logged = log.filter(({ kind }) => kind === 'step').length;
  yield* unless(logged === steps.length, 'log', `It has ${logged} steps, and the manifest ${steps.length}.`);
}

function* allErrors(archive: CapsuleArchive): Remarks {
  if (!(archive?.files instanceof Map))
    return yield { path: 'files', message: 'An archive is {manifest, files: Map}.' };
  const malformed = [...schemaErrors(archive)];
  if (malformed.length) return yield* malformed;
  yield* fileErrors(archive);
  for (const errors of [exchangeErrors, stepErrors, logErrors]) yield* errors(archive.manifest);
}

export function errorsOf(archive: CapsuleArchive): Remark[] {
  const errors: Remark[] = [];
  for (const error of allErrors(archive)) if (errors.push(error) === MAX_ERRORS) break;
  return errors;
}

export function validateCapsule(archive: CapsuleArchive): Validation {
  const errors = errorsOf(archive);
  const isReadable = !errors.length || (archive?.files instanceof Map && schemaErrors(archive).next().done);
  return { valid: !errors.length, errors, warnings: isReadable ? [...warningsOf(archive)] : [] };
}
