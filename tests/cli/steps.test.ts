import { expect, test } from 'vitest';
import { readArguments } from '../../src/cli/shell/arguments.js';
import { shellCommands } from '../../src/cli/shell/derive.js';
import { commandFor } from '../../src/cli/shell/manifest.js';

const manifest = { build: '', commands: shellCommands() };
const batch = (...args: string[]) => readArguments(manifest, commandFor(manifest, 'batch'), args).input;

test.each([
  ['click "Sign in"', { action: 'browser_click', selector: 'Sign in' }],
  ['tabwright click #a>b --count 2', { action: 'browser_click', selector: '#a>b', count: 2 }],
  ['click role=button[name="Sign in"]', { action: 'browser_click', selector: 'role=button[name="Sign in"]' }],
  ["type Note don't --submit", { action: 'browser_type', selector: 'Note', value: "don't", submit: true }],
  ['type e1 --value="-a \\"$b\\"\\nc"', { action: 'browser_type', selector: 'e1', value: '-a "$b"\nc' }],
  ["type e1 ''", { action: 'browser_type', selector: 'e1', value: '' }],
  ['dialog accept --text dismiss', { action: 'browser_dialog', accept: true, text: 'dismiss' }],
  ['dialog dismiss', { action: 'browser_dialog', accept: false }],
])('the step %s', (line, step) => {
  expect(batch(line, 'back', '--while', 'Next')).toEqual({
    actions: [step, { action: 'browser_go_back' }],
    while: 'Next',
  });
});

test('JSON is still a batch', () => {
  const actions = [{ action: 'reload' }];
  expect(batch(JSON.stringify(actions))).toEqual({ actions });
  expect(batch('--actions', JSON.stringify(actions))).toEqual({ actions });
});

test.each([
  ['click "Sign in', 'quotes'],
  ['click Sign in', 'one argument too many'],
  ['stop', 'no step "stop"'],
  ['click a --session b', 'whole batch'],
])('the step %s is refused', (line, cause) => {
  expect(() => batch('back', line)).toThrow(new RegExp(`Nothing was run. Action 2: .*${cause}`));
});
