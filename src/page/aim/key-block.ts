const KEY_EVENTS = ['keydown', 'keypress', 'keyup', 'beforeinput', 'textInput'];

/** Keeps keys from a document while a secret that is not meant for it is typed. It listens ahead of the page. */
export class KeyBlock {
  isOn = false;

  constructor() {
    const swallow = (event: Event): void => {
      if (!this.isOn || !event.isTrusted) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    for (const type of KEY_EVENTS) addEventListener(type, swallow, true);
  }
}
