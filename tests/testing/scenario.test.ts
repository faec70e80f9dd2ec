import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Runtime } from '../../src/runtime.js';
import { readScenarioFile, type Scenario } from '../../src/testing/scenario.js';
import { makeFolder, removeFolder } from '../support/folders.js';

function read(content: string | Buffer): Promise<Scenario> {
  const cwd = makeFolder();
  onTestFinished(() => removeFolder(cwd));
  const { runner } = new Runtime({ env: {}, cwd });
  writeFileSync(join(cwd, 'a.json'), content);
  return readScenarioFile(join(cwd, 'a.json'), runner.actions);
}

test.each(['utf8', 'utf16le'] as const)('a %s file with a BOM, CRLF and quoted numbers reads clean', async (coding) => {
  const text = '\ufeff{"version":"1",\r\n"name":"é","steps":[{"action":"sleep","timeout":"5"}]}\r\n';
  expect(await read(Buffer.from(text, coding))).toEqual({
    version: 1,
    name: 'é',
    steps: [{ action: 'sleep', timeout: 5 }],
  });
});

test.each([
  ['{"name":"a","steps":[{"name":"Go","action":"navigate"}]}', 'a.json: step 1 ("Go"): url is required'],
  ['{"name":"a","steps":[{"action":"sleep","ms":"soon"}]}', 'a.json: step 1: ms'],
  ['{"name":"a","steps":[{"action":"clik"}]}', 'a.json: step 1: There is no action'],
  ['{"version":2}', 'a.json: version 2 is newer'],
  ['{"name":', 'a.json is not valid JSON'],
])('the mistake in %s is named', async (text, named) => {
  await expect(read(text)).rejects.toThrow(named);
});

test('comments, trailing commas and descriptive fields change nothing', async () => {
  const text = `// Checks the shop
  { "name": "a // b", "author": "QA", "_draft": true, /* steps */ "steps": [
    { "action": "sleep", "ms": 1, }, // a pause
  ], }`;
  expect(await read(text)).toEqual({ name: 'a // b', steps: [{ action: 'sleep', ms: 1 }] });
});

test.each([
  ['{\r\n  "name": "a"\r\n  "steps": []}', 'line 3, column 3: comma expected'],
  ["{\n  'name': 'hunter2'}", 'line 2, column 3: a word or sign that JSON does not have'],
  ['{"name": "C:\\users"}', 'line 1, column 10'],
  ['', 'line 1, column 1: value expected'],
  ['['.repeat(200_000), 'nested too deeply'],
  ['{"name":"a","stpes":[]}', 'stpes is not known'],
  ['{"name":"a","steps":[{"action":"click","selector":"a","selctor":"b"}]}', 'selctor is not known'],
  ['{"name":"a","steps":[{"action":"click","selector":"a","optional":true}]}', 'optional is not known'],
  ['{"name":"a","steps":[{"action":"check","selector":"a","value":"false"}]}', 'value is not known'],
  ['{"name":"a","steps":[{"action":"assert","type":"exists","selector":"a","attribute":"b"}]}', 'does not take it'],
])('mistake %# is named', async (text, named) => {
  const error = await read(text).catch((caught) => caught);
  expect(error.message).toContain(named);
  expect(error.message).not.toContain('hunter2');
});
