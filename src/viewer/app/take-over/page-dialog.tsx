import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { ScreenDialog } from '../../../protocol/viewer.js';
import type { PersonInput } from '../../../protocol/viewer-shapes.js';

interface DialogProps {
  dialog: ScreenDialog;
  /** Absent unless this viewer has control. */
  send: ((input: PersonInput) => void) | undefined;
}

/** A page's native dialog, which the screencast does not picture. */
export function PageDialog({ dialog: { type, message, defaultPrompt }, send }: DialogProps): JSX.Element {
  const form = useRef<HTMLFormElement>(null);
  const answer = useRef<HTMLInputElement>(null);
  useEffect(() => {
    form.current?.querySelector<HTMLElement>('input, .primary')?.focus();
    answer.current?.select();
  }, [Boolean(send)]);
  const accept = (event: Event): void => {
    event.preventDefault();
    send?.({ type: 'dialog', accept: true, text: answer.current?.value });
  };
  const dismiss = (): void => send?.({ type: 'dialog', accept: false });
  return (
    <div class="veil" role="alertdialog" aria-labelledby="dialog-title" aria-describedby="dialog-message">
      <form
        ref={form}
        class="card page-dialog"
        onSubmit={accept}
        onKeyDown={({ key }) => key === 'Escape' && dismiss()}
      >
        <h2 id="dialog-title">{type === 'beforeunload' ? 'Leave this page?' : 'The page says'}</h2>
        <p id="dialog-message">{message}</p>
        {send && type === 'prompt' && <input ref={answer} aria-label="Answer" defaultValue={defaultPrompt} />}
        {send ? (
          <div class="answers">
            {type !== 'alert' && (
              <button type="button" onClick={dismiss}>
                Cancel
              </button>
            )}
            <button type="submit" class="primary">
              OK
            </button>
          </div>
        ) : (
          <p class="muted">Only whoever has control can answer.</p>
        )}
      </form>
    </div>
  );
}
