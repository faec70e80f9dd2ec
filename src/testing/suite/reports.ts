/** The folder that a suite's reports go to. */
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, TabwrightError } from '../../errors.js';
import { writeAtomically } from '../../files.js';
import { htmlReport } from './html.js';
import { junitReport } from './junit.js';
import type { SuiteResult } from './stored.js';

const REPORTS: Record<string, (result: SuiteResult) => string | Promise<string>> = {
  'report.html': htmlReport,
  'report.json': (result) => `${JSON.stringify(result, null, 2)}\n`,
  'junit.xml': junitReport,
};

/** Holds the capsules of failures, and a merged report's pictures. */
const ATTACHMENTS = 'report-files';

export const attachmentsIn = (folder: string): string => join(folder, ATTACHMENTS);

/** The HTML report comes first. */
export const reportFilesIn = (folder: string): string[] => Object.keys(REPORTS).map((name) => join(folder, name));

/**
 * A run that never ends must not leave an earlier run's verdict to be read as its own.
 * @param isOutdated picks other files of the folder to remove, by name
 */
export async function clearReports(folder: string, isOutdated = (_name: string): boolean => false): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    const outdated = (await readdir(folder)).filter(isOutdated).map((name) => join(folder, name));
    await Promise.all([...reportFilesIn(folder), ...outdated].map((file) => rm(file, { force: true })));
    // ENOENT: no earlier run had any.
    const attached = await readdir(attachmentsIn(folder)).catch(() => []);
    for (const name of attached.filter((each) => /^\d+-.*\.(capsule|png|jpe?g)$/.test(each)))
      await rm(join(attachmentsIn(folder), name), { force: true });
  } catch (error) {
    throw new TabwrightError('BAD_CONFIG', `Reports cannot be written to ${folder}: ${messageOf(error)}.`);
  }
}

export async function writeReports(folder: string, result: SuiteResult): Promise<void> {
  for (const [name, render] of Object.entries(REPORTS)) await writeAtomically(join(folder, name), await render(result));
}
