import { Fragment, type JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Dropdown } from '../../../protocol/viewer.js';
import type { PersonInput } from '../../../protocol/viewer-shapes.js';
import { getJson } from '../api.js';
import { useRepeat } from '../repeat.js';

const POLL_MS = 250;

/** The list of an open `<select>`, which the screencast does not picture. The keyboard stays with the real one. */
export function DropdownList({ id, send }: { id: string; send(input: PersonInput): void }): JSX.Element | null {
  const [{ options }, setDropdown] = useState<Dropdown>({ options: [] });
  const current = useRef<HTMLButtonElement>(null);
  const poll = async (signal: AbortSignal): Promise<void> =>
    setDropdown(await getJson<Dropdown>(`/v1/sessions/${id}/dropdown`, signal));
  useRepeat(poll, POLL_MS, [id]);
  const chosen = options.findIndex(({ selected }) => selected);
  useEffect(() => void current.current?.scrollIntoView({ block: 'nearest' }), [chosen]);
  if (options.length === 0) return null;
  const choose = (index: number): void => {
    send({ type: 'option', index });
    setDropdown({ options: [] });
  };
  return (
    <fieldset class="card dropdown" aria-label="Options" onMouseDown={(event) => event.preventDefault()}>
      {options.map(({ label, selected, group }, index) => (
        <Fragment key={index}>
          {group && group !== options[index - 1]?.group && <h2 class="clip">{group}</h2>}
          <button
            ref={selected ? current : null}
            type="button"
            class={group ? 'clip grouped' : 'clip'}
            aria-current={selected}
            onClick={() => choose(index)}
          >
            {label || '(blank)'}
          </button>
        </Fragment>
      ))}
    </fieldset>
  );
}
