/** Handles on a page's objects that last for one piece of work. */
import type { Protocol } from 'devtools-protocol';
import { AGENT_GLOBAL } from '../../protocol/page.js';
import { ignoreGone } from '../cdp.js';
import type { Frame } from '../frames.js';
import { DocumentGone, type TabCall } from '../tab-call.js';

const objectGroup = 'debug';

export class PageObjects {
  constructor(
    readonly turn: TabCall,
    readonly frame: Frame,
  ) {}

  /** The element that was picked last, or one that an explanation blames, as the isolated world sees it. */
  async element(index?: number): Promise<string> {
    const uniqueContextId = this.frame.world?.uniqueId;
    if (!uniqueContextId) throw new DocumentGone();
    const request = index === undefined ? { method: 'target', args: [] } : { method: 'explained', args: [index] };
    const { result } = await this.turn.sendTo(this.frame.cdp, 'Runtime.callFunctionOn', {
      functionDeclaration: `(request) => ${AGENT_GLOBAL}.invoke(request)`,
      arguments: [{ value: request }],
      uniqueContextId,
      objectGroup,
    });
    if (result.subtype !== 'node' || !result.objectId) throw new DocumentGone();
    return result.objectId;
  }

  /** The element that was picked last, as the page's own scripts see it. */
  async targetInPage(): Promise<string> {
    const { turn, frame } = this;
    const { node } = await turn.sendTo(frame.cdp, 'DOM.describeNode', { objectId: await this.element() });
    const { object } = await turn.sendTo(frame.cdp, 'DOM.resolveNode', { backendNodeId: node.backendNodeId });
    const { objectId } = await this.call(object.objectId ?? '', 'function () { return this; }');
    // The extension lets no group be named above, so that handle is traded for one in ours.
    frame.cdp.send('Runtime.releaseObject', { objectId: object.objectId ?? '' }).catch(ignoreGone);
    return objectId ?? '';
  }

  async call(objectId: string, work: unknown, returnByValue = false): Promise<Protocol.Runtime.RemoteObject> {
    const params = { objectId, functionDeclaration: String(work), returnByValue, objectGroup };
    const { result, exceptionDetails } = await this.turn.sendTo(this.frame.cdp, 'Runtime.callFunctionOn', params);
    return exceptionDetails ? { type: 'undefined' } : result;
  }

  properties(objectId: string): Promise<Protocol.Runtime.GetPropertiesResponse> {
    return this.turn.sendTo(this.frame.cdp, 'Runtime.getProperties', { objectId, ownProperties: true });
  }

  release(): void {
    this.frame.cdp.send('Runtime.releaseObjectGroup', { objectGroup }).catch(ignoreGone);
  }
}
