import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaNode } from 'execa';
import { expect, test } from 'vitest';
import { testFolder } from '../support/folders.js';
import { BIN } from '../support/mcp.js';

const skills = (cwd: string, ...args: string[]) => execaNode(BIN, ['skills', ...args], { cwd, reject: false });

async function installed(): Promise<{ cwd: string; path: string; text: string }> {
  const cwd = testFolder();
  await skills(cwd);
  const path = join(cwd, '.claude/agents/tabwright-tester.md');
  return { cwd, path, text: readFileSync(path, 'utf8') };
}

test('the agent and the skill are installed in the folder given', async () => {
  const cwd = testFolder();
  expect((await skills(cwd, '--dir', 'mine')).exitCode).toBe(0);
  expect(readFileSync(join(cwd, 'mine/agents/tabwright-tester.md'), 'utf8')).toContain('name: tabwright-tester\n');
  expect(readFileSync(join(cwd, 'mine/skills/tabwright-test/SKILL.md'), 'utf8')).toContain('name: tabwright-test\n');
  expect(readFileSync(join(cwd, 'mine/skills/tabwright/SKILL.md'), 'utf8')).toContain('name: tabwright\n');
});

test('a changed file is replaced only with --force', async () => {
  const { cwd, path, text } = await installed();
  writeFileSync(path, 'Mine');
  expect(await skills(cwd)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`Kept: ${path}`) });
  expect(readFileSync(path, 'utf8')).toBe('Mine');
  expect((await skills(cwd, '--force')).exitCode).toBe(0);
  expect(readFileSync(path, 'utf8')).toBe(text);
});

test('other line endings are not a change', async () => {
  const { cwd, path, text } = await installed();
  writeFileSync(path, `\ufeff${text.replaceAll('\n', '\r\n')}`);
  expect(await skills(cwd)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(`Up to date: ${path}`) });
});
