import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Folders of tests that run only in the mode of their name. */
const APART = ['apps', 'install', 'long', 'parse'];

/** With no earlier run to go by, Vitest starts the largest files first. These are small, as their tables lie elsewhere. */
const SMALL_BUT_SLOW = /(consumers|hard-pages|recording|redact|sources)\.test\.ts$/;

/** A slow file that starts last would leave the other worker idle. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SMALL_BUT_SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig(({ mode }) => ({
  test: {
    include: [APART.includes(mode) ? `tests/${mode}/**/*.test.ts` : 'tests/**/*.test.ts'],
    exclude: APART.includes(mode) ? ['**/node_modules/**'] : APART.map((folder) => `tests/${folder}/**`),
    maxWorkers: 2,
    sequence: { sequencer: SlowFirst },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // The default of one second is too short for a busy machine.
    expect: { poll: { timeout: 15_000 } },
  },
}));
