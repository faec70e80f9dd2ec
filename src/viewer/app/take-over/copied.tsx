import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';

/** Puts what the person copied in the page on their own clipboard, or shows it where their browser refuses that. */
export function Copied({ copied }: { copied: { text: string } }): JSX.Element | null {
  const [isRefused, setIsRefused] = useState(false);
  useEffect(() => {
    const write = async (): Promise<void> => navigator.clipboard.writeText(copied.text);
    write().then(
      () => setIsRefused(false),
      () => setIsRefused(true),
    );
  }, [copied]);
  if (!isRefused) return null;
  return (
    <label class="row">
      Your browser keeps the viewer from your clipboard. Copy the text from here:
      <textarea class="grow" readOnly value={copied.text} onFocus={({ currentTarget }) => currentTarget.select()} />
    </label>
  );
}
