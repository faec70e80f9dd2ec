/** Attaches the debugger to a tab, and explains why Chrome would not. */

import { pause } from '../../async/waiting.js';
import { Refusal } from '../refusal.js';

const FOREIGN_FRAME = /chrome-extension:\/\/ URL of different extension/;
const STILL_ATTACHED = /already attached/;
const NOT_ALLOWED = /Cannot attach to this target/;
const BY_POLICY = /restricted by policy|ExtensionsSettings policy/;
const ATTEMPTS = 40;
const DETACH_ATTEMPTS = 10;
const RETRY_MS = 50;

/** The tab holds another extension's frame. It can be attached to once that has gone. */
export class ForeignFrame extends Refusal {
  constructor(extensionIds: string[]) {
    const which = extensionIds.length ? ` (${extensionIds.join(', ')})` : '';
    super(
      'BLOCKED',
      `Another extension${which} keeps a frame in this tab, and Chrome lets no debugger in while it does.`,
      "The tab is still open. Ask the person to close that extension's menu or turn it off for this site, or open a new tab.",
    );
  }
}

/** Whether Chrome refused a command or an attachment because of another extension's page. */
export function isForeignFrameError(error: unknown): boolean {
  return FOREIGN_FRAME.test((error as Error).message);
}

/**
 * Resolves to the ids of the extensions whose frames had to make way.
 * @param park empties those frames; without it, one of them fails the attempt at once
 */
export async function attachDebugger(tabId: number, park?: () => Promise<string[]>): Promise<string[]> {
  const ids = new Set<string>();
  for (let attempt = 1; ; attempt++) {
    try {
      await chrome.debugger.attach({ tabId }, '1.3');
      return [...ids];
    } catch (error) {
      const { url = '', pendingUrl = url } = await chrome.tabs.get(tabId);
      const isWebPage = /^(https?:|about:blank|blob:)/.test(pendingUrl);
      // A frame that was already on its way when the debugger came blocks every command, but detaches nothing.
      if (STILL_ATTACHED.test((error as Error).message) && attempt < ATTEMPTS) {
        await detachDebugger(tabId);
        continue;
      }
      if (!isWebPage || !isForeignFrameError(error)) throw explained(error as Error, isWebPage);
    }
    if (!park || attempt >= ATTEMPTS) throw new ForeignFrame([...ids]);
    for (const id of await park()) ids.add(id);
    if (attempt > 1) await pause(RETRY_MS);
  }
}

/** Chrome refuses even this while another extension's frame is there. Any other failure means that it has detached. */
export async function detachDebugger(tabId: number, park?: () => Promise<unknown>): Promise<void> {
  for (let attempt = 1; attempt <= DETACH_ATTEMPTS; attempt++) {
    const isBlocked = await chrome.debugger.detach({ tabId }).then(() => false, isForeignFrameError);
    if (!isBlocked || !park) return;
    await park();
    await pause(RETRY_MS);
  }
}

/** Chrome's words for a refusal by policy name neither the policy nor who can change it. */
export function explained(error: Error, isWebPage = true): Error {
  const { message } = error;
  const hint =
    'Its administrator can allow this extension; chrome://policy lists the rules. Until then, use a browser that Tabwright launches.';
  if (BY_POLICY.test(message)) {
    const policy = /Screenshot/.test(message)
      ? 'DisableScreenshots, or a data loss rule'
      : 'runtime_blocked_hosts in ExtensionSettings';
    return new Refusal(
      'BLOCKED',
      `This Chrome is managed, and a policy (${policy}) refuses the debugger: ${message}`,
      hint,
    );
  }
  if (!isWebPage)
    return new Refusal(
      'BLOCKED',
      'The tab shows a page of the browser or of an extension, which Chrome closes to the agent.',
      'Open a new tab.',
    );
  if (!NOT_ALLOWED.test(message)) return error;
  const reason = `Chrome refuses the debugger: ${message} On a managed Chrome, the policy DeveloperToolsAvailability does that. So does a security warning in the tab.`;
  return new Refusal('BLOCKED', reason, hint);
}
