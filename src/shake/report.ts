/** What the HTML report draws of a finding. */
import { storedStep } from '../capsule/compare/compare-step.js';
import { pictureDifference } from '../capsule/compare/picture-difference.js';
import type { ScenarioView } from '../protocol/saved-work/report.js';
import type { ShakeFinding } from './result.js';
import { pageAt } from './run-variant.js';
import type { Confirmed } from './shaker.js';

const inlined = (png: Buffer | undefined): string | undefined =>
  png?.length ? `data:image/png;base64,${png.toString('base64')}` : undefined;

export function findingView(
  { kind, step, request, summary, source, capsule }: ShakeFinding,
  { run, good, look, trial }: Confirmed,
): ScenarioView {
  const expected = pageAt(good, look).screenshot;
  const actual = pageAt(run, look).screenshot;
  // A picture that the capture left out showed a secret.
  const hasPictures = storedStep(run.variant, 0).screenshot.length > 0 && expected.length > 0 && actual.length > 0;
  const comparison = hasPictures
    ? {
        expected: inlined(expected),
        actual: inlined(actual),
        diff: inlined(pictureDifference(expected, actual)?.image),
      }
    : undefined;
  return {
    name: `${kind}: ${request}`,
    file: capsule,
    status: 'fail',
    durationMs: 0,
    notes: source ? [`Sent from ${source}`] : [],
    firstStep: step,
    steps: [{ name: trial.change, action: kind, status: 'fail', error: summary, comparison }],
  };
}
