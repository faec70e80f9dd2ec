import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { PersonInput } from '../../../protocol/viewer-shapes.js';
import type { Size } from '../screencast.js';

const BUTTONS = ['left', 'middle', 'right'] as const;
/** Keys whose text comes later, from an input method or an on-screen keyboard. */
const UNFINISHED = ['Dead', 'Process', 'Unidentified'];
const LINE_PX = 40;

function modifiersOf(event: MouseEvent | KeyboardEvent): number {
  // Windows reports AltGr as Control and Alt, which would turn "@" into a shortcut.
  const chord = event.getModifierState('AltGraph') ? 0 : Number(event.altKey) + 2 * Number(event.ctrlKey);
  return chord + 4 * Number(event.metaKey) + 8 * Number(event.shiftKey);
}

/** The viewer's own browser must see these, to hand over the person's clipboard. */
const isPaste = ({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): boolean =>
  ((ctrlKey || metaKey) && key.toLowerCase() === 'v') || (shiftKey && key === 'Insert');

interface SurfaceProps {
  size: Size;
  send(input: PersonInput): void;
  onLeave(): void;
}

/** Lies over the picture and passes input to the page. Only a text field gets pasted and composed text. */
export function InputSurface({ size, send, onLeave }: SurfaceProps): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  const held = useRef(new Map<string, KeyboardEvent>()).current;
  useEffect(() => field.current?.focus({ preventScroll: true }), []);

  const place = (event: MouseEvent): { x: number; y: number; modifiers: number } => {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const along = (share: number, side: number): number => Math.max(0, Math.min(side - 1, share * side));
    return {
      x: along((event.clientX - box.left) / box.width, size.width),
      y: along((event.clientY - box.top) / box.height, size.height),
      modifiers: modifiersOf(event),
    };
  };
  const press = (action: 'down' | 'up') => (event: MouseEvent) => {
    const button = BUTTONS[event.button];
    const clickCount = Math.min(event.detail, 3);
    if (button) send({ type: 'mouse', action, ...place(event), button, buttons: event.buttons, clickCount });
  };
  const wheel = (event: WheelEvent): void => {
    event.preventDefault();
    const scale = [1, LINE_PX, size.height][event.deltaMode] ?? 1;
    send({ type: 'wheel', ...place(event), deltaX: event.deltaX * scale, deltaY: event.deltaY * scale });
  };

  const sendKey = (action: 'down' | 'up', { key, code, keyCode }: KeyboardEvent, modifiers: number): void =>
    send({ type: 'key', action, key, code, keyCode, modifiers });
  const keyDown = (event: KeyboardEvent): void => {
    if (event.isComposing || UNFINISHED.includes(event.key) || isPaste(event)) return;
    event.preventDefault();
    if (event.key === 'Escape' && event.shiftKey) {
      onLeave();
      return;
    }
    held.set(event.code, event);
    sendKey('down', event, modifiersOf(event));
  };
  const keyUp = (event: KeyboardEvent): void => {
    if (held.delete(event.code)) sendKey('up', event, modifiersOf(event));
  };
  const releaseKeys = (): void => {
    for (const event of held.values()) sendKey('up', event, 0);
    held.clear();
  };
  const sendText = (event: Event): void => {
    if (!field.current?.value || (event instanceof InputEvent && event.isComposing)) return;
    send({ type: 'text', text: field.current.value });
    field.current.value = '';
  };

  return (
    <textarea
      ref={field}
      class="input-surface"
      aria-label="The page. Your mouse and keys go to it. Shift+Escape frees your keyboard."
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
      // A drag that ends outside the picture must still release the page's button.
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onMouseDown={press('down')}
      onMouseUp={press('up')}
      onMouseMove={(event) => send({ type: 'mouse', action: 'move', ...place(event), buttons: event.buttons })}
      onContextMenu={(event) => event.preventDefault()}
      onWheel={wheel}
      onKeyDown={keyDown}
      onKeyUp={keyUp}
      onBlur={releaseKeys}
      onInput={sendText}
      onCompositionEnd={sendText}
    />
  );
}
