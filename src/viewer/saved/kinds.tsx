import type { JSX } from 'preact';
import type { SavedKind } from '../../protocol/saved-work/saved.js';

/** Each kind's name, and how to make the first of it. */
export const KINDS: Record<SavedKind, { name: string; how: JSX.Element }> = {
  reports: {
    name: 'Test reports',
    how: (
      <>
        Run <code>tabwright test</code> to get one.
      </>
    ),
  },
  runs: {
    name: 'Scenario runs',
    how: (
      <>
        Run <code>tabwright test</code>, or have an agent call <code>test_scenario_run</code>.
      </>
    ),
  },
  diffs: {
    name: 'Visual diffs',
    how: (
      <>
        Have an agent or a scenario call <code>visual_baseline</code>, and later <code>visual_compare</code>.
      </>
    ),
  },
  recordings: {
    name: 'Recordings',
    how: (
      <>
        Have an agent call <code>session_start</code>, do its work, and call <code>session_end</code>.
      </>
    ),
  },
  capsules: {
    name: 'Capsules',
    how: (
      <>
        Have an agent call <code>capsule_start</code>. Open a file from <code>tabwright capture</code> with{' '}
        <code>tabwright show FILE</code>.
      </>
    ),
  },
  replays: {
    name: 'Capsule replays',
    how: (
      <>
        Run <code>tabwright capture --url URL</code>, then <code>tabwright replay FILE</code>.
      </>
    ),
  },
  shakes: {
    name: 'Shake findings',
    how: (
      <>
        Run <code>tabwright shake FILE</code> on a capsule.
      </>
    ),
  },
};
