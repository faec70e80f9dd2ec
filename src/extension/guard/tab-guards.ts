import { within } from '../../async/waiting.js';
import type { GuardAnswers, GuardMessage, GuardRequest } from './messages.js';

/** The worker's end of one document's guard. */
class Guard {
  /** The last answer on fields. */
  showsField: boolean | undefined;
  readonly #port: Promise<chrome.runtime.Port | undefined>;
  readonly #waiting = new Map<number, (answer: unknown) => void>();
  #lastId = 0;
  #isGone = false;
  /** Whether a question has gone unanswered for too long, as in a hung frame or behind a dialog. */
  #isOverdue = false;

  constructor(tabId: number, documentId: string, onInput: () => void, onGone: () => void) {
    const connect = (): chrome.runtime.Port => {
      const port = chrome.tabs.connect(tabId, { documentId });
      port.onMessage.addListener((message: GuardMessage) => {
        if (message === 'input') return onInput();
        this.#isOverdue = false;
        this.#waiting.get(message.id)?.(message.answer);
        this.#waiting.delete(message.id);
      });
      port.onDisconnect.addListener(() => {
        // Chrome logs the reason unless it is read. It is always that the document has gone.
        void chrome.runtime.lastError;
        this.#end();
        onGone();
      });
      return port;
    };
    const target = { tabId, documentIds: [documentId] };
    // Chrome refuses blank pages, error pages and documents that have gone.
    this.#port = chrome.scripting
      .executeScript({ target, files: ['guard/guard.js'], injectImmediately: true })
      .then(connect, () => {
        this.showsField = false;
        return undefined;
      });
  }

  /** Undefined if the document has gone, or does not answer in time. */
  async ask<Ask extends keyof GuardAnswers>(ask: Ask, ms: number): Promise<GuardAnswers[Ask] | undefined> {
    const asking = this.#post(ask).then((answer) => {
      if (ask === 'fields' && answer !== undefined) this.showsField = answer as boolean;
      return { answer: answer as GuardAnswers[Ask] | undefined };
    });
    const outcome = await within(this.#isOverdue && ms <= BRIEFLY_MS ? 0 : ms, asking);
    this.#isOverdue = !outcome;
    return outcome?.answer;
  }

  close(): void {
    this.#end();
    void this.#port.then((port) => port?.disconnect());
  }

  async #post(ask: keyof GuardAnswers): Promise<unknown> {
    const port = await this.#port;
    if (!port || this.#isGone) return undefined;
    const request: GuardRequest = { id: ++this.#lastId, ask };
    port.postMessage(request);
    return new Promise((resolve) => this.#waiting.set(request.id, resolve));
  }

  #end(): void {
    this.#isGone = true;
    for (const resolve of this.#waiting.values()) resolve(undefined);
    this.#waiting.clear();
  }
}

/** For a document that may be hung. One that has already kept a question waiting so long is not waited for again. */
export const BRIEFLY_MS = 1000;

/** The guards of one tab's documents, each injected when it is first needed. */
export class TabGuards {
  /** Called when the mouse or keyboard is used in a document with parked frames. */
  onInput: () => void = () => undefined;
  readonly #guards = new Map<string, Guard>();
  #isClosed = false;

  constructor(private readonly tabId: number) {}

  /** As last seen. Undefined if the document has never answered. */
  showsField(documentId: string): boolean | undefined {
    return this.#guards.get(documentId)?.showsField;
  }

  async lookForFields(documentId: string, ms: number): Promise<void> {
    await this.#of(documentId)?.ask('fields', ms);
  }

  /** Resolves to the ids of the extensions whose frames were parked. */
  async park(): Promise<string[]> {
    const frames = (await chrome.webNavigation.getAllFrames({ tabId: this.tabId })) ?? [];
    const answers = await Promise.all(frames.map(({ documentId }) => this.#of(documentId)?.ask('park', BRIEFLY_MS)));
    return answers.flatMap((ids) => ids ?? []);
  }

  unpark(): void {
    for (const guard of this.#guards.values()) void guard.ask('unpark', BRIEFLY_MS);
  }

  /** Each guard puts back what it parked. */
  close(): void {
    this.#isClosed = true;
    for (const guard of this.#guards.values()) guard.close();
    this.#guards.clear();
  }

  #of(documentId: string): Guard | undefined {
    if (this.#isClosed || !documentId) return undefined;
    const onGone = (): void => void this.#guards.delete(documentId);
    const guard = this.#guards.get(documentId) ?? new Guard(this.tabId, documentId, () => this.onInput(), onGone);
    this.#guards.set(documentId, guard);
    return guard;
  }
}
