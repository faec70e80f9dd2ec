import type { JSX } from 'preact';
import { durationText, type FindingView, type StepView } from '../protocol/saved-work/report.js';
import { Comparison, Picture } from './comparison.js';
import { Mark } from './controls.js';

function Excerpt({ caption, text, tone }: { caption: string; text?: string; tone?: string }): JSX.Element | null {
  if (text === undefined) return null;
  return (
    <figure>
      <figcaption>{caption}</figcaption>
      <pre class={tone}>{text || '(empty)'}</pre>
    </figure>
  );
}

function Sides({ expected, actual }: Pick<FindingView, 'expected' | 'actual'>): JSX.Element {
  return (
    <div class="columns">
      <Excerpt caption="Expected" text={expected} tone="pass" />
      <Excerpt caption="Actual" text={actual} tone="fail" />
    </div>
  );
}

function Finding({ kind, details, ...sides }: FindingView): JSX.Element {
  return (
    <div>
      <p>
        <code>{kind}</code> {details}
      </p>
      <Sides {...sides} />
    </div>
  );
}

function Evidence({ step, pictures }: { step: StepView; pictures: string }): JSX.Element {
  return (
    <div class="evidence">
      {step.error && <pre class="problem">{step.error}</pre>}
      <Sides expected={step.expected} actual={step.actual} />
      {step.findings?.map((finding, index) => (
        <Finding key={index} {...finding} />
      ))}
      <div class="columns">
        <Excerpt caption="Console errors" text={step.consoleErrors?.join('\n') || undefined} />
        <Excerpt caption="Failed requests" text={step.failedRequests?.join('\n') || undefined} />
      </div>
      <Excerpt caption="Blocked requests" text={step.blockedRequests?.join('\n') || undefined} />
      <Excerpt caption="Requests since the last input" text={step.requests?.join('\n') || undefined} />
      {step.url && <p class="muted">On {step.url}</p>}
      {step.comparison && <Comparison {...step.comparison} />}
      {step.screenshot && <Picture caption={pictures} src={step.screenshot} />}
    </div>
  );
}

interface StepListProps {
  steps: StepView[];
  first?: number;
  /** False for steps that have neither passed nor failed. */
  judged?: boolean;
  /** The caption of a step's picture. */
  pictures?: string;
}

export function StepList({ steps, first = 1, judged = true, pictures = 'Screenshot' }: StepListProps): JSX.Element {
  return (
    <ol class="steps">
      {steps.map((step, index) => (
        <li key={index}>
          <div class="row">
            {judged && <Mark status={step.status} />}
            <span class="muted figure">{index + first}</span>
            <span class={step.status === 'skip' ? 'muted' : undefined}>{step.name}</span>
            <span class="grow">
              <code>{step.action}</code>
            </span>
            <span class="muted figure">
              {step.status === 'skip' ? 'skipped' : step.durationMs !== undefined && durationText(step.durationMs)}
            </span>
          </div>
          {step.input && <p class="step-input muted">{step.input}</p>}
          {step.notes?.map((note) => (
            <p key={note} class="step-input muted">
              {note}
            </p>
          ))}
          {(step.status === 'fail' || step.screenshot || step.findings?.[0]) && (
            <Evidence step={step} pictures={pictures} />
          )}
        </li>
      ))}
    </ol>
  );
}
