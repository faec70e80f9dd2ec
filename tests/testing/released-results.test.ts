import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FileScope } from '../../src/http/saved/file-scope.js';
import { reports, runs } from '../../src/http/saved/results.js';

const folder = join(import.meta.dirname, '../released/suite');
const steps = [
  { name: 'navigate', status: 'pass' },
  { name: 'assert', status: 'fail', expected: 'a match', actual: '0' },
  { name: 'click', status: 'fail', error: expect.stringContaining('Nothing matches "#none".') },
  { name: 'sleep', status: 'skip' },
];

test("version 0.1.0's report and result open whole", async () => {
  const scenario = { name: 'Old run', status: 'fail', steps };
  expect(await reports.read(join(folder, 'report.json'), new FileScope(folder))).toMatchObject({
    report: { title: '0 passed, 1 failed', scenarios: [scenario] },
  });
  expect(await runs.read(join(folder, 'result.json'), new FileScope(folder))).toMatchObject({ scenario });
});
