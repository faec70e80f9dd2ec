import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { SavedDiff, Standing } from '../../protocol/saved-work/saved.js';
import { explain, send } from '../app/api.js';
import { Comparison } from '../comparison.js';
import { Mark, when } from '../controls.js';

const STANDINGS = { accepted: 'Accepted', outdated: 'Outdated' };

export function StandingBadge({ standing = 'open' }: { standing: Standing | undefined }): JSX.Element | null {
  return standing === 'open' ? null : <span class={`standing ${standing}`}>{STANDINGS[standing]}</span>;
}

export function Diff({ diff, path }: { diff: SavedDiff & { savedAt: string }; path: string }): JSX.Element {
  const { title, detail, status, savedAt, images, obstacle } = diff;
  const [isBaseline, setIsBaseline] = useState(diff.isBaseline);
  const [standing, setStanding] = useState(diff.standing);
  const [refusal, setRefusal] = useState(obstacle);
  // The button is not `disabled`, which would drop the keyboard's focus.
  const isSettled = isBaseline || obstacle !== undefined;
  const accept = async (): Promise<void> => {
    if (isSettled) return;
    try {
      await send('POST', `${path}/accept`);
      setIsBaseline(true);
      setStanding('accepted');
    } catch (error) {
      setRefusal(explain(error));
    }
  };
  return (
    <>
      <h1>
        {(status === 'pass' || status === 'fail') && <Mark status={status} />}
        {title}
        <StandingBadge standing={standing} />
      </h1>
      <p class="muted">
        {detail} · {when(savedAt)}
      </p>
      <div class="saved-actions">
        <button type="button" class="primary" aria-disabled={isSettled} onClick={accept}>
          Accept as the baseline
        </button>
        <span role="status" class={refusal && !isBaseline ? 'problem' : 'muted'}>
          {isBaseline
            ? 'The actual picture is the baseline now.'
            : (refusal ?? 'Later comparisons will expect the actual picture.')}
        </span>
      </div>
      <div class="card saved-pictures">
        <Comparison {...images} />
      </div>
    </>
  );
}
