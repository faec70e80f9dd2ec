/** Opens a static page by its path. */
import { existsSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { readableFile } from '../../files/roots.js';
import type { ActionContext } from '../action.js';
import { refuseInPersonsBrowser } from './own-browser.js';

const PAGE = /\.(x?html?|svg)$/i;
const RELATIVE = /^\.{1,2}[\\/]/;

/** How a stored step names a file: from the project's folder. */
export function isPagePath(address: string): boolean {
  return RELATIVE.test(address);
}

/** `example.com/a.html` is a URL, and `/login` a mistake, unless there is such a file. */
function fileIn(address: string, base: string): { path: string; rest: string } | undefined {
  const given = address.trim();
  if (/^[a-z][a-z\d+.-]+:/i.test(given)) return undefined;
  const cut = existsSync(resolve(base, given)) ? -1 : given.search(/[?#]/);
  const path = cut < 0 ? given : given.slice(0, cut);
  const rest = given.slice(path.length);
  const isPath = RELATIVE.test(path) || (isAbsolute(path) && !path.startsWith('//'));
  if ((isPath || path.endsWith('/')) && existsSync(resolve(base, path, 'index.html')))
    return { path: join(path, 'index.html'), rest };
  const isPage = PAGE.test(path) && (isPath || !/[\\/]/.test(path) || existsSync(resolve(base, path)));
  return isPage || RELATIVE.test(path) ? { path, rest } : undefined;
}

/** The address at which a path is served from now on. Anything else comes back as it is. */
export async function servedAddress(context: ActionContext, input: { url: string }): Promise<string> {
  const { session } = context;
  const { config, gate } = session;
  const named = fileIn(input.url, config.fileRoots.base);
  if (!named) return input.url;
  refuseInPersonsBrowser(session, 'serve files');
  const url = gate.files.serve(await readableFile(named.path, config), config) + named.rest;
  await gate.interceptAll();
  const { base } = config.fileRoots;
  const path = `./${relative(base, resolve(base, named.path)).replaceAll(sep, '/')}${named.rest}`;
  // A capsule holds the files under their addresses, and is replayed without the disk.
  context.journalAs({ ...input, url: session.clockDriver ? url : path });
  return url;
}
