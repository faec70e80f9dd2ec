import { posix, win32 } from 'node:path';

interface Installation {
  /** Command names, or absolute paths. */
  linux: string[];
  /** The application's name. */
  mac: string;
  /** The folder under Program Files or the user's local application data. */
  windows: string;
  /** The folder of the person's profiles, under the configuration folder of Linux and of macOS. */
  data: [linux: string, mac: string];
}

/** Playwright's channel names, in the order they are tried when none is chosen. */
const INSTALLATIONS = {
  chrome: {
    linux: ['google-chrome-stable', 'google-chrome', '/opt/google/chrome/chrome'],
    mac: 'Google Chrome',
    windows: 'Google\\Chrome',
    data: ['google-chrome', 'Google/Chrome'],
  },
  chromium: {
    linux: ['chromium', 'chromium-browser'],
    mac: 'Chromium',
    windows: 'Chromium',
    data: ['chromium', 'Chromium'],
  },
  msedge: {
    linux: ['microsoft-edge-stable', 'microsoft-edge', '/opt/microsoft/msedge/msedge'],
    mac: 'Microsoft Edge',
    windows: 'Microsoft\\Edge',
    data: ['microsoft-edge', 'Microsoft Edge'],
  },
  'chrome-beta': {
    linux: ['google-chrome-beta'],
    mac: 'Google Chrome Beta',
    windows: 'Google\\Chrome Beta',
    data: ['google-chrome-beta', 'Google/Chrome Beta'],
  },
  'chrome-dev': {
    linux: ['google-chrome-unstable'],
    mac: 'Google Chrome Dev',
    windows: 'Google\\Chrome Dev',
    data: ['google-chrome-unstable', 'Google/Chrome Dev'],
  },
  'chrome-canary': {
    linux: ['google-chrome-canary'],
    mac: 'Google Chrome Canary',
    windows: 'Google\\Chrome SxS',
    data: ['google-chrome-canary', 'Google/Chrome Canary'],
  },
  'msedge-beta': {
    linux: ['microsoft-edge-beta'],
    mac: 'Microsoft Edge Beta',
    windows: 'Microsoft\\Edge Beta',
    data: ['microsoft-edge-beta', 'Microsoft Edge Beta'],
  },
  'msedge-dev': {
    linux: ['microsoft-edge-dev'],
    mac: 'Microsoft Edge Dev',
    windows: 'Microsoft\\Edge Dev',
    data: ['microsoft-edge-dev', 'Microsoft Edge Dev'],
  },
  'msedge-canary': {
    linux: ['microsoft-edge-canary'],
    mac: 'Microsoft Edge Canary',
    windows: 'Microsoft\\Edge SxS',
    data: ['microsoft-edge-canary', 'Microsoft Edge Canary'],
  },
} satisfies Record<string, Installation>;

type Channel = keyof typeof INSTALLATIONS;
type Host = Pick<NodeJS.Process, 'platform' | 'env'>;

export const CHANNELS = Object.keys(INSTALLATIONS) as Channel[];

export function isChannel(name: string): name is Channel {
  return Object.hasOwn(INSTALLATIONS, name);
}

/** Where a channel's executable may be on a host, most likely first. */
export function channelPaths(channel: Channel, host: Host): string[] {
  const { linux, mac, windows } = INSTALLATIONS[channel];
  const { env } = host;
  switch (host.platform) {
    case 'darwin':
      return ['/', env.HOME].flatMap((base) =>
        base ? posix.join(base, 'Applications', `${mac}.app`, 'Contents/MacOS', mac) : [],
      );
    case 'win32': {
      const file = channel.startsWith('msedge') ? 'msedge.exe' : 'chrome.exe';
      return [env.LOCALAPPDATA, env.PROGRAMFILES, env['PROGRAMFILES(X86)']].flatMap((base) =>
        base ? win32.join(base, windows, 'Application', file) : [],
      );
    }
    default:
      return linux.flatMap((name) => (posix.isAbsolute(name) ? name : commandPaths(name, host)));
  }
}

/** The folder in which a channel keeps the person's profiles. */
export function channelDataDir(channel: Channel, { platform, env }: Host): string | undefined {
  const { windows, data } = INSTALLATIONS[channel];
  const [linux, mac] = data;
  if (platform === 'win32') return env.LOCALAPPDATA && win32.join(env.LOCALAPPDATA, windows, 'User Data');
  if (platform === 'darwin') return env.HOME && posix.join(env.HOME, 'Library/Application Support', mac);
  const base = env.XDG_CONFIG_HOME || (env.HOME && posix.join(env.HOME, '.config'));
  return base && posix.join(base, linux);
}

/** Where a command may be on a host's PATH. Relative entries are skipped: a project must not supply the browser. */
export function commandPaths(command: string, { platform, env }: Host): string[] {
  const path = platform === 'win32' ? win32 : posix;
  const file = platform === 'win32' && !path.extname(command) ? `${command}.exe` : command;
  const directories = (env.PATH ?? '/usr/local/bin:/usr/bin').split(path.delimiter);
  return directories.filter((directory) => path.isAbsolute(directory)).map((directory) => path.join(directory, file));
}
