import { expect, test } from 'vitest';
import { Edits } from '../../src/stack/edits.js';
import { putFile, testFolder } from '../support/folders.js';

test('an edit is never dated before it was made, as a build that had just ended would seem to have answered it', async () => {
  const folder = testFolder();
  const edits = new Edits([folder]);
  for (let count = 0; count < 50; count++) {
    const before = Date.now();
    const path = putFile(folder, `${count}.js`, '');
    expect(new Edits().among([path], before)).toEqual([path]);
    const [edit] = await edits.sinceLastAsked();
    expect(edit?.at).toBeGreaterThanOrEqual(before);
  }
});
