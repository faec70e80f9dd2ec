/** A file that `show` was given and that no list holds: a picture, an HTML report, an export or a download. */
import { readFile, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { TabwrightError } from '../../errors.js';
import { REPORT_DATA_ID, type ReportData } from '../../protocol/saved-work/report.js';
import type { SavedContent } from '../../protocol/saved-work/saved.js';
import { shorten } from '../../protocol/text.js';
import { type FileScope, PICTURE_FILE } from './file-scope.js';
import { MAX_JSON_BYTES, type Reader } from './reader.js';
import { ReportView } from './shapes.js';
import { headOf, timeInName } from './times.js';

const SHOWN_BYTES = 500_000;
const DATA_START = `<script type="application/json" id="${REPORT_DATA_ID}">`;

export const isReportPage = async (path: string): Promise<boolean> =>
  /\.html?$/i.test(path) && (await headOf(path)).includes('<title>Tabwright report</title>');

/** Only the data is taken from the page. Its script never runs on the viewer's origin. */
async function reportIn(path: string): Promise<ReportData> {
  try {
    if ((await stat(path)).size > MAX_JSON_BYTES) throw new Error('too large');
    const [, rest = ''] = (await readFile(path, 'utf8')).split(DATA_START, 2);
    const data = JSON.parse(rest.slice(0, rest.indexOf('</script>')));
    ReportView.parse(data);
    return data;
  } catch {
    // Each cause has the same remedy, and the parser's message would quote the report.
    throw new TabwrightError('BAD_INPUT', `${path} is damaged, or too large to show here.`, 'Open it in a browser.');
  }
}

async function read(path: string, scope: FileScope): Promise<SavedContent> {
  if (await isReportPage(path)) {
    const report = await reportIn(path);
    return report.kind === 'suite' ? { kind: 'reports', report } : { kind: 'replays', report };
  }
  const file = { kind: 'files' as const, title: basename(path), path, bytes: (await stat(path)).size };
  if (PICTURE_FILE.test(path)) return { ...file, picture: await scope.inline(path) };
  const text = await headOf(path, SHOWN_BYTES);
  const isBinary = text.includes('\0') || text.startsWith('%PDF-');
  return isBinary ? file : { ...file, text, isCut: file.bytes > SHOWN_BYTES };
}

export const otherFiles: Pick<Reader, 'read' | 'timeOf'> = {
  read,
  timeOf: async (path) => ((await isReportPage(path)) ? pageTime(await reportIn(path)) : timeInName(basename(path))),
};

/** A shake keeps its findings only as its HTML report. */
export const shakes: Reader = {
  folder: 'reports',
  names: /^shake-/,
  inside: 'findings.html',
  read,
  timeOf: async (path) => timeInName(basename(dirname(path))),
  async summarize(path) {
    const report = await reportIn(path);
    const findings = report.kind === 'suite' ? report.scenarios.map(({ name }) => name) : [];
    return { title: report.title, status: 'fail', detail: shorten(findings.join(' · '), 200) };
  },
};

function pageTime(report: ReportData): Date | undefined {
  return report.kind === 'suite' ? new Date(report.startedAt) : undefined;
}
