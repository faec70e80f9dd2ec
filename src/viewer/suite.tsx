import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { durationText, type ScenarioView, type SuiteReport } from '../protocol/saved-work/report.js';
import { Choice, Mark, Totals, when } from './controls.js';
import { StepList } from './steps.js';

const FILTERS = ['All', 'Failed', 'Flaky', 'Passed'] as const;

function Scenario({ scenario }: { scenario: ScenarioView }): JSX.Element {
  const passed = scenario.steps.filter(({ status }) => status === 'pass').length;
  return (
    <details class="card" open={scenario.status !== 'pass'}>
      <summary class="row">
        <Mark status={scenario.status} />
        <strong>{scenario.name}</strong>
        <span class="muted grow">{scenario.file}</span>
        <span class="muted figure">
          {passed}/{scenario.steps.length} steps · {durationText(scenario.durationMs)}
        </span>
      </summary>
      {scenario.error && <pre class="problem">{scenario.error}</pre>}
      {scenario.notes?.map((note) => (
        <p key={note} class="step-input">
          {note}
        </p>
      ))}
      <StepList steps={scenario.steps} first={scenario.firstStep ?? 1} />
      {scenario.earlierAttempts?.map(({ error, steps }, index) => (
        <details key={index} open={scenario.status === 'flaky'}>
          <summary class="row">
            <Mark status="fail" />
            <strong>Attempt {index + 1}</strong>
          </summary>
          {error && <pre class="problem">{error}</pre>}
          <StepList steps={steps} />
        </details>
      ))}
    </details>
  );
}

export function Suite({ report }: { report: SuiteReport }): JSX.Element {
  const [filter, setFilter] = useState<(typeof FILTERS)[number]>('All');
  const [query, setQuery] = useState('');
  const Passed = report.scenarios.filter(({ status }) => status === 'pass');
  const Failed = report.scenarios.filter(({ status }) => status === 'fail');
  const Flaky = report.scenarios.filter(({ status }) => status === 'flaky');
  const filters = FILTERS.filter((each) => each !== 'Flaky' || Flaky.length > 0);
  const shown = { All: [...Failed, ...Flaky, ...Passed], Failed, Flaky, Passed }[filter].filter(({ name, file }) =>
    `${name} ${file}`.toLowerCase().includes(query.trim().toLowerCase()),
  );
  const totals = {
    Passed: Passed.length,
    Failed: Failed.length,
    ...(Flaky.length > 0 && { Flaky: Flaky.length }),
    Steps: report.scenarios.flatMap(({ steps }) => steps).length,
    Duration: durationText(report.durationMs),
  };
  return (
    <>
      <h1>
        <Mark status={Failed.length ? 'fail' : 'pass'} />
        {report.title}
      </h1>
      <p class="muted">{when(report.startedAt)}</p>
      <Totals totals={totals} />
      <div class="toolbar">
        <Choice label="Status" options={filters} chosen={filter} onChoose={setFilter} />
        <input
          type="search"
          aria-label="Filter scenarios"
          placeholder="Filter by name or file"
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      </div>
      {shown.map((scenario) => (
        <Scenario key={scenario.file} scenario={scenario} />
      ))}
      {shown.length === 0 && <p class="muted">No scenario matches.</p>}
    </>
  );
}
