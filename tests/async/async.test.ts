import { expect, test } from 'vitest';
import { SerialQueue } from '../../src/async/queue.js';
import { ChangeNotifier, pause } from '../../src/async/waiting.js';

test('a queue keeps its order, and a failure reaches only its own caller', async () => {
  const queue = new SerialQueue();
  const ran = [];
  const release = await queue.take();
  const failing = queue.run(() => Promise.reject(new Error('first')));
  const next = queue.run(() => ran.push('second'));
  await pause(0);
  expect({ ran, size: queue.size }).toEqual({ ran: [], size: 3 });
  release();
  await expect(failing).rejects.toThrow('first');
  await next;
  expect({ ran, size: queue.size }).toEqual({ ran: ['second'], size: 0 });
});

test('a state that passes by ends the wait', async () => {
  const changes = new ChangeNotifier();
  let state = 'a';
  const waiting = changes.until(() => state === 'b');
  for (state of ['b', 'c']) changes.notify();
  expect(await waiting).toBe(true);
  expect(await changes.until(() => state === 'b', 1)).toBe(false);
});

test("a wait ends with its signal's reason or its test's error, which the notifier never sees", async () => {
  const changes = new ChangeNotifier();
  const stop = new AbortController();
  const stopped = changes.until(() => false, Infinity, stop.signal);
  let text = 'false';
  const broken = changes.until(() => JSON.parse(text));
  text = '{';
  changes.notify();
  stop.abort(new Error('stopped'));
  await Promise.all([expect(stopped).rejects.toThrow('stopped'), expect(broken).rejects.toThrow(SyntaxError)]);
});
