import type { JSX } from 'preact';
import type { Verdict } from '../protocol/saved-work/report.js';

const MARKS: Record<Verdict | 'flaky', { label: string; path: string }> = {
  pass: { label: 'Passed', path: 'M6 10.5l3 3 5-6.5' },
  fail: { label: 'Failed', path: 'M7 7l6 6m0-6l-6 6' },
  flaky: { label: 'Flaky', path: 'M10 5.5v5.5m0 3v.5' },
  skip: { label: 'Skipped', path: 'M6.5 10h7' },
};

export function Mark({ status, label }: { status: Verdict | 'flaky'; label?: string | undefined }): JSX.Element {
  return (
    <svg class={`mark ${status}`} viewBox="0 0 20 20" role="img" aria-label={label ?? MARKS[status].label}>
      <circle cx="10" cy="10" r="10" />
      <path d={MARKS[status].path} />
    </svg>
  );
}

interface ChoiceProps<Option extends string> {
  label: string;
  options: readonly Option[];
  chosen: Option;
  onChoose(option: NoInfer<Option>): void;
}

export function Choice<Option extends string>({ label, options, chosen, onChoose }: ChoiceProps<Option>): JSX.Element {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === chosen} onClick={() => onChoose(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}

export function Totals({ totals }: { totals: Record<string, string | number> }): JSX.Element {
  return (
    <dl class="totals">
      {Object.entries(totals).map(([label, value]) => (
        <div key={label} class="card">
          <dt class="muted">{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export const when = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
