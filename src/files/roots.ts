/** Which files of this machine a caller may name. A page can talk an agent into naming any. */
import { existsSync, realpathSync, statSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { homedir, tmpdir, userInfo } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { TabwrightError } from '../errors.js';
import { quote } from '../protocol/text.js';
import type { Folder } from './data-directory.js';

export interface FileRoots {
  /** Relative paths start here. */
  base: string;
  /** The MCP client's roots, or else the working directory. */
  project: string[];
  /** From `BROWSER_FILE_ROOTS`. */
  named: string[];
}

interface Places {
  fileRoots: FileRoots;
  dataDir: string;
}

/** What pages showed or sent. Recordings and capsules also hold what was typed, and cookies. */
const UPLOADABLE: Folder[] = ['downloads', 'screenshots', 'baselines', 'diffs', 'scenarios'];

/** Follows links as far as the path exists. */
function real(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    // It is missing or cannot be searched, which the caller finds when it opens the file.
    return dirname(path) === path ? path : join(real(dirname(path)), relative(dirname(path), path));
  }
}

/** The names that lead from a folder down to a path, or undefined if the path is outside it. */
function namesBelow(folder: string, path: string): string[] | undefined {
  const way = relative(folder, path);
  const names = way.split(sep);
  return names[0] === '..' || isAbsolute(way) ? undefined : names;
}

/** A sandbox or container may point `HOME` at its temporary folder, which does not make that a person's home. */
function homeFolder(): string {
  if (real(homedir()) !== real(tmpdir())) return homedir();
  try {
    return userInfo().homedir;
  } catch {
    // The user has no account, so nothing shows that their home is elsewhere.
    return homedir();
  }
}

/** Some clients start their servers in `/` or the home folder, which hold far more than a project. */
function isProject(folder: string): boolean {
  const path = real(folder);
  return existsSync(path) && dirname(path) !== path && !namesBelow(path, real(homeFolder()));
}

export function projectRoots(cwd: string, clientRoots: string[] = []): Pick<FileRoots, 'base' | 'project'> {
  const project = clientRoots.filter(isProject);
  if (!project.length) return { base: cwd, project: [cwd].filter(isProject) };
  if (project.some((root) => namesBelow(real(root), real(cwd)))) return { base: cwd, project };
  // A root may be a single file.
  return { base: project.find((root) => statSync(root).isDirectory()) ?? cwd, project };
}

/**
 * The real path of what a caller named, if the roots allow it. Links are followed first, so that one cannot lead out of
 * a root or to a dot file.
 *
 * @param ownFolders the folders of the data directory that count as roots
 */
function allowedPath(path: string, { fileRoots, dataDir }: Places, ownFolders = UPLOADABLE): string {
  const { base, project, named } = fileRoots;
  const file = real(resolve(base, path));
  const roots = [...[...project, ...named].map(real), ...ownFolders.map((folder) => join(real(dataDir), folder))];
  const ways = roots.map((root) => namesBelow(root, file)).filter((names) => names !== undefined);
  if (ways.some((names) => !names.some((name) => name.startsWith('.')))) return file;
  if (ways.length) {
    const reason = `${quote(path)} is a dot file, is in a dot folder or links to one, and those often hold keys.`;
    throw new TabwrightError('BLOCKED', reason, 'To allow it, name that file or folder in BROWSER_FILE_ROOTS.');
  }
  const reason = project.length
    ? `${quote(path)} is outside the working directory (${project.join(', ')}).`
    : `${quote(path)} is outside the file roots: Tabwright was started in ${base}, which is not a project's folder.`;
  throw new TabwrightError('BLOCKED', reason, 'Add its folder to BROWSER_FILE_ROOTS.');
}

/** The widest folder of the roots that holds a file, given by its real path. */
export function rootOf(file: string, { fileRoots }: Places): string | undefined {
  const roots = [...fileRoots.project, ...fileRoots.named].map(real).sort((a, b) => a.length - b.length);
  return roots.find((root) => root !== file && namesBelow(root, file));
}

/** Every action that reads a file by a caller's path gets it here. */
export async function readableFile(path: string, places: Places, ownFolders?: Folder[]): Promise<string> {
  const file = allowedPath(path, places, ownFolders);
  // A path that cannot be examined names no file that could be read.
  if ((await stat(file).catch(() => undefined))?.isFile()) return file;
  const hint = `Give an absolute path, or one from ${places.fileRoots.base}.`;
  throw new TabwrightError('NOT_FOUND', `There is no file ${quote(path)}.`, hint);
}

/** A file, or a folder with all the files below it, each of which the roots must allow. */
export async function readableFileOrFolder(named: string, places: Places): Promise<{ path: string; files: string[] }> {
  const path = allowedPath(named, places);
  // What is no folder, or cannot be listed, is left to be refused as a file.
  const entries = await readdir(path, { recursive: true, withFileTypes: true }).catch(() => undefined);
  if (!entries) return { path, files: [await readableFile(named, places)] };
  const files = entries.filter((entry) => !entry.isDirectory()).map(({ parentPath, name }) => join(parentPath, name));
  if (!files.length) throw new TabwrightError('NOT_FOUND', `The folder ${quote(named)} has no files.`);
  for (const file of files) await readableFile(file, places);
  return { path, files };
}
