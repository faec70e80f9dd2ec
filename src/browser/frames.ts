import type { Protocol } from 'devtools-protocol';
import { AGENT_WORLD } from '../protocol/page.js';
import type { CdpSession } from './cdp.js';

export class Frame {
  url = '';
  origin = '';
  mimeType = '';
  /** Whether the document is the answer to a POST. */
  isPosted = false;
  /** The loader of the last request for a document, if that was a POST. */
  postedBy: string | undefined;
  /** The isolated world of the frame's current document. */
  world: { id: number; uniqueId: string } | undefined;
  /** `requested` may still come to nothing; `started` ends in a new document or a stop. */
  navigation: 'requested' | 'started' | undefined;
  /** The loader of the navigation that started last. */
  loaderId: string | undefined;
  /** Whether the document loaded after we attached, and so gets its world unasked. */
  scripted = false;
  /** The world of the parent that has been told which of its elements holds this frame. */
  linkedTo: string | undefined;
  /** Whether the frame was part of the last view. */
  shown = false;
  /** Why the extension last kept the frame from the agent. */
  hidden: 'sensitive' | 'ungranted' | undefined;
  /** The stretches of ref numbers that the current document gave out. */
  refRanges: [from: number, to: number][] = [];

  constructor(
    readonly id: string,
    public cdp: CdpSession,
    public parent: Frame | undefined,
  ) {}

  noteRefs(from: number, to: number): void {
    const last = this.refRanges.at(-1);
    if (last?.[1] === from) last[1] = to;
    else if (to > from && this.refRanges.push([from, to]) > 2000) this.refRanges.shift();
  }

  /** This frame and each around it, innermost first. */
  lineage(): Frame[] {
    return [this, ...(this.parent?.lineage() ?? [])];
  }
}

/** The one owner of a tab's frame tree, across all the processes that draw it. */
export class Frames {
  readonly main: Frame;
  readonly #byId = new Map<string, Frame>();

  constructor(
    id: string,
    cdp: CdpSession,
    private readonly onChange: () => void,
  ) {
    this.main = new Frame(id, cdp, undefined);
    this.#byId.set(id, this.main);
  }

  get(id: string): Frame | undefined {
    return this.#byId.get(id);
  }

  /** The main frame comes first. */
  all(): Frame[] {
    return [...this.#byId.values()];
  }

  ownerOfRef(ref: number): Frame | undefined {
    return this.all().find((frame) => frame.refRanges.some(([from, to]) => ref >= from && ref < to));
  }

  /** Notes a frame that has moved to a process of its own. */
  adopt(id: string, cdp: CdpSession, parentId: string | undefined): void {
    const frame = this.#ensure(id, cdp, parentId);
    frame.cdp = cdp;
    this.#forgetDocument(frame);
  }

  addTree({ frame, childFrames = [] }: Protocol.Page.FrameTree, cdp: CdpSession): void {
    const known = this.#ensure(frame.id, cdp, frame.parentId);
    // A sandboxed `srcdoc` frame is not held on its way to a new process, so it may have arrived unannounced.
    const hasArrived = known.navigation === 'started' && known.loaderId === frame.loaderId;
    if (!known.url || hasArrived) place(known, frame);
    if (hasArrived) {
      known.navigation = undefined;
      this.onChange();
    }
    for (const child of childFrames) this.addTree(child, cdp);
  }

  watch(cdp: CdpSession): void {
    const update = (id: string, change: (frame: Frame) => void): void => {
      const frame = this.#byId.get(id);
      if (frame) change(frame);
      this.onChange();
    };
    const navigation = (id: string, state: Frame['navigation']): void =>
      update(id, (frame) => {
        frame.navigation = state;
      });
    cdp.on('Page.frameAttached', ({ frameId, parentFrameId }) => {
      this.#ensure(frameId, cdp, parentFrameId).cdp = cdp;
    });
    cdp.on(
      'Page.frameDetached',
      ({ frameId, reason }) => reason === 'remove' && update(frameId, (frame) => this.#remove(frame)),
    );
    cdp.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      if (disposition === 'currentTab') navigation(frameId, 'requested');
    });
    cdp.on('Page.frameStartedNavigating', ({ frameId, loaderId }) =>
      update(frameId, (frame) => Object.assign(frame, { loaderId, navigation: 'started' })),
    );
    cdp.on('Network.requestWillBeSent', ({ type, frameId = '', loaderId, request }) => {
      const frame = type === 'Document' ? this.#byId.get(frameId) : undefined;
      if (frame) frame.postedBy = request.method === 'POST' ? loaderId : undefined;
    });
    cdp.on('Tabwright.frameHidden', ({ frameId, why }) =>
      update(frameId, (frame) => Object.assign(frame, { hidden: why })),
    );
    cdp.on('Page.frameStoppedLoading', ({ frameId }) => {
      if (this.#byId.get(frameId)?.navigation === 'started') navigation(frameId, undefined);
    });
    cdp.on('Page.navigatedWithinDocument', ({ frameId, url }) =>
      update(frameId, (frame) => Object.assign(frame, { url, navigation: undefined })),
    );
    cdp.on('Page.frameNavigated', ({ frame: facts }) => {
      const frame = this.#ensure(facts.id, cdp, facts.parentId);
      for (const child of this.all()) if (child.parent === frame) this.#remove(child);
      place(frame, facts);
      frame.scripted = true;
      navigation(facts.id, undefined);
    });
    cdp.on('Runtime.executionContextCreated', ({ context }) => {
      if (context.name !== AGENT_WORLD) return;
      update(context.auxData.frameId, (frame) => Object.assign(frame, { cdp, world: context, refRanges: [] }));
    });
    cdp.on('Runtime.executionContextDestroyed', ({ executionContextUniqueId }) => {
      for (const frame of this.all())
        if (frame.world?.uniqueId === executionContextUniqueId) this.#forgetDocument(frame);
    });
    const forgetAll = (): void => {
      for (const frame of this.all()) if (frame.cdp === cdp) this.#forgetDocument(frame);
    };
    cdp.on('Runtime.executionContextsCleared', forgetAll);
    cdp.onClose(forgetAll);
  }

  #ensure(id: string, cdp: CdpSession, parentId: string | undefined): Frame {
    const frame = this.#byId.get(id) ?? new Frame(id, cdp, this.#byId.get(parentId ?? '') ?? this.main);
    this.#byId.set(id, frame);
    return frame;
  }

  #forgetDocument(frame: Frame): void {
    frame.world = undefined;
    frame.refRanges = [];
    this.onChange();
  }

  #remove(frame: Frame): void {
    for (const other of this.all()) if (other.lineage().includes(frame)) this.#byId.delete(other.id);
    this.#forgetDocument(frame);
  }
}

function place(frame: Frame, { url, urlFragment = '', unreachableUrl, mimeType, loaderId }: Protocol.Page.Frame): void {
  frame.mimeType = mimeType;
  frame.hidden = undefined;
  frame.isPosted = frame.postedBy === loaderId;
  frame.url = unreachableUrl ?? url + urlFragment;
  // Blank and `srcdoc` frames take their parent's origin.
  frame.origin = url.startsWith('about:') ? (frame.parent?.origin ?? url) : (URL.parse(url)?.origin ?? url);
}
