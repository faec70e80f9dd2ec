import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { packageFile } from '../package.js';
import { REPORT_DATA_ID, type ReportData } from '../protocol/saved-work/report.js';

const viewerFile = (name: string): Promise<string> => readFile(packageFile('dist', 'viewer', name), 'utf8');
const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** One HTML file that loads nothing and runs only the viewer. The data enters it only as JSON. */
export async function reportPage(data: ReportData): Promise<string> {
  const [script, style] = await Promise.all([viewerFile('report.js'), viewerFile('report.css')]);
  const policy = `default-src 'none'; img-src data:; script-src ${hashOf(script)}; style-src ${hashOf(style)}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tabwright report</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="${REPORT_DATA_ID}">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}
