import type { Redactor } from '../policy/redactor.js';
import type { JournalEntry, JournalEvent } from '../protocol/journal.js';

type Kind = JournalEvent['kind'];

/** Each kind has a bound of its own, so that a flood of one cannot push out the others. */
export const KEPT_OF_EACH_KIND = 500;
const ORIGINS_KEPT = 100;

/** The oldest entry, but a flood of logs must not make a page look free of errors. */
function leastMissed(entries: JournalEntry[]): number {
  const index = entries.findIndex((entry) => entry.kind !== 'console' || entry.level !== 'error');
  return index < 0 || index > KEPT_OF_EACH_KIND / 2 ? 0 : index;
}

/** A session's bounded log of actions and page events. Everything that reports on a session reads it. */
export class Journal {
  /** The sites that tabs have opened, the latest last. It outlasts their entries. */
  readonly origins = new Set<string>();
  #seq = 0;
  readonly #byKind = new Map<Kind, JournalEntry[]>();
  readonly #listeners = new Set<(entry: JournalEntry) => void>();

  constructor(private readonly redactor: Redactor) {}

  /** The number of the newest entry. */
  get seq(): number {
    return this.#seq;
  }

  noteOrigin(address: string): void {
    const origin = URL.parse(address)?.origin;
    if (!origin?.startsWith('http')) return;
    this.origins.delete(origin);
    this.origins.add(origin);
    if (this.origins.size > ORIGINS_KEPT) this.origins.delete(this.origins.values().next().value ?? '');
  }

  add(event: JournalEvent): void {
    if (event.kind === 'navigation') this.noteOrigin(event.url);
    const entry = {
      ...this.redactor.stored(event),
      kind: event.kind,
      seq: ++this.#seq,
      at: Date.now(),
    } as JournalEntry;
    const entries = this.#byKind.get(event.kind) ?? [];
    this.#byKind.set(event.kind, entries);
    if (entries.push(entry) > KEPT_OF_EACH_KIND) entries.splice(leastMissed(entries), 1);
    for (const listener of this.#listeners) listener(entry);
  }

  since<Wanted extends Kind>(seq: number, ...kinds: Wanted[]): (JournalEntry & { kind: Wanted })[] {
    const lists = kinds.length ? kinds.map((kind) => this.#byKind.get(kind) ?? []) : [...this.#byKind.values()];
    const entries = lists.flatMap((list) => list.slice(list.findLastIndex((entry) => entry.seq <= seq) + 1));
    return entries.sort((a, b) => a.seq - b.seq) as (JournalEntry & { kind: Wanted })[];
  }

  /** The replies and addresses that the session has shown. A call that is still running has shown nothing yet. */
  shownText(): string {
    const texts = this.since(0, 'action').flatMap(({ reply, target = '' }) => [reply, target]);
    return [...texts, ...this.since(0, 'navigation').map(({ url }) => url)].join('\n');
  }

  /** Returns the function that stops listening. */
  subscribe(listener: (entry: JournalEntry) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}
