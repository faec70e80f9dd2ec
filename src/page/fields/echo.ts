const NODES_KEPT = 200;
const CHARS_KEPT = 20_000;

/** Collects the text that a page draws while keys come in, since a field that keeps no value shows it elsewhere. */
export class Echo {
  readonly #changed = new Set<Node>();
  readonly #observer = new MutationObserver((records) => this.#note(records));

  watch(root: Node): void {
    this.#observer.disconnect();
    this.#changed.clear();
    this.#observer.observe(root, { subtree: true, childList: true, characterData: true });
  }

  take(): string {
    this.#note(this.#observer.takeRecords());
    this.#observer.disconnect();
    const texts = [...this.#changed].map((node) => (node.isConnected ? node.textContent : ''));
    this.#changed.clear();
    return texts.join('\n').slice(-CHARS_KEPT);
  }

  #note(records: MutationRecord[]): void {
    for (const { type, target, addedNodes } of records) {
      for (const node of type === 'characterData' ? [target] : addedNodes) this.#changed.add(node);
    }
    for (const node of [...this.#changed].slice(0, -NODES_KEPT)) this.#changed.delete(node);
  }
}
