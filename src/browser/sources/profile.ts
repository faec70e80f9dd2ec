/** The folder that a launched browser runs in: a throwaway one, our own lasting one, or a copy of somebody else's. */
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, readlink, rm, rmdir, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { messageOf, TabwrightError } from '../../errors.js';
import { writeAtomically } from '../../files.js';

export interface Profile {
  folder: string;
  flags: string[];
  /** For when the browser has exited. */
  release(): Promise<void>;
}

const PROFILE_PREFIX = 'tabwright-profile-';
const MARKER = 'Tabwright';
/** Chrome writes it when a person first starts it on a folder, and never under our flags. */
const FIRST_RUN = 'First Run';
/** Made by the component updater, which our flags turn off. */
const COMPONENTS = ['CertificateRevocation', 'FileTypePolicies', 'PKIMetadata'];
/** What holds sign-ins. Passwords, history and extensions are left behind. */
const SIGN_INS = ['Cookies', 'Cookies-journal', 'Network', 'Local Storage', 'IndexedDB', 'WebStorage'];
/** In the cookie database: a value encrypted by a Linux keyring, in blocks of 16 bytes, and then the cookie's path. */
const KEYRING_COOKIE = /v11(?:.{16}){1,260}?\//s;

/** The system's keychain may prompt, or be out of reach. A browser deletes the cookies that it cannot decrypt. */
const NO_KEYCHAIN = ['--password-store=basic', '--use-mock-keychain'];
/** Keeps session cookies. It would also reopen tabs, if their record were left. */
const KEEP_SESSION = '--restore-last-session';

/** Those for which there is no switch. */
const PREFERENCES = {
  // Otherwise an agent could click through the warning about a certificate.
  ssl: { error_override_allowed: false },
  // Without it, session cookies go when the last tab closes.
  session: { restore_on_startup: 1 },
  // The rest keep the browser from calling Google.
  alternate_error_pages: { enabled: false },
  browser: { enable_spellchecking: false },
  profile: { password_manager_leak_detection: false },
  safebrowsing: { enabled: false },
  search: { suggest_enabled: false },
  spellcheck: { dictionaries: [], dictionary: '' },
};

export async function openProfile(folder: string | undefined): Promise<Profile> {
  if (!folder) return throwawayProfile(NO_KEYCHAIN);
  if (existsSync(join(folder, 'Preferences')) && !existsSync(join(folder, 'Local State'))) {
    const reason = `${folder} is one profile inside a browser's data folder.`;
    throw new TabwrightError('BAD_CONFIG', reason, `Give --profile ${dirname(folder)}, or a new folder.`);
  }
  return (await isForeign(folder)) ? copiedProfile(folder) : ownProfile(folder);
}

/** A file that is missing or unreadable gives no sign. */
const textOf = (path: string): Promise<string> => readFile(path, 'latin1').catch(() => '');

/** Whether a browser that may use the system's keychain has run in the folder. */
async function isForeign(folder: string): Promise<boolean> {
  const has = (name: string): boolean => existsSync(join(folder, name));
  if (has(FIRST_RUN)) return true;
  if (has(MARKER)) return false;
  if (COMPONENTS.some(has) || (await textOf(join(folder, 'Local State'))).includes('"portal":')) return true;
  const databases = ['Cookies', 'Network/Cookies'].map((name) => textOf(join(folder, 'Default', name)));
  return (await Promise.all(databases)).some((bytes) => KEYRING_COOKIE.test(bytes));
}

async function ownProfile(folder: string): Promise<Profile> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // In a project, `git add` would otherwise take the cookies.
  if (!(await readdir(folder)).length) await writeFile(join(folder, '.gitignore'), '*\n');
  await writeFile(join(folder, MARKER), 'Tabwright runs its browser in this folder, without the system keychain.\n');
  for (const name of ['Sessions', 'Sessions_Encrypted']) {
    // On Windows this fails while another browser has the profile, which the launch then reports.
    await rm(join(folder, 'Default', name), { recursive: true, force: true }).catch(() => undefined);
  }
  await setPreferences(join(folder, 'Default'));
  return {
    folder,
    flags: [...NO_KEYCHAIN, KEEP_SESSION, `--user-data-dir=${folder}`],
    release: () => Promise.resolve(),
  };
}

function copiedProfile(folder: string): Promise<Profile> {
  console.error(
    `tabwright: ${folder} is another browser's profile, so a copy of its sign-ins is used and new ones are not kept. ` +
      'To keep them, give --profile a new folder.',
  );
  return throwawayProfile([KEEP_SESSION, '--profile-directory=Default'], async (copy) => {
    const lastUsed = (await readObject(join(folder, 'Local State'))).profile?.last_used;
    const source = join(folder, typeof lastUsed === 'string' ? lastUsed : 'Default');
    const pairs = [
      [join(folder, 'Local State'), join(copy, 'Local State')] as const,
      ...SIGN_INS.map((name) => [join(source, name), join(copy, 'Default', name)] as const),
    ];
    // A link that was copied as one would let the browser write to the original.
    for (const [from, to] of pairs) if (existsSync(from)) await cp(from, to, { recursive: true, dereference: true });
  });
}

async function throwawayProfile(flags: string[], fill?: (folder: string) => Promise<void>): Promise<Profile> {
  const folder = await mkdtemp(join(tmpdir(), `${PROFILE_PREFIX}${process.pid}-`));
  try {
    await fill?.(folder);
    await setPreferences(join(folder, 'Default'));
  } catch (error) {
    await removeProfile(folder);
    const hint = fill && 'Close the browser that uses it, or use --extension.';
    throw new TabwrightError('LAUNCH_FAILED', `The profile could not be prepared: ${messageOf(error)}.`, hint);
  }
  return { folder, flags: [...flags, `--user-data-dir=${folder}`], release: () => removeProfile(folder) };
}

async function readObject(path: string): Promise<Record<string, Record<string, unknown> | undefined>> {
  try {
    return { ...JSON.parse(await readFile(path, 'utf8')) };
  } catch {
    // Missing or damaged. The browser too would start afresh.
    return {};
  }
}

async function setPreferences(folder: string): Promise<void> {
  const path = join(folder, 'Preferences');
  const preferences = await readObject(path);
  for (const [group, values] of Object.entries(PREFERENCES)) preferences[group] = { ...preferences[group], ...values };
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeAtomically(path, JSON.stringify(preferences));
}

/** A helper process may still be writing to it, or it is another user's; a later launch sweeps up what stays. */
async function removeProfile(path: string): Promise<void> {
  await removeSingleton(path).catch(() => undefined);
  await rm(path, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
}

/** A browser that was killed leaves its socket in a temporary folder of its own. Rejects if there is none. */
async function removeSingleton(profile: string): Promise<void> {
  const folder = dirname(await readlink(join(profile, 'SingletonSocket')));
  for (const name of ['SingletonSocket', 'SingletonCookie']) await rm(join(folder, name), { force: true });
  await rmdir(folder);
}

/** A server that was killed outright could not remove its browser's profile. */
export async function removeOrphanedProfiles(): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    const pid = name.startsWith(PROFILE_PREFIX) && Number.parseInt(name.slice(PROFILE_PREFIX.length), 10);
    if (pid && !isRunning(pid)) await removeProfile(join(tmpdir(), name));
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
