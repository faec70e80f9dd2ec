/**
 * The debugger makes a tab behave as if it had the focus. When Chrome detaches it, the page would see its field blur,
 * and focus again on the debugger's return: lists would close, and a password manager would add its frame anew.
 */
export function hideWindowFocusChanges(signal: AbortSignal): void {
  /** The events whose opposite the page has not heard, by target. */
  const owed = new WeakMap<EventTarget, Set<string>>();
  const options = { capture: true, signal };
  for (const [lose, gain] of [
    ['blur', 'focus'],
    ['focusout', 'focusin'],
  ] as const) {
    const onLose = (event: Event): void => {
      const target = event.target ?? window;
      const staysActive = target === window ? window === top : target === document.activeElement;
      if (!event.isTrusted || !staysActive || document.hasFocus()) return;
      owed.set(target, (owed.get(target) ?? new Set<string>()).add(gain));
      event.stopImmediatePropagation();
    };
    const onGain = (event: Event): void => {
      if (owed.get(event.target ?? window)?.delete(gain)) event.stopImmediatePropagation();
    };
    addEventListener(lose, onLose, options);
    addEventListener(gain, onGain, options);
  }
}
