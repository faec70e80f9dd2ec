import { styleText } from 'node:util';
import { durationText } from '../../protocol/saved-work/report.js';
import { printable } from '../../protocol/text.js';
import { reportFilesIn } from '../../testing/suite/reports.js';
import type { Outcome, SuiteResult } from '../../testing/suite/stored.js';
import { attemptsLine, capsuleLines, failureLines, noteLines, tally } from '../../testing/suite/wording.js';

export const EXIT_CODES = { pass: 0, fail: 1, error: 2 };
const COLOURS = { pass: 'green', flaky: 'yellow', fail: 'red', error: 'red' } as const;

/** A line for each scenario that ends and, on a terminal, a last line that follows the running step. */
export class TestProgress {
  #done = 0;

  constructor(
    private readonly out: NodeJS.WriteStream,
    private readonly total: number,
  ) {}

  running(text: string): void {
    if (!this.out.isTTY) return;
    const line = printable(`[${this.#done}/${this.total}] ${text}`);
    this.out.write(`\r\x1b[K${line.slice(0, (this.out.columns || 80) - 1)}`);
  }

  clear(): void {
    if (this.out.isTTY) this.out.write('\r\x1b[K');
  }

  ended(outcome: Outcome): void {
    const { status, name, file, duration, earlierAttempts } = outcome;
    const word = status.toUpperCase();
    const verdict = this.out.isTTY && this.out.hasColors() ? styleText(COLOURS[status], word) : word;
    const failure = status === 'flaky' ? earlierAttempts?.at(-1) : outcome;
    this.#done++;
    this.#write(`${verdict} `, [
      `${name} (${file}, ${durationText(duration)})`,
      ...attemptsLine(outcome),
      ...(failure ? failureLines(failure) : []),
      ...noteLines(outcome),
    ]);
  }

  /** Returns the exit code. */
  summarize(result: SuiteResult, folder: string): number {
    for (const { name, file, capsule } of result.scenarios)
      if (capsule)
        this.#write('\n', [`${name} (${file})`, ...capsuleLines(capsule).flatMap((line) => line.split('\n'))]);
    this.clear();
    this.out.write(`\n${tally(result)} in ${durationText(result.duration)}\nReport: ${reportFilesIn(folder)[0]}\n`);
    return EXIT_CODES[result.status];
  }

  #write(lead: string, lines: string[]): void {
    this.clear();
    this.out.write(`${lead}${lines.map(printable).join('\n     ')}\n`);
  }
}
