import { randomUUID } from 'node:crypto';
import { SerialQueue } from '../../async/queue.js';
import type { Session } from '../../browser/session.js';
import type { ActionFacts, JournalEntry } from '../../protocol/journal.js';
import { shorten } from '../../protocol/text.js';
import { type RecordedAction, type Recording, saveRecording } from './recording.js';

export const MAX_ACTIONS = 5000;

/** Copies a session's journal into a recording, and saves it as it grows so that a kill loses little. */
export class Recorder {
  readonly recording: Recording;
  /** Actions past the limit. */
  dropped = 0;
  /** Tabs are renumbered from the one in use, as a fresh browser will number them. */
  readonly #tabs: string[];
  readonly #unsubscribe: () => void;
  /** Where the journal stood at the start. Calls that began before it are no part of the recording. */
  readonly #startSeq: number;
  /** Recorded actions whose enclosing action has yet to end. */
  #unclaimed: { action: RecordedAction; seq: number; depth: number }[] = [];
  readonly #saving = new SerialQueue();
  #isSaveQueued = false;
  #tabInUse: string | undefined;
  #closed: { at: number; next?: string | undefined } | undefined;

  constructor(
    private readonly session: Session,
    name: string | undefined,
  ) {
    const { active } = session;
    session.redactor.forgetNames();
    const { startUrl } = session.redactor.stored({ startUrl: active?.url.startsWith('http') ? active.url : undefined });
    this.recording = {
      version: 1,
      id: randomUUID(),
      name,
      startedAt: new Date().toISOString(),
      startUrl,
      screenshotPaths: [],
      actions: [],
    };
    this.#tabs = active ? [active.id] : [];
    this.#tabInUse = active?.id;
    this.#startSeq = session.journal.seq;
    this.#unsubscribe = session.journal.subscribe((entry) => this.#note(entry));
    session.locating++;
  }

  async save(): Promise<void> {
    await this.#saving.drained;
    await saveRecording(this.session.config.dataDir, this.recording);
  }

  async end(): Promise<Recording> {
    this.recording.endedAt = new Date().toISOString();
    await this.save();
    this.#unsubscribe();
    this.session.locating--;
    return this.recording;
  }

  #note(entry: JournalEntry): void {
    if (entry.kind === 'tab' && entry.tab && (entry.change === 'opened' || entry.change === 'popup'))
      this.#tabs.push(entry.tab);
    if (entry.kind === 'tab' && entry.change === 'closed' && entry.tab === this.#tabInUse) this.#noteClosed(entry.at);
    if (entry.kind !== 'action') return;
    if (entry.since <= this.#startSeq) return;
    if (this.recording.actions.length >= MAX_ACTIONS) this.dropped++;
    else this.#add(entry);
  }

  #add(entry: JournalEntry & ActionFacts): void {
    const { actions, screenshotPaths } = this.recording;
    const { screenshotPath, seq, depth } = entry;
    const tab = this.#tabs.indexOf(String(entry.input.tabId));
    if (screenshotPath) screenshotPaths.push(screenshotPath);
    const summary = shorten(entry.reply.split('\n')[0] ?? '', 200);
    const action: RecordedAction = {
      index: actions.length,
      tool: entry.action,
      args: tab < 0 ? entry.input : { ...entry.input, tabId: `t${tab + 1}` },
      timestamp: new Date(entry.at - entry.durationMs).toISOString(),
      duration: entry.durationMs,
      result: entry.error ? 'error' : 'success',
      summary,
      locators: entry.locators,
      readings: entry.readings,
      screenshotPath,
      error: entry.error && summary,
      errorCode: entry.error,
      passed: entry.passed,
      acted: entry.error && entry.acted,
      timeout: entry.timeoutMs,
      firstMatch: entry.firstMatch,
      exportAs: entry.exportAs,
    };
    actions.push(action);
    for (const inner of this.#unclaimed)
      if (inner.seq > entry.since && inner.depth > depth) inner.action.partOf = action.index;
    this.#unclaimed = this.#unclaimed.filter((inner) => inner.action.partOf === undefined);
    if (depth > 0) this.#unclaimed.push({ action, seq, depth });
    this.#noteReturn(entry.at - entry.durationMs);
    this.#saveSoon();
  }

  #noteClosed(at: number): void {
    const closed: { at: number; next?: string | undefined } = { at };
    this.#closed = closed;
    // The session chooses its next tab after it has written the entry.
    queueMicrotask(() => {
      closed.next = this.session.active?.id;
    });
  }

  /** Playwright stays on a tab that has closed, so a test has to be told where to go on. */
  #noteReturn(startedAt: number): void {
    const closed = this.#closed;
    this.#closed = undefined;
    this.#tabInUse = this.session.active?.id;
    if (!closed) return;
    const cause = this.recording.actions.at(closed.at < startedAt ? -2 : -1);
    const tab = this.#tabs.indexOf(closed.next ?? '');
    if (cause && tab >= 0) cause.returnedTo = `t${tab + 1}`;
  }

  #saveSoon(): void {
    if (this.#isSaveQueued) return;
    this.#isSaveQueued = true;
    const write = (): Promise<void> => {
      this.#isSaveQueued = false;
      return saveRecording(this.session.config.dataDir, this.recording);
    };
    // The save at the end tries again, and reports a folder that cannot be written.
    void this.#saving.run(write);
  }
}
