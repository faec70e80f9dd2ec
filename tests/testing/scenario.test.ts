import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createRuntime } from '../../src/runtime.js';
import { readScenarioFile, type Scenario } from '../../src/testing/scenario.js';
import { makeFolder, removeFolder } from '../support/folders.js';

function read(content: string | Buffer): Promise<Scenario> {
  const cwd = makeFolder();
  onTestFinished(() => removeFolder(cwd));
  const { runner } = createRuntime({ env: {}, cwd });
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
