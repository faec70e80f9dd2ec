import type { JSX } from 'preact';
import { durationText, type ScenarioView } from '../../protocol/saved-work/report.js';
import type { SavedItem } from '../../protocol/saved-work/saved.js';
import { useTitle } from '../app/title.js';
import { Capsule } from '../capsule.js';
import { Mark, Totals, when } from '../controls.js';
import { StepList } from '../steps.js';
import { Suite } from '../suite.js';
import { Diff } from './diff.js';
import { OtherFile } from './other-file.js';
import { Recording } from './recording.js';

interface ItemProps {
  item: SavedItem;
  /** Its route. */
  path: string;
}

function Run({ scenario, savedAt }: { scenario: ScenarioView; savedAt: string }): JSX.Element {
  const { name, status, steps, durationMs } = scenario;
  const count = (wanted: string): number => steps.filter((step) => step.status === wanted).length;
  const totals = { Passed: count('pass'), Failed: count('fail'), Skipped: count('skip') };
  return (
    <>
      <h1>
        <Mark status={status} />
        {name}
      </h1>
      <p class="muted">{when(savedAt)}</p>
      <Totals totals={{ ...totals, Duration: durationText(durationMs) }} />
      <div class="card">
        <StepList steps={steps} />
      </div>
    </>
  );
}

function Content({ item, path }: ItemProps): JSX.Element {
  switch (item.kind) {
    case 'reports':
      return <Suite report={item.report} />;
    case 'runs':
      return <Run scenario={item.scenario} savedAt={item.savedAt} />;
    case 'diffs':
      return <Diff diff={item} path={path} />;
    case 'files':
      return <OtherFile file={item} />;
    case 'recordings':
      return <Recording recording={item} path={path} />;
    case 'capsules':
    case 'replays':
      return (
        <Capsule report={item.report}>
          <p class="saved-command" hidden={!item.replayCommand}>
            {item.report.replayMs === undefined ? 'Not replayed yet. Run' : 'This is its last replay. For another, run'}{' '}
            <code>{item.replayCommand}</code>
          </p>
        </Capsule>
      );
  }
}

function titleOf(item: SavedItem): string {
  if ('report' in item) return item.report.title;
  return item.kind === 'runs' ? item.scenario.name : item.title;
}

export function Item({ item, path }: ItemProps): JSX.Element {
  useTitle(titleOf(item));
  return (
    <>
      {item.damagedFiles.map((file) => (
        <p key={file} class="notice" role="alert">
          This picture is cut short or corrupt, and is not shown: {file}
        </p>
      ))}
      <Content item={item} path={path} />
      {item.picturesLeftOut > 0 && (
        <p class="muted">Pictures that are missing, or did not fit on this page: {item.picturesLeftOut}.</p>
      )}
    </>
  );
}
