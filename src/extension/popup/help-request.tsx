import type { JSX } from 'preact';
import { HELP_WORDS } from '../../protocol/viewer.js';

/** Closing the window is what gives control back. */
export function HelpRequest({ message }: { message: string }): JSX.Element {
  return (
    <main>
      <h1>{HELP_WORDS.heading}</h1>
      <p>{message}</p>
      <p>{HELP_WORDS.advice}</p>
      <button type="button" onClick={() => close()}>
        {HELP_WORDS.button}
      </button>
    </main>
  );
}
