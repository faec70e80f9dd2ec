import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { CdpConnection } from '../../src/browser/cdp.js';
import { pipeTransport } from '../../src/browser/sources/transports.js';
import { browserPath, NO_WEB_UI } from './browser.js';
import { makeFolder, putFile, removeFolder } from './folders.js';

const EXTENSION = fileURLToPath(new URL('../../dist/extension', import.meta.url));
const PATIENCE = { timeout: 15_000, interval: 25 };

export interface PersonOptions {
  /** The extension's `preset.json`: `{ localPort }` for a local relay, `{ relayUrl }` for a remote one. */
  preset?: object;
  /** The folder of a build to load in place of the shipped one. */
  build?: string;
  /** The `folder` of an earlier person, to start the same profile again. */
  folder?: string;
  args?: string[];
  /** The folders of other extensions to load beside it. */
  others?: string[];
}

export type Person = Awaited<ReturnType<typeof startPerson>>;
export type PersonPage = Awaited<ReturnType<Person['open']>>;

/** For the current test, the person lifts the block on the test site's sensitive pages. */
export async function liftBlock(popup: PersonPage): Promise<void> {
  const set = async (unblocked: boolean) => {
    const request = JSON.stringify({ type: 'unblock', site: '127.0.0.1', unblocked });
    await popup.evaluate(`chrome.runtime.connect({ name: 'popup' }).postMessage(${request})`);
    const isShown = () => popup.evaluate("document.body.innerText.includes('Block again')");
    await vi.waitUntil(async () => (await isShown()) === unblocked, PATIENCE);
  };
  await popup.shows('Connected');
  await set(true);
  onTestFinished(() => set(false));
}

/** A person's Chrome with the real extension. The test attaches only to the pages that the person uses. */
export async function startPerson({
  preset,
  build = EXTENSION,
  folder = makeFolder(),
  args = [],
  others = [],
}: PersonOptions) {
  const extension = join(folder, 'extension');
  cpSync(build, extension, { recursive: true });
  if (preset) writeFileSync(join(extension, 'preset.json'), JSON.stringify(preset));
  // Otherwise downloads go to the real home folder. A profile that is started again has the setting already.
  const preferences = JSON.stringify({ download: { default_directory: join(folder, 'Downloads') } });
  if (!existsSync(join(folder, 'profile'))) putFile(folder, 'profile/Default/Preferences', preferences);
  const flags = [
    ...'--headless --no-first-run --no-proxy-server --remote-debugging-pipe --window-size=1280,860'.split(' '),
    ...'--disable-background-networking --disable-component-update --disable-sync --disable-quic'.split(' '),
    NO_WEB_UI,
    '--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4',
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    `--user-data-dir=${join(folder, 'profile')}`,
    `--disable-extensions-except=${[extension, ...others]}`,
    `--load-extension=${[extension, ...others]}`,
  ];
  const child = spawn(await browserPath(), [...flags, ...args, 'about:blank'], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  const { root } = new CdpConnection(pipeTransport(child.stdio[3] as Writable, child.stdio[4] as Readable));
  const targets = async () => (await root.send('Target.getTargets', {})).targetInfos;
  const find = (matches: (url: string) => boolean) =>
    vi.waitUntil(async () => (await targets()).find(({ url }) => matches(url)), PATIENCE);
  const origin = (
    await find((url) => url.startsWith('chrome-extension:') && url.endsWith('/background.js'))
  ).url.replace('/background.js', '');

  async function attach(targetId: string) {
    const cdp = root.child((await root.send('Target.attachToTarget', { targetId, flatten: true })).sessionId);
    const evaluate = async (expression: string) => {
      const { result, exceptionDetails } = await cdp.send('Runtime.evaluate', {
        expression,
        awaitPromise: true,
        returnByValue: true,
      });
      if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
      return result.value;
    };
    /** Clicks, with real input, the element that matches CSS, or the button, label or summary with this text. */
    const click = async (target: string) => {
      const script = `((target) => {
        const named = [...document.querySelectorAll('button, summary, label, a')].find((each) =>
          each.checkVisibility() && (each.ariaLabel === target || each.textContent.trim() === target));
        const element = named ?? (/^[#.[]/.test(target) && document.querySelector(target));
        if (!element || element.disabled || !element.checkVisibility()) return undefined;
        // The page may move between aiming and pressing. Such a click is swallowed, and made again.
        globalThis.missed = true;
        removeEventListener('click', globalThis.judge, true);
        globalThis.judge = (event) => {
          globalThis.missed = !element.contains(event.target);
          if (!missed) return;
          event.preventDefault();
          event.stopImmediatePropagation();
        };
        addEventListener('click', judge, { capture: true, once: true });
        element.scrollIntoView({ block: 'center' });
        const { x, y, width, height } = element.getBoundingClientRect();
        return { x: x + width / 2, y: y + height / 2 };
      })(${JSON.stringify(target)})`;
      await vi.waitUntil(async () => {
        const point = await evaluate(script);
        if (!point) return false;
        for (const type of ['mousePressed', 'mouseReleased'] as const) {
          await cdp.send('Input.dispatchMouseEvent', { type, ...point, button: 'left', clickCount: 1 });
        }
        // A click that landed may have ended the document.
        return !(await evaluate('globalThis.missed').catch(() => false));
      }, PATIENCE);
    };
    return {
      cdp,
      evaluate,
      click,
      async type(target: string, text: string) {
        await click(target);
        await evaluate('document.activeElement.select()');
        await cdp.send('Input.insertText', { text });
      },
      shows: (text: string) =>
        vi.waitUntil(() => evaluate(`document.body?.innerText.includes(${JSON.stringify(text)})`), PATIENCE),
      close: () => root.send('Target.closeTarget', { targetId }),
    };
  }

  const open = async (url: string) => attach((await root.send('Target.createTarget', { url })).targetId);
  const quit = async () => {
    root.send('Browser.close').catch(() => child.kill('SIGKILL'));
    await exited;
  };
  return {
    folder,
    root,
    open,
    popup: () => open(`${origin}/popup.html`),
    /** Takes up a tab that is already open, by part of its URL. */
    page: async (part: string) => attach((await find((url) => url.includes(part))).targetId),
    /** Runs a script in the extension's worker, where the `chrome.*` APIs tell what the browser shows. */
    async inWorker(expression: string) {
      const worker = await attach((await find((url) => url === `${origin}/background.js`)).targetId);
      await vi.waitUntil(() => worker.evaluate('Boolean(globalThis.chrome?.tabs)'), PATIENCE);
      return worker
        .evaluate(expression)
        .finally(() => root.send('Target.detachFromTarget', { sessionId: worker.cdp.id }));
    },
    /** Ends the browser and keeps its profile. */
    quit,
    async close() {
      await quit();
      await removeFolder(folder);
    },
  };
}
