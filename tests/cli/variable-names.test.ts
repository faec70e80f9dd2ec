import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { unknownVariables } from '../../src/cli/variable-names.js';
import { BIN, serverEnv } from '../support/mcp.js';

test.each([
  ['TABWRIGHT_NATS_URI', 'TABWRIGHT_NATS_URL'],
  ['TABWRIGHT_APIKEY', 'TABWRIGHT_API_KEY'],
  ['TABWRIGHT_JWT_AUD', 'TABWRIGHT_JWT_AUDIENCE'],
  ['tabwright_port', 'TABWRIGHT_PORT'],
])('%s is named, with %s', (name, meant) => {
  expect(unknownVariables({ [name]: '1' })).toEqual([
    `${name} is not a setting, and is ignored. Did you mean ${meant}?`,
  ]);
});

test('a command names an unknown variable on stderr, without its value', () => {
  const env = serverEnv({ TABWRIGHT_ZZZ: 'hunter2', TABWRIGHT_PORT: '1' });
  const { stderr, status } = spawnSync(process.execPath, [BIN, '--version'], { env, encoding: 'utf8' });
  expect([stderr, status]).toEqual(['tabwright: TABWRIGHT_ZZZ is not a setting, and is ignored.\n', 0]);
});
