/** What a page downloads, as lines of a step's digest. */
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { poll } from '../../async/waiting.js';
import type { Session } from '../../browser/session.js';

export const isDownloadLine = (line: string): boolean => line.startsWith('DOWNLOAD ');

async function lineOf(name: string, path: string | undefined): Promise<string> {
  const hash = createHash('sha256');
  let bytes = 0;
  for await (const chunk of path ? createReadStream(path) : []) {
    hash.update(chunk);
    bytes += chunk.length;
  }
  return `DOWNLOAD ${JSON.stringify(name)} (${path ? `${bytes} bytes` : 'failed'}) ${hash.digest('hex')}`;
}

export class DownloadLog {
  readonly stop: () => void;
  readonly #lines: Promise<string>[] = [];

  /** @param keepsFiles false where nobody asked for the files themselves */
  constructor(
    private readonly session: Session,
    keepsFiles: boolean,
  ) {
    this.stop = session.journal.subscribe((entry) => {
      if (entry.kind !== 'download') return;
      const { name, path } = entry;
      const line = lineOf(name, path).finally(() => (path && !keepsFiles ? rm(path, { force: true }) : undefined));
      // A file that has been removed meanwhile counts as a download that failed.
      this.#lines.push(line.catch(() => lineOf(name, undefined)));
    });
  }

  /** The downloads since the last call, once none is running and at least `expected` have ended. */
  async take(expected: number, budgetMs: number): Promise<string[]> {
    const { session } = this;
    const haveEnded = async (): Promise<boolean> => !session.downloading && this.#lines.length >= expected;
    await poll(haveEnded, Boolean, budgetMs, session.closed);
    return Promise.all(this.#lines.splice(0));
  }
}
