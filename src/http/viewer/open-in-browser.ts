import { spawn } from 'node:child_process';

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer.exe' };
/** An opener that starts the browser itself runs for as long as that does. */
const FAILS_WITHIN_MS = 3000;

/** Opens an address in the person's own browser. Resolves to false if that is known to have failed. */
export function openInBrowser(url: string): Promise<boolean> {
  return new Promise((resolve) => {
    setTimeout(resolve, FAILS_WITHIN_MS, true).unref();
    // Detached, so that Ctrl+C does not end a browser that this starts.
    spawn(OPENERS[process.platform] ?? 'xdg-open', [url], { stdio: 'ignore', detached: true })
      .on('error', () => resolve(false))
      // Explorer exits with 1 whatever happened.
      .on('exit', (code) => resolve(code === 0 || process.platform === 'win32'))
      .unref();
  });
}
