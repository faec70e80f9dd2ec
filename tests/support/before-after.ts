/**
 * Judges a reply by what the browser itself saw: the pixels before and after, and the requests. It has a DevTools
 * connection of its own, and shares no code with the product.
 */
import { once } from 'node:events';
import { PNG } from 'pngjs';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { type Agent, type Input, testAgent } from './mcp.js';
import { testChromium } from './processes.js';

export interface Judgement {
  reply: string;
  saidNoChange: boolean;
  /** How many pixels differ, with the pointer and the focus put back. Counted only if asked for or if in doubt. */
  pixels: number;
  /** `METHOD /path` of each request other than a GET. */
  writes: string[];
}

export interface JudgeOptions {
  /** CSS for the parts that change by themselves. */
  busy?: string;
  /** Paths that the page writes to by itself. */
  polled?: string[];
  /** Count the pixels even if the reply tells of a change. That moves the pointer and the focus, as apps may notice. */
  always?: boolean;
}

export interface Judge {
  agent: Agent;
  /** Does an action in the agent's only tab. Throws if the reply says "No change" and the browser saw one. */
  act(name: string, input: Input, options?: JudgeOptions): Promise<Judgement>;
}

/** The sum of the channels' differences up to which a pixel counts as the same. */
const TOLERANCE = 24;
/** A repaint can smooth an icon's edges anew, so a difference this faint counts only over an area. */
const FAINT = { gap: 96, pixels: 100 };

/** Runs in a world of its own. The caret blinks, and transitions take time, so neither may be in a picture. */
const HELPER = `globalThis.judge ??= (() => {
  let pointer = { x: 0, y: 0 }, focus, ring, caret;
  addEventListener('pointermove', ({ clientX: x, clientY: y }) => { pointer = { x, y }; }, true);
  const focused = (root = document) => { const each = root.activeElement; return each?.shadowRoot?.activeElement ? focused(each.shadowRoot) : each; };
  const roots = (root = document) => [root, ...[...root.querySelectorAll('*')].flatMap((each) => each.shadowRoot ? roots(each.shadowRoot) : [])];
  const frame = () => new Promise(requestAnimationFrame);
  return {
    note() { focus = focused(); ring = focus?.matches(':focus-visible'); return pointer; },
    refocus() { if (focused() === focus) return; focused()?.blur(); focus?.focus({ preventScroll: true, focusVisible: ring }); },
    async still(busy) {
      await frame();
      const isEnding = (each) => each.playState === 'running' && each.effect.getComputedTiming().endTime < 2000;
      const deadline = performance.now() + 3000;
      while (roots().some((root) => root.getAnimations().some(isEnding)) && performance.now() < deadline) await frame();
      caret = focused()?.animate({ caretColor: ['transparent', 'transparent'] }, 1e6);
      await frame();
      return busy ? [...document.querySelectorAll(busy)].map((each) => each.getBoundingClientRect().toJSON()) : [];
    },
    release() { caret?.cancel(); },
  };
})()`;

type Box = { left: number; top: number; right: number; bottom: number };

/** Starts a browser, and an agent in it, for the current test. */
export async function testJudge(env?: Record<string, string>): Promise<Judge> {
  // Repainting only a part of a tile can smooth the edges there otherwise than repainting all of it.
  const url = await testChromium([
    '--disable-partial-raster',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ]);
  const agent = await testAgent({ args: ['--cdp', url], env });
  const { send, requests } = await connect(url);
  const sessions = new Map<string, string>();

  async function attach() {
    const { targetInfos } = await send('Target.getTargets');
    const { targetId } = targetInfos.find((each) => each.type === 'page' && each.url.startsWith('http'));
    if (!sessions.has(targetId))
      sessions.set(targetId, (await send('Target.attachToTarget', { targetId, flatten: true })).sessionId);
    const page = (method: string, params = {}) => send(method, params, sessions.get(targetId));
    await page('Network.enable');
    const world = await page('Page.createIsolatedWorld', { frameId: targetId, worldName: 'judge' });
    const run = async (code: string) => {
      const options = { contextId: world.executionContextId, awaitPromise: true, returnByValue: true };
      const { result, exceptionDetails } = await page('Runtime.evaluate', {
        expression: `${HELPER}; ${code}`,
        ...options,
      });
      if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
      return result.value;
    };
    const picture = async (busy = '') => {
      const masks: Box[] = await run(`judge.still(${JSON.stringify(busy)})`);
      const { data } = await page('Page.captureScreenshot', { optimizeForSpeed: true });
      await run('judge.release()');
      return { data, masks };
    };
    return { page, run, picture };
  }

  async function act(name: string, input: Input, { busy, polled = [], always }: JudgeOptions = {}) {
    const { page, run, picture } = await attach();
    const pointer = await run('judge.note()');
    const before = await picture(busy);
    requests.length = 0;
    const reply = await agent.call(name, input);
    const saidNoChange = reply.includes('No change seen yet');
    let pixels = 0;
    if (saidNoChange || always) {
      await page('Input.dispatchMouseEvent', { type: 'mouseMoved', ...pointer });
      await run('judge.refocus()');
      const after = await picture(busy);
      pixels = differing(before.data, after.data, [...before.masks, ...after.masks]);
    }
    const writes = requests
      .filter(({ method, path }) => method !== 'GET' && !polled.includes(path))
      .map(({ method, path }) => `${method} ${path}`);
    if (saidNoChange && (pixels || writes.length))
      throw new Error(`${pixels} pixels changed and [${writes}] were sent, but ${name} replied:\n${reply}`);
    return { reply, saidNoChange, pixels, writes };
  }
  return { agent, act };
}

async function connect(url: string) {
  const version = await fetch(`${url}/json/version`);
  const socket = new WebSocket(((await version.json()) as { webSocketDebuggerUrl: string }).webSocketDebuggerUrl);
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  const requests: { method: string; path: string }[] = [];
  let lastId = 0;
  socket.on('message', (data) => {
    const { id, method, params, result, error } = JSON.parse(String(data));
    if (id) socket.emit(`answer ${id}`, result, error);
    if (method === 'Network.requestWillBeSent')
      requests.push({ method: params.request.method, path: new URL(params.request.url).pathname });
  });
  const send = async (method: string, params = {}, sessionId?: string) => {
    socket.send(JSON.stringify({ id: ++lastId, method, params, sessionId }));
    const [result, error] = await once(socket, `answer ${lastId}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };
  return { send, requests };
}

function differing(first: string, second: string, masks: Box[]): number {
  if (first === second) return 0;
  const a = PNG.sync.read(Buffer.from(first, 'base64'));
  const b = PNG.sync.read(Buffer.from(second, 'base64'));
  let count = 0;
  let largest = 0;
  for (let at = 0; at < a.data.length; at += 4) {
    const gap = (channel: number) => Math.abs(a.data[at + channel] - b.data[at + channel]);
    const total = gap(0) + gap(1) + gap(2);
    if (total <= TOLERANCE) continue;
    const x = (at / 4) % a.width;
    const y = Math.floor(at / 4 / a.width);
    if (masks.some((box) => x >= box.left - 1 && x <= box.right && y >= box.top - 1 && y <= box.bottom)) continue;
    count++;
    largest = Math.max(largest, total);
  }
  return largest > FAINT.gap || count > FAINT.pixels ? count : 0;
}
