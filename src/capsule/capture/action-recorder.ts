/** Logs each action of a capture, in parts: the page's clock runs only between them. */
import { upload } from '../../actions/fields/upload.js';
import { close } from '../../actions/navigating/tabs.js';
import { type ActionClock, type ClockDriver, type DrivenCall, REAL_TIME } from '../../browser/clock-driver.js';
import { toTabwrightError } from '../../errors.js';
import { type ActEntry, type Entry, LOGGED_ACTIONS } from '../file/format.js';
import type { ControlledTab } from '../tab/controlled-tab.js';
import { durableInput } from '../tab/logged-actions.js';
import { MAX_UPLOAD_BYTES, readUploads, withoutFolders } from '../tab/uploads.js';
import type { DraftWriter } from './draft-writer.js';

export class ActionRecorder implements ClockDriver {
  #actions = 0;
  #uploadRoom = MAX_UPLOAD_BYTES;

  constructor(
    private readonly controlled: ControlledTab,
    private readonly writer: DraftWriter,
  ) {}

  /**
   * Logs an action that someone other than the engine has just done, and returns what takes it out again.
   * @param seenAt the time on the page's clock, which the log may since have passed
   */
  noteOutside(action: ActEntry['action'], input: Record<string, unknown>, seenAt = this.controlled.at): () => void {
    const { log } = this.writer.draft;
    const before = log.findLastIndex(({ kind, at }) => at <= seenAt || kind === 'act' || kind === 'step');
    const earliest = log[before]?.at ?? this.writer.draft.start.seeds.initialTime;
    const at = Math.max(earliest, Math.min(seenAt, this.controlled.at));
    const act: ActEntry = { kind: 'act', at, action, input, outside: true };
    this.writer.note(act, before + 1);
    return () => void log.splice(log.lastIndexOf(act), 1, { kind: 'tick', at });
  }

  /** Has a typed secret taken out of the capsule. The log holds `{{secret:NAME}}` for it. */
  noteSecret(name: string, value: string): void {
    this.writer.draft.secrets.set(name, value);
  }

  async act<Value>(call: DrivenCall, work: (clock: ActionClock) => Promise<Value>): Promise<Value> {
    const { controlled } = this;
    const { log } = this.writer.draft;
    const action = LOGGED_ACTIONS.get(call.action);
    if (call.action === close.name) return this.#closeTab(() => work(REAL_TIME));
    if (!action) {
      const value = await work(REAL_TIME);
      if (call.leftOut) this.writer.warn(call.leftOut);
      return value;
    }
    const place = this.controlled.tabs.activePlace;
    if (place < 0) {
      this.writer.warn('Actions in another tab are not replayed.');
      return work(REAL_TIME);
    }
    let unlock: (() => void) | undefined;
    let isOver = false;
    const parts: Entry[] = [];
    // Each part has a millisecond of its own, as it would in a person's hands.
    const enter = async (part: (at: number) => Entry): Promise<void> => {
      unlock = await this.writer.lock.take();
      if (isOver) return unlock();
      const entry = part(controlled.at + 1);
      parts.push(entry);
      log.push(entry);
      await this.writer.onTab(() => controlled.advance(entry.at));
    };
    const leave = async (): Promise<void> => {
      const held = unlock;
      unlock = undefined;
      if (held) await this.writer.onTab(() => controlled.quiet(true)).finally(held);
    };
    const whileClockRuns: ActionClock['whileClockRuns'] = async (wait) => {
      await leave();
      return wait().finally(() => enter((at) => ({ kind: 'resume', at })));
    };
    const act: ActEntry = {
      kind: 'act',
      at: 0,
      tab: place || undefined,
      action: call.action,
      input: {},
      firstMatch: call.record().firstMatch,
    };
    await enter((at) => Object.assign(act, { at }));
    act.seed = ++this.#actions;
    await this.writer.onTab(() => controlled.reseed(this.#actions));
    try {
      return await work({ ...REAL_TIME, whileClockRuns });
    } catch (error) {
      act.failed = toTabwrightError(error).code;
      throw error;
    } finally {
      isOver = true;
      for (const [name, value] of this.controlled.session.redactor.named) this.noteSecret(name, value);
      const input = durableInput(action, call.record());
      if (input) act.input = input;
      const isWhole = input && (action !== upload || (await this.#keepUploads(act)));
      if (!isWhole) for (const part of parts) log[log.lastIndexOf(part)] = { kind: 'tick', at: part.at };
      if (!input && !act.failed)
        this.writer.warn(`A ${call.action} is not replayed: its ref could not be turned into a selector.`);
      await leave();
    }
  }

  #closeTab<Value>(work: () => Promise<Value>): Promise<Value> {
    const { controlled } = this;
    return this.writer.lock.run(async () => {
      const popups = controlled.tabs.open.slice(1);
      const value = await work();
      for (const popup of popups.filter(({ state }) => state === 'closed'))
        this.writer.note({ kind: 'close', at: controlled.at, tab: controlled.tabs.placeOf(popup) });
      return value;
    });
  }

  /** Says whether a replay can do the upload again. */
  async #keepUploads(act: ActEntry): Promise<boolean> {
    const paths = act.input.paths as string[];
    act.input = { ...act.input, paths: withoutFolders(paths) };
    // A path that cannot be read has failed the action too, before it touched the page.
    const read = await readUploads(paths, this.controlled.session.config, this.#uploadRoom).catch(() => undefined);
    if (!read && !act.failed)
      this.writer.warn(
        `An upload is not replayed: a capsule holds ${MAX_UPLOAD_BYTES} bytes of uploaded files at most.`,
      );
    this.#uploadRoom -= read?.bytes ?? 0;
    act.uploads = read?.uploads;
    return read !== undefined;
  }
}
