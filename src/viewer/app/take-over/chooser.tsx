/** The viewer's stand-ins for what the browser draws outside the page. */
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { type Chooser, MAX_PERSON_FILE_BYTES } from '../../../protocol/viewer.js';
import type { PersonInput } from '../../../protocol/viewer-shapes.js';

/** In base64, a piece fits the socket's limit of 1 MiB. */
const PIECE_BYTES = 600_000;
const FIELD_NAMES: Record<string, string> = { color: 'colour', 'datetime-local': 'date and time' };

interface ChooserProps<Kind extends Chooser['kind'] = Chooser['kind']> {
  chooser: Chooser & { kind: Kind };
  send(input: PersonInput): void;
}

interface CardProps extends Pick<ChooserProps, 'send'> {
  title: string;
  /** Without it there is no OK. */
  onAccept?: (values: FormData) => void;
  /** Leaves the keyboard with the page. */
  isBeside?: boolean;
  children: ComponentChildren;
}

function Card({ title, onAccept, isBeside, send, children }: CardProps): JSX.Element {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (!isBeside) form.current?.querySelector<HTMLElement>('input, button')?.focus();
  }, []);
  const cancel = (): void => send({ type: 'cancel' });
  const accept = (event: Event & { currentTarget: HTMLFormElement }): void => {
    event.preventDefault();
    onAccept?.(new FormData(event.currentTarget));
  };
  return (
    <div class="chooser" role="dialog" aria-label={title}>
      <form ref={form} class="card page-dialog" onSubmit={accept} onKeyDown={({ key }) => key === 'Escape' && cancel()}>
        <h2>{title}</h2>
        {children}
        <div class="answers">
          <button type="button" onClick={cancel}>
            Cancel
          </button>
          {onAccept && (
            <button type="submit" class="primary">
              OK
            </button>
          )}
        </div>
      </form>
    </div>
  );
}

function FieldChooser({ chooser, send }: ChooserProps<'field'>): JSX.Element {
  const { type, value, min, max, step, takesKeys } = chooser;
  const accept = (values: FormData): void => send({ type: 'value', value: String(values.get('value')) });
  return (
    <Card title={`Choose a ${FIELD_NAMES[type] ?? type}`} onAccept={accept} isBeside={takesKeys} send={send}>
      <input name="value" aria-label="Value" type={type} min={min} max={max} step={step} defaultValue={value} />
      {takesKeys && <p class="muted">Or just type it.</p>}
    </Card>
  );
}

function base64Of(piece: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '');
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(piece);
  });
}

function FileChooser({ chooser: { multiple, accept, isFolder }, send }: ChooserProps<'files'>): JSX.Element {
  const [status, setStatus] = useState('');
  const [isSending, setIsSending] = useState(false);
  const isGone = useRef(false);
  const field = useRef<HTMLInputElement>(null);
  // The click on the page still counts as the person's, so their own chooser can open at once.
  useEffect(() => {
    if (navigator.userActivation.isActive) field.current?.click();
  }, []);
  useEffect(
    () => () => {
      isGone.current = true;
    },
    [],
  );
  const upload = async (files: File[]): Promise<void> => {
    if (files.reduce((sum, { size }) => sum + size, 0) > MAX_PERSON_FILE_BYTES)
      return setStatus(`The files may have ${MAX_PERSON_FILE_BYTES / 2 ** 20} MB in all.`);
    setIsSending(true);
    for (const [index, file] of files.entries()) {
      setStatus(`Sending ${file.name}…`);
      for (let at = 0; at === 0 || at < file.size; at += PIECE_BYTES) {
        const base64 = await base64Of(file.slice(at, at + PIECE_BYTES)).catch(() => undefined);
        if (isGone.current) return;
        if (base64 === undefined) return setStatus(`${file.name} cannot be read. Cancel, and choose again.`);
        send({ type: 'file', index, name: file.name, mimeType: file.type, base64 });
      }
    }
    if (files.length) send({ type: 'confirm' });
  };
  return (
    <Card title={multiple ? 'Choose files' : 'Choose a file'} send={send}>
      {isFolder && <p>The page wants a folder. It will get the files that you choose, without their paths.</p>}
      <input
        ref={field}
        type="file"
        aria-label="Files"
        multiple={multiple || isFolder}
        accept={accept}
        disabled={isSending}
        onChange={({ currentTarget }) => upload([...(currentTarget.files ?? [])])}
      />
      <p role="status">{status}</p>
    </Card>
  );
}

function PasswordPrompt({ chooser: { origin, wasRefused }, send }: ChooserProps<'password'>): JSX.Element {
  const accept = (values: FormData): void =>
    send({ type: 'credentials', username: String(values.get('username')), password: String(values.get('password')) });
  return (
    <Card title={`Sign in to ${origin}`} onAccept={accept} send={send}>
      {wasRefused && <p class="problem">The user name or password was refused.</p>}
      <input name="username" aria-label="User name" placeholder="User name" autocomplete="off" />
      <input name="password" aria-label="Password" placeholder="Password" type="password" autocomplete="off" />
      <p class="muted">The session stays signed in. The agent is not told the password.</p>
    </Card>
  );
}

export function ChooserCard({ chooser, send }: ChooserProps): JSX.Element {
  switch (chooser.kind) {
    case 'field':
      return <FieldChooser chooser={chooser} send={send} />;
    case 'files':
      return <FileChooser chooser={chooser} send={send} />;
    case 'password':
      return <PasswordPrompt chooser={chooser} send={send} />;
    case 'resubmit':
      return (
        <Card title="Send the form again?" onAccept={() => send({ type: 'confirm' })} send={send}>
          <p>This page is the answer to a form. Reloading repeats what that did, such as a payment.</p>
        </Card>
      );
  }
}
