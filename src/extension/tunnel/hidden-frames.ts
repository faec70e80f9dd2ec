/** Keeps pictures and input away from hidden frames, through the elements of the top process that hold them. */
import type { Protocol } from 'devtools-protocol';
import type { Attachment } from '../debugger/attachment.js';
import { Refusal } from '../refusal.js';
import type { Params } from './command-filter.js';

/** An animation changes no markup, and ends by itself if the debugger is lost. Important styles outrank it. */
const MASK = `function (id) {
  this.animate({ opacity: [0, 0], clipPath: ['inset(50%)', 'inset(50%)'] }, { id, duration: 60000 });
  const { opacity, clipPath } = getComputedStyle(this);
  return !this.isConnected || opacity === '0' || clipPath === 'inset(50%)';
}`;
const UNMASK = 'function (id) { for (const each of this.getAnimations()) if (each.id === id) each.cancel(); }';
const HAS_FOCUS = 'function () { return this.getRootNode().activeElement === this; }';
const IS_AT = `function (x, y) {
  for (let view = window; view.frameElement; view = view.parent) {
    const { left, top } = view.frameElement.getBoundingClientRect();
    x -= left;
    y -= top;
  }
  return this.getRootNode().elementFromPoint(x, y) === this;
}`;

export function cannotMask(): Refusal {
  const reason = 'sensitive_page: a payment or sign-in frame could not be left out of the picture.';
  return new Refusal('SENSITIVE_PAGE', reason, 'Take a snapshot instead.');
}

export class HiddenFrames {
  constructor(
    private readonly attachment: Attachment,
    private readonly frameIds: string[],
  ) {}

  async masked<Result>(takePicture: () => Promise<Result>): Promise<Result> {
    const id = crypto.randomUUID();
    try {
      if (!(await this.#onOwners(MASK, id)).every(Boolean)) throw cannotMask();
      return await takePicture();
    } finally {
      await this.#onOwners(UNMASK, id);
    }
  }

  /** Whether a press or a key would go to one of the frames. Tab may pass, since it leads out again. */
  async wouldGet(method: string, { type, key, x, y }: Params): Promise<boolean> {
    const isText = method === 'Input.insertText' || (/^(keyDown|rawKeyDown|char)$/.test(String(type)) && key !== 'Tab');
    if (isText) return (await this.#onOwners(HAS_FOCUS)).some(Boolean);
    return type === 'mousePressed' && (await this.#onOwners(IS_AT, x, y)).some(Boolean);
  }

  #onOwners(functionDeclaration: string, ...values: unknown[]): Promise<unknown[]> {
    const send = <Result>(method: string, params: Params): Promise<Result> =>
      this.attachment.send(undefined, method, params) as Promise<Result>;
    const call = async (frameId: string): Promise<unknown> => {
      const { backendNodeId } = await send<Protocol.DOM.GetFrameOwnerResponse>('DOM.getFrameOwner', { frameId });
      const { objectId } = (await send<Protocol.DOM.ResolveNodeResponse>('DOM.resolveNode', { backendNodeId })).object;
      const params = { objectId, functionDeclaration, arguments: values.map((value) => ({ value })) };
      const { result } = await send<Protocol.Runtime.CallFunctionOnResponse>('Runtime.callFunctionOn', params);
      await send('Runtime.releaseObject', { objectId });
      return result.value;
    };
    // A frame that has just gone gives no answer, which counts as not masked.
    return Promise.all(this.frameIds.map((frameId) => call(frameId).catch(() => undefined)));
  }
}
