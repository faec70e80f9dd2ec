import { readCapsuleFile, unpackUnchecked } from '../capsule/file/archive.js';
import type { Remark } from '../capsule/file/sharing-warnings.js';
import { validateCapsule } from '../capsule/file/validate.js';

const INDEX = /\[(\d+)]/;

/** A capsule's own words must not steer the terminal or pass for another line. */
function lineOf(kind: string, { path, message }: Remark): string {
  return `${kind} [${path}]: ${message}`.replace(/[\p{Cc}\p{Cf}]/gu, ' ');
}

/** A warning that recurs along a list is told once, with the other indexes. */
function folded(warnings: Remark[]): Remark[] {
  const groups = new Map<string, { first: Remark; others: string[] }>();
  for (const warning of warnings) {
    const key = `${warning.path.replace(INDEX, '[]')} ${warning.message}`;
    const group = groups.get(key);
    if (group) group.others.push(INDEX.exec(warning.path)?.[1] ?? '');
    else groups.set(key, { first: warning, others: [] });
  }
  return [...groups.values()].map(({ first, others }) =>
    others.length ? { ...first, message: `${first.message} Also at index ${others.join(', ')}.` } : first,
  );
}

export async function validate(path: string): Promise<number> {
  const { valid, errors, warnings } = validateCapsule(unpackUnchecked(await readCapsuleFile(path)));
  for (const warning of folded(warnings)) console.error(lineOf('Warning', warning));
  for (const error of errors) console.error(lineOf('Error', error));
  if (valid) console.log('Capsule is valid.');
  return valid ? 0 : 2;
}
