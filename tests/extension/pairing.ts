import { afterAll, beforeAll } from 'vitest';
import type { Preset } from '../../src/protocol/extension.js';
import { type Person, type PersonOptions, type PersonPage, startPerson } from '../support/person.js';
import { MockRelay } from './mock-relay.js';

export interface Pairing {
  relay: MockRelay;
  person: Person;
  popup: PersonPage;
}

/** For the enclosing suite: a mock relay, and a person who is connected to it and has the popup open. */
export function usePairing(
  presetFor: (relay: MockRelay) => Preset,
  options: () => PersonOptions = () => ({}),
): Pairing {
  const pairing = { relay: new MockRelay() } as Pairing;
  beforeAll(async () => {
    await pairing.relay.start();
    pairing.person = await startPerson({ preset: presetFor(pairing.relay), ...options() });
    await pairing.relay.arrival();
    pairing.popup = await pairing.person.popup();
  });
  afterAll(async () => {
    await pairing.person.close();
    pairing.relay.close();
  });
  return pairing;
}

/** The person presses a button of the popup, and waits until it shows the outcome. */
export async function press({ popup }: Pairing, button: string, outcome: string): Promise<void> {
  await popup.cdp.send('Page.bringToFront');
  await popup.click(button);
  await popup.shows(outcome);
}
