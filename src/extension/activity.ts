import type { Activity } from '../protocol/extension.js';
import type { CdpMessage } from '../protocol/relay.js';
import { shorten } from '../protocol/text.js';
import type { Params } from './tunnel/command-filter.js';

const KEPT = 30;
const SAME_ACTION_MS = 1500;

const WORDS = new Map(
  Object.entries({
    'Tabwright.openTab': 'Opened a tab',
    'Tabwright.closeTab': 'Closed a tab',
    'Page.reload': 'Reloaded the page',
    'Page.navigateToHistoryEntry': 'Went back or forward',
    'Page.captureScreenshot': 'Took a screenshot',
    'Page.printToPDF': 'Saved the page as a PDF',
    'Page.handleJavaScriptDialog': 'Answered a dialog',
    'Runtime.evaluate': 'Ran a script',
    'DOM.setFileInputFiles': 'Uploaded a file',
    'Network.getCookies': "Read the page's cookies",
    'Network.setCookie': 'Set a cookie',
    'Network.deleteCookies': 'Deleted a cookie',
  }),
);

/** What the agent did, in words, worked out from the commands themselves. What it types is never kept. */
export class ActivityLog {
  /** Newest first. */
  readonly entries: Activity[] = [];
  #target = '';

  constructor(private readonly onChange: () => void) {}

  note({ method = '', params }: CdpMessage, result: unknown): void {
    const { type, url, arguments: args } = (params ?? {}) as Params;
    const call = (args as [{ value?: { method?: string } }] | undefined)?.[0]?.value?.method;
    if (call === 'aim')
      this.#target = shorten(
        String((result as { result?: { value?: { value?: Params } } }).result?.value?.value?.label ?? ''),
        60,
      );
    if (call === 'view' || call === 'read') this.add('Read the page');
    if (call === 'choose') this.add(`Chose in ${this.#target}`);
    if (call === 'scroll') this.add('Scrolled');
    if (method === 'Page.navigate') this.add(`Opened ${URL.parse(String(url))?.host || 'a blank page'}`);
    if (type === 'mousePressed') this.add(`Clicked ${this.#target}`);
    if (type === 'keyUp' || method === 'Input.insertText') this.add('Typed');
    const words = WORDS.get(method);
    if (words) this.add(words);
  }

  add(text: string, refused = false): void {
    const [last] = this.entries;
    if (last?.text === text.trim() && Date.now() - last.at < SAME_ACTION_MS) return;
    this.entries.unshift({ at: Date.now(), text: text.trim(), refused });
    this.entries.splice(KEPT);
    this.onChange();
  }
}
