/** Puts the clockwork script into each new document of some processes, and calls it there. */

import { within } from '../../async/waiting.js';
import { CdpError, type CdpSession, ignoreGone } from '../../browser/cdp.js';
import type { Frame } from '../../browser/frames.js';
import { loadPageScript } from '../../browser/page-scripts.js';
import { TabwrightError } from '../../errors.js';
import {
  CLOCKWORK_BINDING,
  CLOCKWORK_KEY,
  type Clockwork,
  type ClockworkStart,
  type Notice,
} from '../../protocol/capsule/clockwork.js';
import type { TabGroup } from './tab-group.js';

export const ANSWER_MS = 30_000;
const CLOCKWORK = `globalThis[Symbol.for(${JSON.stringify(CLOCKWORK_KEY)})]`;

type Added = Promise<{ identifier: string }>;
type World = { cdp: CdpSession; id: number; uniqueId: string };

export class ClockworkClient {
  documentsMade = 0;
  readonly #source = loadPageScript('clockwork');
  readonly #scripts = new Map<CdpSession, { clockwork?: Added; start?: Added }>();
  /** The page's own world in each frame. */
  readonly #worlds = new Map<string, World>();
  readonly #stops: (() => void)[] = [];

  constructor(
    private readonly tabs: TabGroup,
    readonly start: ClockworkStart,
    private readonly onNotice: (notice: Notice, frame: Frame) => void,
  ) {}

  install(cdp: CdpSession): Promise<unknown> {
    const forget = (isGone: (world: World) => boolean): void => {
      for (const [frameId, world] of this.#worlds) if (isGone(world)) this.#worlds.delete(frameId);
    };
    this.#stops.push(
      cdp.on('Runtime.executionContextCreated', ({ context: { id, uniqueId, auxData } }) => {
        if (!auxData?.isDefault) return;
        this.#worlds.set(auxData.frameId, { cdp, id, uniqueId });
        this.documentsMade++;
      }),
      cdp.on('Runtime.executionContextDestroyed', (gone) =>
        forget(({ uniqueId }) => uniqueId === gone.executionContextUniqueId),
      ),
      cdp.on('Runtime.executionContextsCleared', () => forget((world) => world.cdp === cdp)),
      cdp.on('Runtime.bindingCalled', ({ name, payload, executionContextId }) => {
        const [frameId = ''] =
          [...this.#worlds].find(([, world]) => world.cdp === cdp && world.id === executionContextId) ?? [];
        const frame = this.tabs.frame(frameId);
        if (name === CLOCKWORK_BINDING && frame) this.onNotice(JSON.parse(payload), frame);
      }),
    );
    cdp.onClose(() => {
      this.#scripts.delete(cdp);
      forget((world) => world.cdp === cdp);
    });
    const bound = cdp.send('Runtime.addBinding', { name: CLOCKWORK_BINDING });
    const clockwork = cdp.send('Page.addScriptToEvaluateOnNewDocument', { source: this.#source });
    this.#scripts.set(cdp, { clockwork });
    return Promise.all([bound, clockwork, this.#sendStart(cdp), ...setFreshBrowser(cdp, true)]);
  }

  /** With `release`, the present documents get real time back. */
  uninstall(release: boolean): Promise<unknown> {
    for (const stop of this.#stops) stop();
    const undone = [...this.#scripts].flatMap(([cdp, scripts]) => [
      ...Object.values(scripts).map(async (added) => cdp.send('Page.removeScriptToEvaluateOnNewDocument', await added)),
      cdp.send('Runtime.removeBinding', { name: CLOCKWORK_BINDING }),
      ...setFreshBrowser(cdp, false),
    ]);
    const released = (release ? [...this.#worlds.values()] : []).map(({ cdp, uniqueId }) =>
      cdp.send('Runtime.evaluate', { expression: `${CLOCKWORK}?.release('real')`, uniqueContextId: uniqueId }),
    );
    return Promise.allSettled([...undone, ...released]);
  }

  /** A document needs the time before its first script, so the script that gives it is replaced whenever it moves. */
  changeStart(change: Partial<ClockworkStart>): Promise<unknown> {
    Object.assign(this.start, change);
    return Promise.all([...this.#scripts.keys()].map((cdp) => this.#sendStart(cdp)));
  }

  async call<Method extends keyof Clockwork>(
    frame: Frame,
    method: Method,
    ...args: Parameters<Clockwork[Method]>
  ): Promise<unknown> {
    const { tabs } = this;
    const turn = tabs.turnOf(frame);
    // A document is announced a little before its world, and one round trip brings the rest of the news.
    if (!this.#worlds.has(frame.id) && !frame.navigation)
      await within(ANSWER_MS, tabs.unlessInterrupted(turn.sendTo(frame.cdp, 'Runtime.evaluate', { expression: '0' })));
    const world = this.#worlds.get(frame.id);
    if (!world) return undefined;
    const sent = turn.sendTo(world.cdp, 'Runtime.callFunctionOn', {
      functionDeclaration: `(...args) => ${CLOCKWORK}?.${method}(...args)`,
      arguments: args.map((value) => ({ value })),
      uniqueContextId: world.uniqueId,
      awaitPromise: true,
      returnByValue: true,
    });
    // A document that is replaced meanwhile has done something.
    const answered = sent.then(
      ({ result }) => ({ value: result.value }),
      (error) => (error instanceof CdpError || tabs.isInterruption(error) ? { value: true } : Promise.reject(error)),
    );
    const answer = await within(ANSWER_MS, answered);
    if (answer) return answer.value;
    throw new TabwrightError('TIMEOUT', `The page did not answer within ${ANSWER_MS} ms.`);
  }

  async #sendStart(cdp: CdpSession): Promise<void> {
    const scripts = this.#scripts.get(cdp) ?? {};
    const earlier = scripts.start;
    const source = `${CLOCKWORK}?.start(${JSON.stringify(this.start)})`;
    scripts.start = cdp.send('Page.addScriptToEvaluateOnNewDocument', { source });
    const removed = earlier?.then((added) => cdp.send('Page.removeScriptToEvaluateOnNewDocument', added));
    await Promise.all([scripts.start, removed]).catch(ignoreGone);
  }
}

/** Every request must reach the gate, and pictures must not depend on the system's scroll bars. */
function setFreshBrowser(cdp: CdpSession, is: boolean): Promise<unknown>[] {
  return [
    cdp.send('Network.setCacheDisabled', { cacheDisabled: is }),
    cdp.send('Network.setBypassServiceWorker', { bypass: is }),
    cdp.send('Emulation.setScrollbarsHidden', { hidden: is }),
  ].map((sent) => sent.catch(ignoreGone));
}
