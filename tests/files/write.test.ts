import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeAtomically } from '../../src/files.js';
import { testFolder } from '../support/folders.js';

test('a write that fails leaves no temporary file', async () => {
  const folder = testFolder();
  mkdirSync(join(folder, 'reports'));
  await expect(writeAtomically(join(folder, 'reports'), 'new')).rejects.toThrow();
  expect(readdirSync(folder)).toEqual(['reports']);
});
