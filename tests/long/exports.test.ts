import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { FORMATS, runExported } from '../support/exports.js';
import { putFile } from '../support/folders.js';
import { captured, useAgent } from '../support/mcp.js';
import { useSite } from '../support/site.js';
import { EXPORT_CASES } from '../testing/export-cases.js';

const env = { BROWSER_SECRET_PASS: 'tide-table-77' };
const getAgent = useAgent(() => ({ env }));
const site = useSite();
const shown = new Map<string, string>();
const verdicts = new Map<string, boolean>();
const exported = new Map<string, string>();
const EXTENSIONS = { scenario: 'scenario.json', playwright: 'spec.js' };

/** Each version of a case's page has a path of its own, so that one run of each runner judges them all. */
beforeAll(async () => {
  const agent = getAgent();
  const files = { scenario: [] as string[], playwright: [] as string[] };
  for (const [index, { name, recordedOn, record, passesOn, failsOn }] of EXPORT_CASES.entries()) {
    const path = `/case${index}`;
    await agent.call('session_start', { name: 'NAME' });
    const view = await agent.call('browser_navigate', { url: site.page(recordedOn, path) });
    await record(agent, view);
    const ended = await agent.call('session_end', { export: 'both' });
    for (const format of FORMATS) {
      const text = readFileSync(captured(ended, new RegExp(`Exported: (.+${EXTENSIONS[format]})`)), 'utf8');
      exported.set(`${format} ${name}`, text);
      for (const [version, html] of [...passesOn, ...failsOn].entries()) {
        const id = `case${index}v${version}`;
        site.page(html, `/${id}`);
        files[format].push(`${format}/${id}.${EXTENSIONS[format]}`);
        putFile(agent.cwd, files[format].at(-1), text.replace('NAME', id).replaceAll(`"${path}"`, `"/${id}"`));
      }
    }
  }
  for (const format of FORMATS) {
    const { output } = await runExported(agent.cwd, format, [format], { env });
    shown.set(format, output);
    for (const [, mark, id] of output.matchAll(/^\s*(PASS|FAIL|✓|✘).*?(case\d+v\d+)/gm))
      verdicts.set(`${format} ${id}`, mark === 'PASS' || mark === '✓');
  }
}, 400_000);

describe.each(FORMATS)('exported in the %s format', (format) => {
  test.each(EXPORT_CASES.map((each, index) => ({ ...each, index })))('$name', ({ name, index, passesOn, failsOn }) => {
    const got = [...passesOn, ...failsOn].map((_, version) => verdicts.get(`${format} case${index}v${version}`));
    const lines = String(shown.get(format)).split(/\n(?=\s*\d+\) |FAIL|PASS)/);
    const about = `${exported.get(`${format} ${name}`)?.split('\n});')[0]}\n${lines
      .filter((line) => line.includes(`case${index}v`))
      .join('\n')
      .slice(0, 2500)}`;
    expect(got, about).toEqual([...passesOn.map(() => true), ...failsOn.map(() => false)]);
  });
});
