import type { Attempt, Outcome, SuiteResult } from './stored.js';
import { capsuleLines, failureLines, noteLines } from './wording.js';

/** XML 1.0 has no way to write most control characters, even as references. */
function xml(text: string): string {
  return text
    .replace(/(?![\t\n])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[<>&"]/g, (char) => `&#${char.charCodeAt(0)};`);
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

/** Attempts that were retried have the elements that Maven's Surefire gives them, which CI servers read. */
function failureOf(attempt: Pick<Attempt, 'error' | 'steps'>, tag: string, isRetried = false): string {
  const lines = failureLines(attempt).map(xml);
  const text = isRetried ? `<stackTrace>${lines.join('\n')}</stackTrace>` : lines.join('\n');
  return `<${tag} message="${lines[0] ?? ''}">${text}</${tag}>`;
}

function testCase(outcome: Outcome): string {
  const { name, file, duration, status, earlierAttempts = [] } = outcome;
  const open = `    <testcase name="${xml(name)}" classname="${xml(file)}" file="${xml(file)}" time="${seconds(duration)}"`;
  const retried = status === 'flaky' ? 'flaky' : 'rerun';
  const output = [...noteLines(outcome), ...capsuleLines(outcome.capsule)].map(xml).join('\n');
  const children = [
    status === 'fail' && failureOf(outcome, 'failure'),
    status === 'error' && failureOf(outcome, 'error'),
    ...earlierAttempts.map((each) =>
      failureOf(each, `${retried}${each.status === 'fail' ? 'Failure' : 'Error'}`, true),
    ),
    output && `<system-out>${output}</system-out>`,
  ].filter(Boolean);
  return children.length ? `${open}>\n      ${children.join('\n      ')}\n    </testcase>` : `${open}/>`;
}

export function junitReport({ scenarios, failed, errors, duration, startedAt }: SuiteResult): string {
  const totals = `name="tabwright" tests="${scenarios.length}" failures="${failed}" errors="${errors}" time="${seconds(duration)}"`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${totals}>
  <testsuite ${totals} skipped="0" timestamp="${startedAt.slice(0, 19)}">
${scenarios.map(testCase).join('\n')}
  </testsuite>
</testsuites>
`;
}
