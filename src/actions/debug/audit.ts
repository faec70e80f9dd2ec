import * as z from 'zod';
import { auditPage } from '../../browser/debug/audit.js';
import { sourcesOf } from '../../browser/debug/sources.js';
import { AUDIT_CHECKS, type AuditCheck, type Finding, SEVERITIES } from '../../protocol/debug.js';
import { estimateTokens, VIEW_BUDGET } from '../../protocol/text.js';
import { defineAction, NOT_REPLAYED } from '../action.js';
import { placeText } from './places.js';

type Ranked = Omit<Finding, 'script'> & { check: AuditCheck; script: string | undefined };

export const audit = defineAction({
  name: 'browser_audit',
  description: "Rank the page's problems.",
  manual: {
    about: 'It runs axe-core, looks for faults of layout, and reads the Core Web Vitals so far.',
    checks: 'Only these; all by default',
  },
  input: z.strictObject({ checks: z.array(z.enum(AUDIT_CHECKS)).min(1).optional() }),
  effect: 'read',
  ...NOT_REPLAYED,
  async run(context, input) {
    const turn = await context.turn();
    const { session, tab } = turn;
    await turn.arrived(tab.frames.main);
    const checks = AUDIT_CHECKS.filter((check) => input.checks?.includes(check) ?? true);
    const findings: Ranked[] = [];
    const notes: string[] = [];
    // Performance goes first, before the other checks have kept the page busy.
    for (const check of checks.toReversed()) {
      const audited = await auditPage(turn, check);
      notes.push(...audited.notes);
      for (const { script, ...finding } of audited.findings) {
        const place = script && (await turn.guard(sourcesOf(session, tab).placeOfRun(script)));
        findings.push({ ...finding, check, script: place && placeText(place) });
      }
    }
    const frames = tab.frames.all().filter(({ parent, shown }) => parent && shown).length;
    if (frames) notes.push(`Frames were not audited (${frames}). Open one by its address to audit it.`);
    findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || b.count - a.count);
    return { checks, findings, notes };
  },
  render({ checks, findings, notes }) {
    const counts = checks.map((check) => `${check} ${findings.filter((each) => each.check === check).length}`);
    let spent = estimateTokens(notes.join('\n'));
    const fitting = findings.map(findingText).filter((text) => {
      spent += estimateTokens(text);
      return spent <= VIEW_BUDGET;
    });
    const left = findings.length - fitting.length;
    const more = left ? [`(${left} lesser problems left out; ask for one check at a time)`] : [];
    return [`Problems found: ${counts.join(', ')}`, ...fitting, ...more, ...notes].join('\n');
  },
});

function findingText({ severity, problem, script, elements, count }: Ranked): string {
  const more = count > elements.length ? [`(and ${count - elements.length} more)`] : [];
  return [`[${severity}] ${problem}${script ? ` in ${script}` : ''}`, ...elements, ...more].join('\n  ');
}
