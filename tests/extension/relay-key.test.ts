import { join } from 'node:path';
import { expect, test } from 'vitest';
import { UserKey } from '../../src/user/key.js';
import { testFolder } from '../support/folders.js';
import { press, usePairing } from './pairing.js';

const pairing = usePairing(({ port }) => ({ localPort: port }));

test('the first relay that proves a key is remembered, and the person is asked about any other', async () => {
  const { relay, popup, person } = pairing;
  const first = relay.key;
  const second = new UserKey(join(testFolder(), 'key'));
  const becomes = (key: UserKey | undefined) => {
    relay.key = key;
    relay.arrivals.at(-1)?.socket.terminate();
  };
  for (const [index, stranger] of [second, undefined].entries()) {
    becomes(stranger);
    await popup.shows('Is this relay yours?');
    expect(await person.inWorker('chrome.action.getBadgeText({})')).toBe('?');
    expect(relay.arrivals).toHaveLength(index + 1);
    await press(pairing, 'Allow this relay', 'Ready');
    await relay.arrival(index + 2);
  }
  becomes(first);
  await relay.arrival(4);
  const { settings } = await person.inWorker(`chrome.storage.local.get('settings')`);
  expect(settings.relayKeys).toEqual([await first?.publicKey(), await second.publicKey()]);
});
