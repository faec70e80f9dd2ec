import { afterAll } from 'vitest';
import { Capture, type CaptureOptions } from '../../src/capsule/capture/capture.js';
import type { CapsuleArchive } from '../../src/capsule/file/format.js';
import { Replay } from '../../src/capsule/replay/replay.js';
import { Runtime } from '../../src/runtime.js';
import { makeFolder, removeFolder } from '../support/folders.js';

export type Act = { action: string } & Record<string, unknown>;

/** Captures and replays in fresh sessions of one browser, which lasts as long as the enclosing suite. */
export function useRoundTrips() {
  const folder = makeFolder();
  const runtime = new Runtime({
    env: { ...process.env, BROWSER_SESSIONS_DIR: folder, BROWSER_RATE_LIMIT: '0' },
  });
  afterAll(() => runtime.close().then(() => removeFolder(folder)));
  return {
    /** Takes a step after each action. An action's error is its reply. */
    async capture(acts: Act[], options: CaptureOptions = {}): Promise<CapsuleArchive & { replies: string[] }> {
      const session = runtime.openSession();
      const capture = await Capture.start(session, options);
      const replies: string[] = [];
      for (const { action, ...input } of acts) {
        if (input.selector instanceof RegExp) input.selector = input.selector.exec(replies.join('\n'))?.[1];
        const reply = runtime.run(session, action, input, { firstMatch: true });
        replies.push(await reply.then(({ text }) => text, String));
        await capture.step();
      }
      return { ...(await capture.finish().finally(() => session.close())), replies };
    },
    async replay(archive: CapsuleArchive) {
      const session = runtime.openSession();
      const replay = await Replay.start(session, archive, { compareScreenshots: true });
      while (replay.steps.length < replay.totalSteps) await replay.step();
      return replay.finish().finally(() => session.close());
    },
  };
}

export function seenAt({ manifest, files }: CapsuleArchive, step: number): string {
  return String(files.get(manifest.steps.at(step)?.artifacts.accessibilityYaml ?? ''));
}
