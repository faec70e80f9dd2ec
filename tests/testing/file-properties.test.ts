import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Runtime } from '../../src/runtime.js';
import { exportRecording } from '../../src/testing/recording/export.js';
import { readRecording } from '../../src/testing/recording/recording.js';
import { readScenarioFile } from '../../src/testing/scenario.js';
import { testFolder } from '../support/folders.js';
import { anyValue, replaceAt, seeded } from '../support/properties.js';

/** What JavaScript says of a value that the code did not expect. */
const SLIP = /Cannot (read|convert)|is not (a function|iterable)|call stack/;

const text = fc.string({ unit: 'binary', minLength: 1 });
const steps = (words = 'Ada') => [
  { action: 'browser_navigate', url: 'http://localhost:3000/' },
  { action: 'browser_type', selector: '#name', value: words, submit: true },
  { action: 'browser_click', selector: '#save', modifiers: ['Shift'], count: 2 },
  { action: 'browser_press_key', key: 'Control+a' },
  { action: 'browser_scroll', direction: 'down', pixels: 50 },
  { action: 'browser_wait', url: '*/done' },
  { action: 'browser_emulate', width: 400, device: 'Pixel 7' },
  { action: 'test_assert', type: 'textEquals', selector: 'h1', expected: words, timeout: 5 },
  { action: 'test_assert', type: 'countEquals', selector: 'li', expected: '2' },
];
const recording = (words = 'Ada') => ({
  id: 'a1',
  name: words,
  startedAt: '2025-01-01T00:00:00.000Z',
  actions: steps(words).map(({ action: tool, ...args }, index) => ({
    ...{ index, tool, args, timestamp: '', duration: 1, result: 'success', summary: words },
    ...(args.selector === '#save' && {
      locators: { '#save': { steps: [{ by: 'role', role: 'button', name: words }], frames: [] } },
    }),
  })),
});

function useFile() {
  const cwd = testFolder();
  const { runner } = new Runtime({ env: {}, cwd });
  const path = join(cwd, 'a.json');
  const saved = (content: unknown): string => {
    writeFileSync(path, Buffer.isBuffer(content) ? content : JSON.stringify(content));
    return path;
  };
  return {
    scenario: (content) => readScenarioFile(saved(content), runner.actions),
    actions: runner.actions,
    recording: (content) => readRecording(saved(content)),
    expectRefusal(error, place = path): undefined {
      expect(error).toMatchObject({ code: 'BAD_INPUT', message: expect.stringContaining(place) });
      expect(error.message).not.toMatch(SLIP);
    },
  };
}

function expectToCompile(test: string): void {
  expect(() => new Script(test.replace(/^import .*/gm, ''))).not.toThrow();
}

test('a scenario reads back as it was written, in any encoding and layout', async () => {
  const file = useFile();
  const habits = [fc.constantFrom('utf8', 'utf16le'), fc.constantFrom('\n', '\r\n'), fc.nat(4)] as const;
  const property = fc.asyncProperty(text, ...habits, async (words, coding, newline, indent) => {
    const scenario = { name: words, steps: steps(words) };
    const written = `\ufeff${JSON.stringify(scenario, null, indent).replaceAll('\n', newline)}`;
    expect(await file.scenario(Buffer.from(written, coding))).toEqual(scenario);
  });
  await fc.assert(property, seeded(20));
});

test('a scenario with any value in any place is refused by name, or reads as one that needs no mending', async () => {
  const file = useFile();
  const property = fc.asyncProperty(fc.nat(), anyValue, async (place, value) => {
    const given = replaceAt({ version: 1, name: 'a', baseUrl: 'http://localhost', steps: steps() }, place, value);
    const scenario = await file.scenario(given).catch(file.expectRefusal);
    if (scenario) expect(JSON.stringify(await file.scenario(scenario))).toBe(JSON.stringify(scenario));
  });
  await fc.assert(property, { ...seeded(150), unbiased: true });
});

test('any text in a recording stays text in both exports', async () => {
  const file = useFile();
  const hostile = fc.string({ unit: fc.constantFrom(...'\'"`\\\n\r\u2028{$}*/a'), minLength: 1 });
  const property = fc.asyncProperty(fc.oneof(text, hostile), async (words) => {
    const read = await file.recording(recording(words));
    const scenario = await file.scenario(Buffer.from(exportRecording(read, 'scenario', file.actions).text));
    expect(scenario.steps[1].value).toBe(words);
    expectToCompile(exportRecording(read, 'playwright', file.actions).text);
  });
  await fc.assert(property, seeded(30));
});

test('a recording with an empty name exports a scenario that can be read', async () => {
  const file = useFile();
  const { text } = exportRecording(await file.recording({ ...recording(), name: '' }), 'scenario', file.actions);
  expect((await file.scenario(Buffer.from(text))).name).toBe('Recording a1');
});

test('a recording with any value in any place is refused by name, or exports a test that compiles', async () => {
  const file = useFile();
  const property = fc.asyncProperty(fc.nat(), anyValue, async (place, value) => {
    const read = await file.recording(replaceAt(recording(), place, value)).catch(file.expectRefusal);
    const exported = await Promise.resolve(read)
      .then((each) => each && exportRecording(each, 'playwright', file.actions))
      .catch((error) => file.expectRefusal(error, 'Action '));
    if (exported) expectToCompile(exported.text);
  });
  await fc.assert(property, { ...seeded(150), unbiased: true });
});
