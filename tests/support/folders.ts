import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export function makeFolder(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), 'tabwright-test-')));
}

export function removeFolder(folder: string): Promise<void> {
  // A browser that is shutting down may still be writing to it, and rmSync does not list it again on a retry.
  return rm(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** An empty folder that lasts for the current test. */
export function testFolder(): string {
  const folder = makeFolder();
  onTestFinished(() => removeFolder(folder));
  return folder;
}

export function putFile(folder: string, name: string, content: string): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}
