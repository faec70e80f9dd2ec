import { randomUUID } from 'node:crypto';
import { passwordNames } from '../../actions/secrets.js';
import type { Session } from '../../browser/session.js';
import type { JournalEntry } from '../../protocol/journal.js';
import { shorten } from '../../protocol/text.js';
import { type Recording, saveRecording } from './recording.js';

export const MAX_ACTIONS = 5000;

/** Copies a session's journal into a recording, and saves it as it grows so that a kill loses little. */
export class Recorder {
  readonly recording: Recording;
  /** Actions past the limit. */
  dropped = 0;
  /** Tabs are renumbered from the one in use, as a fresh browser will number them. */
  readonly #tabs: string[];
  readonly #unsubscribe: () => void;
  #saving: Promise<unknown> = Promise.resolve();
  #isSaveQueued = false;
  #tabInUse: string | undefined;
  #tabClosedAt: number | undefined;

  constructor(
    private readonly session: Session,
    name: string | undefined,
  ) {
    const { active } = session;
    const startUrl = active?.url.startsWith('http') ? session.redactor.text(active.url) : undefined;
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
    this.#unsubscribe = session.journal.subscribe((entry) => this.#note(entry));
    session.locating++;
    session.state(passwordNames).clear();
  }

  async save(): Promise<void> {
    await this.#saving;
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
    if (entry.kind === 'tab' && entry.change === 'closed' && entry.tab === this.#tabInUse) this.#tabClosedAt = entry.at;
    if (entry.kind !== 'action' || entry.action.startsWith('session_')) return;
    const { actions, screenshotPaths } = this.recording;
    if (actions.length >= MAX_ACTIONS) return void this.dropped++;
    const tab = this.#tabs.indexOf(String(entry.input.tabId));
    const screenshotPath =
      entry.screenshotPath ??
      (entry.action === 'browser_screenshot' ? /^Saved: (.+)$/m.exec(entry.reply)?.[1] : undefined);
    if (screenshotPath) screenshotPaths.push(screenshotPath);
    const summary = shorten(entry.reply.split('\n')[0] ?? '', 200);
    actions.push({
      index: actions.length,
      tool: entry.action,
      args: tab < 0 ? entry.input : { ...entry.input, tabId: `t${tab + 1}` },
      timestamp: new Date(entry.at - entry.durationMs).toISOString(),
      duration: entry.durationMs,
      result: entry.error ? 'error' : 'success',
      summary,
      locators: entry.locators,
      screenshotPath,
      error: entry.error && summary,
    });
    this.#noteReturn(entry.action, entry.at - entry.durationMs);
    this.#saveSoon();
  }

  /** Playwright stays on a popup that has closed itself, so a test has to be told where to go on. */
  #noteReturn(tool: string, startedAt: number): void {
    const closedAt = this.#tabClosedAt;
    this.#tabClosedAt = undefined;
    this.#tabInUse = this.session.active?.id;
    if (closedAt === undefined || /^browser_(close|tab_new|tab_select)$/.test(tool)) return;
    const cause = this.recording.actions.at(closedAt < startedAt ? -2 : -1);
    const tab = this.#tabs.indexOf(this.#tabInUse ?? '');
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
    this.#saving = this.#saving.then(write).catch(() => undefined);
  }
}
