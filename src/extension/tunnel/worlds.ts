import type { Protocol } from 'devtools-protocol';
import type { Params } from './command-filter.js';

interface World {
  id: number;
  uniqueId: string;
  frameId: string;
  isDefault: boolean;
}

/**
 * The script contexts of one CDP session. A script is tied to the document that was checked, by its context's unique
 * id, so that one sent during a navigation cannot run in the page that arrives.
 */
export class Worlds {
  #worlds: World[] = [];
  readonly #origins = new Map<string, string>();

  constructor(
    readonly topFrameId: string,
    /** The address that the session's top frame last loaded. */
    public url: string,
  ) {}

  get origin(): string {
    return this.#origins.get(this.topFrameId) ?? this.url;
  }

  note(method: string, params: unknown): void {
    if (method === 'Runtime.executionContextCreated') {
      const { id, uniqueId, origin, auxData } = (params as Protocol.Runtime.ExecutionContextCreatedEvent).context;
      const frameId = auxData?.frameId ?? this.topFrameId;
      this.#worlds.push({ id, uniqueId, frameId, isDefault: auxData?.isDefault === true });
      if (auxData?.isDefault) this.#origins.set(frameId, origin);
    } else if (method === 'Runtime.executionContextDestroyed') {
      const { executionContextUniqueId } = params as Protocol.Runtime.ExecutionContextDestroyedEvent;
      this.#worlds = this.#worlds.filter(({ uniqueId }) => uniqueId !== executionContextUniqueId);
    } else if (method === 'Runtime.executionContextsCleared') this.#worlds = [];
    else if (method === 'Page.frameNavigated') {
      const { frame } = params as Protocol.Page.FrameNavigatedEvent;
      if (frame.id === this.topFrameId) this.url = frame.url;
    } else if (method === 'Page.frameDetached')
      this.#origins.delete((params as Protocol.Page.FrameDetachedEvent).frameId);
  }

  /** The parameters with their context pinned, and the origin and frame of that context if the command names one. */
  pin(method: string, params: Params): { params: Params; origin: string; frameId: string } {
    const namesWorld =
      method === 'DOM.resolveNode' || (/^Runtime\.(evaluate|callFunctionOn)$/.test(method) && !params.objectId);
    if (!namesWorld) return { params, origin: this.origin, frameId: this.topFrameId };
    const { contextId, ...rest } = params;
    const id = contextId ?? params.executionContextId;
    const world = this.#worlds.findLast((each) => {
      if (params.uniqueContextId) return each.uniqueId === params.uniqueContextId;
      return id === undefined ? each.isDefault && each.frameId === this.topFrameId : each.id === id;
    });
    if (!world) throw new Error('Cannot find context with specified id');
    const pinned =
      method === 'DOM.resolveNode' ? { executionContextId: world.id } : { uniqueContextId: world.uniqueId };
    return {
      params: { ...rest, ...pinned },
      origin: this.#origins.get(world.frameId) ?? this.origin,
      frameId: world.frameId,
    };
  }
}
