/** What an HTML report draws. The schemas are apart, so that the viewer's bundle does not hold them. */
import type * as z from 'zod';
import type { CapsuleView, Images, Scenario, Step, Suite } from './report-shapes.js';

export type ComparedImages = z.output<typeof Images>;
export type StepView = z.output<typeof Step>;
export type Verdict = StepView['status'];
export type FindingView = NonNullable<StepView['findings']>[number];
export type ScenarioView = z.output<typeof Scenario>;
export type SuiteReport = z.output<typeof Suite>;
export type CapsuleReport = z.output<typeof CapsuleView>;
export type ReportData = SuiteReport | CapsuleReport;

export const REPORT_DATA_ID = 'report-data';

export function durationText(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
