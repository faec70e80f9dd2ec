const COMMIT_PATIENCE_MS = 1500;

/**
 * Attaching before a popup's first document has arrived can hang it, or crash its opener if it is just leaving for
 * another process. Until then it has no `url`, though its status may already be `complete`.
 */
export function firstDocument(tabId: number): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      chrome.tabs.onUpdated.removeListener(check);
      resolve();
    };
    const check = (): void =>
      void chrome.tabs.get(tabId).then(({ url, pendingUrl }) => url && !pendingUrl && done(), done);
    chrome.tabs.onUpdated.addListener(check);
    setTimeout(done, COMMIT_PATIENCE_MS);
    check();
  });
}
