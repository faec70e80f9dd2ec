import type { ExtensionEvents } from '../protocol/relay.js';

type DownloadEvent = 'Tabwright.downloadBegan' | 'Tabwright.downloadEnded';
export type Report = <Name extends DownloadEvent>(method: Name, params: ExtensionEvents[Name][0]) => void;

interface Expected {
  url: string;
  name: string;
  report: Report;
  at: number;
}

/** How long a server may take to answer with a file. */
const EXPECTED_MS = 30_000;
/** How far Chrome's word of a download may come ahead of the page's. */
const EARLY_MS = 2000;

/**
 * Tells an agent of its own downloads. Chrome's list of downloads names no tab, so one counts as the agent's if one of
 * its tabs has just asked for that address.
 */
export class Downloads {
  #expected: Expected[] = [];
  #unclaimed: { item: chrome.downloads.DownloadItem; at: number }[] = [];
  readonly #running = new Map<number, Report>();

  constructor(private readonly isRemote: () => boolean) {}

  /** Returns the function that withdraws the expectation. */
  expect(url: string, name: string, report: Report): () => void {
    const expected = { url, name, report, at: Date.now() };
    this.#expected.push(expected);
    this.#match();
    return () => {
      this.#expected = this.#expected.filter((each) => each !== expected);
    };
  }

  created(item: chrome.downloads.DownloadItem): void {
    this.#unclaimed.push({ item, at: Date.now() });
    this.#match();
  }

  async changed(id: number): Promise<void> {
    if (!this.#running.has(id)) return;
    const [item] = await chrome.downloads.search({ id });
    const report = this.#running.get(id);
    if (!report || item?.state === 'in_progress') return;
    this.#running.delete(id);
    if (item?.state !== 'complete') return report('Tabwright.downloadEnded', { id, isSaved: false });
    const name = item.filename.split(/[/\\]/).at(-1);
    // A path holds the name of the person's account.
    report('Tabwright.downloadEnded', { id, isSaved: true, name, path: this.isRemote() ? undefined : item.filename });
  }

  #match(): void {
    this.#expected = this.#expected.filter(({ at }) => Date.now() - at < EXPECTED_MS);
    this.#unclaimed = this.#unclaimed.filter(({ item, at }) => {
      if (Date.now() - at > EARLY_MS) return false;
      const isFor = ({ url }: Expected): boolean => [item.url, item.finalUrl].some((each) => isSameAddress(each, url));
      const expected = this.#expected.find(isFor);
      if (!expected) return true;
      this.#expected = this.#expected.filter((each) => each !== expected);
      this.#running.set(item.id, expected.report);
      expected.report('Tabwright.downloadBegan', { id: item.id, name: expected.name });
      void this.changed(item.id);
      return false;
    });
  }
}

/** Chrome cuts a long `data:` address short in its list. */
function isSameAddress(listed: string, asked: string): boolean {
  return listed === asked || (listed.startsWith('data:') && asked.startsWith(listed.slice(0, 1000)));
}
