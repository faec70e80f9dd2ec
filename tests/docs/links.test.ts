import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/package.js';
import { PAGES, proseOf } from './manual.js';

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, title = '']) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function isBroken(page: string, link: string): boolean {
  const [path, anchor] = link.split('#');
  const target = path ? posix.join(posix.dirname(page), path) : page;
  return !existsSync(packageFile(target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
}

test('every relative link and anchor in the manual resolves', () => {
  const links = PAGES.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, link = '']) => ({ page, link })),
  );
  expect(links).not.toEqual([]);
  expect(links.filter(({ page, link }) => isBroken(page, link))).toEqual([]);
});

test("the README's table lists each page once", () => {
  const table = proseOf('README.md').match(/^\|.*/gm)?.join('\n') ?? '';
  const listed = [...table.matchAll(/\]\((docs\/.*?)\)/g)].map(([, page]) => page);
  expect(listed.sort()).toEqual(PAGES.filter((page) => page !== 'README.md').sort());
});
