/** The entry of the content script in each document of a tab that the agent holds. It acts only while connected. */
import { showsSecretField } from './fields.js';
import { hideWindowFocusChanges } from './focus.js';
import type { GuardMessage, GuardRequest } from './messages.js';
import { Parking } from './parking.js';

function serve(port: chrome.runtime.Port): void {
  // The worker injects this script once for each port.
  chrome.runtime.onConnect.removeListener(serve);
  const parking = new Parking();
  const connected = new AbortController();
  const post = (message: GuardMessage): void => port.postMessage(message);
  const answers = { fields: showsSecretField, park: () => parking.park(), unpark: () => parking.unpark() };
  port.onMessage.addListener(({ id, ask }: GuardRequest) => post({ id, answer: answers[ask]() }));
  port.onDisconnect.addListener(() => {
    connected.abort();
    parking.unpark();
  });
  hideWindowFocusChanges(connected.signal);
  const onInput = ({ isTrusted }: Event): void => {
    if (isTrusted && !parking.isEmpty) post('input');
  };
  for (const type of ['pointerdown', 'pointermove', 'keydown'])
    addEventListener(type, onInput, { capture: true, passive: true, signal: connected.signal });
}

chrome.runtime.onConnect.addListener(serve);
