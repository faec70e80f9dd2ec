/** A capture of a page that its caller drives. */
import * as z from 'zod';
import { Capture } from '../capture/capture.js';
import { borrow, parseOptions, stepOptions } from './borrow.js';
import type { CallerAct, CallerWatcher } from './caller-watcher.js';
import type { CapsulePage, CaptureOptions, CaptureSession } from './types.js';

const Options = z.object({
  ...stepOptions,
  keepCredentials: z.boolean().optional(),
  seeds: z
    .object({ initialTime: z.number().min(0).max(8.64e15).optional(), rngSeed: z.string().optional() })
    .optional(),
});

export async function capture(page: CapsulePage, options: CaptureOptions = {}): Promise<CaptureSession> {
  const parsed = parseOptions(Options, options);
  const onPopup = (): void => run.warn('A popup opened. A capsule holds one tab, so it is not compared.');
  const onDownload = (): void => run.warn('A download is not compared.');
  const { run, caller, giveBack } = await borrow(
    page,
    (session) => Capture.start(session, parsed),
    async () => {
      page.off('popup', onPopup);
      page.off('download', onDownload);
    },
  );
  page.on('popup', onPopup);
  page.on('download', onDownload);
  const namePasswords = logActs(caller, run);
  return {
    id: run.id,
    get stepCount() {
      return run.stepCount;
    },
    step(label) {
      namePasswords();
      return run.step(label);
    },
    finish() {
      namePasswords();
      return run.finish().finally(giveBack);
    },
    abort: () => run.abort().finally(giveBack),
  };
}

/** Returns what names the passwords typed so far. That waits for a step, since until then one may be half typed. */
function logActs(caller: CallerWatcher, run: Capture): () => void {
  const names = new Map<string, string>();
  const unnamed = new Map<CallerAct['input'], string>();
  let last: { retract(): void; input: CallerAct['input']; stepCount: number } | undefined;
  caller.onUnsupported = (what) => run.warn(`${what} is not replayed.`);
  caller.onAct = ({ action, input, at, replaces, isSecret }) => {
    // What a step has seen stays in the log.
    if (replaces && last?.stepCount === run.stepCount) {
      last.retract();
      unnamed.delete(last.input);
    }
    if (isSecret && input.value) {
      unnamed.set(input, String(input.value));
      input.value = '';
    }
    // `at` is when a click ended, and each of its presses after the first has moved the clock a millisecond.
    const beganAt = at && at - (Number(input.count ?? 1) - 1);
    last = { retract: run.actions.noteOutside(action, input, beganAt), input, stepCount: run.stepCount };
    return last.retract;
  };
  return () => {
    for (const [input, password] of unnamed) {
      const name = names.get(password) ?? (names.size ? `PASSWORD_${names.size + 1}` : 'PASSWORD');
      names.set(password, name);
      run.actions.noteSecret(name, password);
      input.value = `{{secret:${name}}}`;
    }
    unnamed.clear();
  };
}
