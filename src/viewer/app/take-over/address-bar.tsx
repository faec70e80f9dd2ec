import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { HistoryMove, PersonInput, TabSummary } from '../../../protocol/viewer-shapes.js';

interface AddressProps {
  tab: TabSummary | undefined;
  /** Absent unless this viewer has control. */
  send: ((input: PersonInput) => void) | undefined;
  /** The keyboard should go back to the page. */
  onDone(): void;
}

export function AddressBar({ tab, send, onDone }: AddressProps): JSX.Element {
  const [typed, setTyped] = useState<string | undefined>(undefined);
  if (!send) {
    return (
      <span class="clip grow" title={tab?.url}>
        {tab?.url ?? 'No page open'}
      </span>
    );
  }
  const button = (move: HistoryMove, label: string, sign: string, isPossible: boolean | undefined): JSX.Element => (
    <button
      type="button"
      aria-label={label}
      title={label}
      disabled={!isPossible}
      onClick={() => send({ type: 'history', move })}
    >
      {sign}
    </button>
  );
  const go = (event: Event): void => {
    event.preventDefault();
    if (typed === undefined) send({ type: 'history', move: 'reload' });
    else if (typed.trim()) send({ type: 'navigate', url: typed });
    onDone();
  };
  return (
    <form class="address-form grow" onSubmit={go}>
      {button('back', 'Back', '←', tab?.canGoBack)}
      {button('forward', 'Forward', '→', tab?.canGoForward)}
      {button('reload', 'Reload', '↻', Boolean(tab))}
      <input
        class="grow"
        aria-label="Address"
        autocomplete="off"
        spellcheck={false}
        value={typed ?? tab?.url ?? ''}
        onFocus={({ currentTarget }) => currentTarget.select()}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onBlur={() => setTyped(undefined)}
        onKeyDown={({ key }) => key === 'Escape' && onDone()}
      />
    </form>
  );
}
