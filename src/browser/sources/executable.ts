import { access, constants, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { TabwrightError } from '../../errors.js';
import { CHANNELS, channelPaths, commandPaths, isChannel } from './channels.js';
import { downloadPlace } from './download-place.js';

/**
 * The browser to launch: the named executable, the named channel, one on the system, or Playwright's download.
 * A browser that was named and is missing is an error, never a reason to use another.
 */
export async function findBrowser(choice: {
  executable?: string | undefined;
  channel?: string | undefined;
}): Promise<string | undefined> {
  if (choice.executable) return namedExecutable(choice.executable);
  if (choice.channel) return namedChannel(choice.channel);
  return (await firstExecutable(CHANNELS.flatMap((channel) => channelPaths(channel, process)))) ?? findDownload();
}

async function namedExecutable(name: string): Promise<string> {
  const onPath = basename(name) === name ? commandPaths(name, process) : [];
  const found = await firstExecutable([...onPath, resolve(name)]);
  if (found) return found;
  throw new TabwrightError(
    'BAD_CONFIG',
    `BROWSER_EXECUTABLE is "${name}", which is not an executable file.`,
    'Set it to the program file of Chrome, Chromium or Edge, or unset it.',
  );
}

async function namedChannel(name: string): Promise<string> {
  if (!isChannel(name)) {
    throw new TabwrightError('BAD_CONFIG', `BROWSER_CHANNEL is "${name}".`, `Use one of: ${CHANNELS.join(', ')}.`);
  }
  const found =
    (await firstExecutable(channelPaths(name, process))) ?? (name === 'chromium' ? await findDownload() : undefined);
  if (found) return found;
  throw new TabwrightError(
    'NO_BROWSER',
    `BROWSER_CHANNEL is "${name}", which is not installed.`,
    'Install it, give its path in BROWSER_EXECUTABLE, or unset BROWSER_CHANNEL.',
  );
}

async function findDownload(): Promise<string | undefined> {
  const place = downloadPlace();
  return place && firstExecutable([place.executable]);
}

async function firstExecutable(paths: string[]): Promise<string | undefined> {
  const usable = await Promise.all(paths.map(isExecutable));
  return paths.find((_, index) => usable[index]);
}

async function isExecutable(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    // Missing or not ours to run: either way, not a candidate.
    return false;
  }
}
