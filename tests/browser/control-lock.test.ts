import { expect, onTestFinished, test, vi } from 'vitest';
import { ControlLock } from '../../src/browser/person/control-lock.js';

test("control left with no screen open counts as abandoned, but is not the agent's again", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const control = new ControlLock(() => undefined);
  const leave = control.attend();
  control.take();
  vi.advanceTimersByTime(3_600_000);
  expect(control.isAttended).toBe(true);
  leave();
  vi.advanceTimersByTime(119_000);
  expect(control.isAttended).toBe(true);
  vi.advanceTimersByTime(1000);
  expect([control.isAttended, control.isAgents]).toEqual([false, false]);
});
