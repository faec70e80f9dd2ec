import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { Runtime } from '../../src/runtime.js';
import { exportRecording } from '../../src/testing/recording/export.js';
import { readRecording } from '../../src/testing/recording/recording.js';

test('a recording made by 0.1.0 opens with its verdicts, and exports what it checked', async () => {
  const recording = await readRecording(fileURLToPath(new URL('../released/recording/session.json', import.meta.url)));
  expect(recording.actions).toHaveLength(9);
  expect(recording.actions.filter(({ passed }) => passed === false).map(({ index }) => index)).toEqual([7]);
  const { text, warnings } = exportRecording(recording, 'scenario', new Runtime({ env: {} }).runner.actions);
  expect(JSON.parse(text).steps).toMatchObject([
    { action: 'browser_navigate', url: '/orders' },
    { action: 'visual_compare', name: 'orders', fullPage: true, masks: ['#out'] },
    { action: 'browser_type', selector: 'role=textbox[name="Note"]', value: 'Ring twice' },
    { action: 'browser_click', selector: 'role=button[name="Send"]' },
    { action: 'test_assert', selector: '#status', expected: 'Paid' },
    { action: 'test_assert', selector: '#out', expected: 'Delivered' },
    { action: 'browser_wait', text: 'Confirmed' },
  ]);
  expect(warnings).toEqual([
    expect.stringMatching(/^Action 8 .* failed/),
    expect.stringMatching(/^Action 9 .* failed/),
  ]);
});
