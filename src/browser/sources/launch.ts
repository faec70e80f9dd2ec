import { spawn } from 'node:child_process';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { Config } from '../../config.js';
import { TabwrightError } from '../../errors.js';
import type { Policy } from '../../policy/policy.js';
import { ignoreGone } from '../cdp.js';
import { withoutAppPrompts } from '../prompts.js';
import type { Source } from '../source.js';
import { CertificateRules } from './certificates.js';
import { ChromiumSource, type Connected } from './chromium.js';
import { findBrowser } from './executable.js';
import { flagsFor } from './flags.js';
import { openProfile, removeOrphanedProfiles } from './profile.js';
import { launchRemedy } from './remedies.js';
import { pipeTransport } from './transports.js';

/** A server. `host` may hold `*`; without `port`, any will do. */
export interface Reachable {
  host: string;
  port?: number;
}

export interface LaunchOptions {
  headless: boolean;
  /** A folder in which the browser keeps its sign-ins. Without one, nothing outlives a session. */
  profileDir?: string | undefined;
  /** If given, the browser can connect to these and to nothing else. */
  reachable?: Reachable[] | undefined;
}

const START_MS = 60_000;
const EXIT_MS = 5000;

export function launchedSource(config: Config, policy: Policy, options: LaunchOptions): Source {
  const certificates = new CertificateRules(config);
  return new ChromiumSource({
    isolated: !options.profileDir,
    borrowed: false,
    get downloadDir() {
      return join(config.dataDir, 'downloads');
    },
    connect: async (onProgress) =>
      launch(
        (await findBrowser(config)) ?? (await (await import('./download.js')).downloadBrowser(onProgress)),
        config,
        policy,
        certificates,
        options,
      ),
  });
}

async function launch(
  executable: string,
  config: Config,
  policy: Policy,
  certificates: CertificateRules,
  options: LaunchOptions,
): Promise<Connected> {
  const { profileDir } = options;
  const profile = await openProfile(profileDir);
  const gate = policy.restrictsUrls ? await (await import('./socket-gate.js')).openSocketGate(policy) : undefined;
  const flags = [
    ...flagsFor(options),
    ...(config.sandbox ? [] : ['--no-sandbox']),
    ...certificates.flags,
    ...(gate?.flags ?? (options.reachable ? ['--no-proxy-server'] : [])),
    ...profile.flags,
  ];
  const env = options.headless ? await withoutAppPrompts(profile.folder) : process.env;
  const child = spawn(executable, flags, { env, stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] });
  let output = '';
  let remedy: string | undefined;
  const note = (text: unknown): void => {
    // Read as it comes, since a stack trace may push the cause out of what is kept.
    remedy ??= launchRemedy(`${output}${text}`);
    output = `${output}${text}`.slice(-1500);
  };
  child.stderr?.on('data', note);
  child.on('error', note);
  const exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
  const connection = certificates.connect(pipeTransport(child.stdio[3] as Writable, child.stdio[4] as Readable));

  let released: Promise<void> | undefined;
  const release = async (): Promise<void> => {
    const force = setTimeout(() => child.kill('SIGKILL'), EXIT_MS);
    connection.root.send('Browser.close').catch(ignoreGone);
    await exited;
    clearTimeout(force);
    gate?.close();
    await profile.release();
  };
  const connected = { connection, release: () => (released ??= release()) };

  const impatience = setTimeout(() => connection.close(), START_MS);
  const started = await connection.root.send('Browser.getVersion').catch(ignoreGone);
  clearTimeout(impatience);
  if (started) {
    void removeOrphanedProfiles();
    return connected;
  }
  await connected.release();
  const hint = profileDir
    ? `Close any other browser that uses the profile ${profileDir}, or run \`tabwright doctor\`.`
    : 'Check that this browser starts by itself, or choose another with BROWSER_EXECUTABLE.';
  throw new TabwrightError('LAUNCH_FAILED', `${executable} did not start:\n${output.trim()}`, remedy ?? hint);
}
