import type { ComponentChildren, JSX } from 'preact';
import { type CapsuleReport, durationText } from '../protocol/saved-work/report.js';
import { Mark, Totals, when } from './controls.js';
import { StepList } from './steps.js';

export function Capsule({ report, children }: { report: CapsuleReport; children?: ComponentChildren }): JSX.Element {
  const { title, capturedAt, browserBuild, requests, replayMs, warnings, steps } = report;
  const count = (wanted: string): number => steps.filter(({ status }) => status === wanted).length;
  const isReplay = replayMs !== undefined;
  const totals: Record<string, string | number> = isReplay
    ? {
        Matched: count('pass'),
        Diverged: count('fail'),
        'Recorded requests': requests,
        Duration: durationText(replayMs),
      }
    : { Steps: steps.length, 'Recorded requests': requests };
  return (
    <>
      <h1>
        {isReplay && <Mark status={count('fail') ? 'fail' : 'pass'} />}
        {title}
      </h1>
      <p class="muted">
        Captured {when(capturedAt)} with {browserBuild}
      </p>
      <Totals totals={totals} />
      {children}
      {warnings.length > 0 && <pre class="warnings">{warnings.join('\n')}</pre>}
      <div class="card">
        <StepList steps={steps} first={0} judged={isReplay} pictures="As captured" />
      </div>
    </>
  );
}
