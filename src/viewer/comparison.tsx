import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ComparedImages } from '../protocol/saved-work/report.js';
import { Choice } from './controls.js';

const MODES = ['Side by side', 'Slider', 'Diff'] as const;

export function Picture({ caption, src }: { caption: string; src: string }): JSX.Element {
  return (
    <figure>
      <figcaption>{caption}</figcaption>
      <img src={src} alt={caption} loading="lazy" />
    </figure>
  );
}

function Slider({ expected, actual }: { expected: string; actual: string }): JSX.Element {
  const [split, setSplit] = useState(50);
  return (
    <figure>
      <figcaption>Expected on the left, actual on the right</figcaption>
      <div class="slider" style={{ '--split': `${split}%` }}>
        <div>
          <img src={expected} alt="Expected" />
        </div>
        <div>
          <img src={actual} alt="Actual" />
        </div>
        <input
          type="range"
          aria-label="Split between expected and actual"
          value={split}
          onInput={(event) => setSplit(event.currentTarget.valueAsNumber)}
        />
      </div>
    </figure>
  );
}

export function Comparison({ expected, actual, diff }: ComparedImages): JSX.Element {
  const [mode, setMode] = useState<(typeof MODES)[number]>('Side by side');
  const difference = diff ? (
    <Picture caption="Difference" src={diff} />
  ) : (
    <p class="muted">The difference cannot be shown.</p>
  );
  const sideBySide = (
    <div class="columns">
      {expected && <Picture caption="Expected" src={expected} />}
      {actual && <Picture caption="Actual" src={actual} />}
      {difference}
    </div>
  );
  if (!expected || !actual) return sideBySide;
  return (
    <div class="comparison">
      <Choice label="Comparison" options={MODES} chosen={mode} onChoose={setMode} />
      {mode === 'Side by side' && sideBySide}
      {mode === 'Slider' && <Slider expected={expected} actual={actual} />}
      {mode === 'Diff' && difference}
    </div>
  );
}
