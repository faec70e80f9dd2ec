/** Hands files to a page: by their paths where the browser shares this disk, and else by their content. */
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import type { FileRequest } from '../../protocol/fields.js';
import { AGENT_GLOBAL, type Point } from '../../protocol/page.js';
import { ignoreGone } from '../cdp.js';
import type { Frame } from '../frames.js';
import type { TabCall } from '../tab-call.js';

const PIECE_BYTES = 3 * 2 ** 20;
const COPY = 1;

/** While `work` runs, a file chooser is announced in place of being shown. */
export async function interceptingChoosers<Value>(turn: TabCall, work: () => Promise<Value>): Promise<Value> {
  const { tab } = turn;
  const intercept = (enabled: boolean): Promise<unknown> =>
    Promise.all(
      [...tab.processes].map((cdp) => cdp.send('Page.setInterceptFileChooserDialog', { enabled }).catch(ignoreGone)),
    );
  tab.chooser = undefined;
  await turn.guard(intercept(true));
  try {
    return await work();
  } finally {
    void intercept(!tab.target.borrowed);
  }
}

/** Makes the input of the open chooser the one that gets the files. It need not be in the page. */
export async function takeChooser(turn: TabCall): Promise<{ frame: Frame; request: FileRequest } | undefined> {
  const { chooser, frames } = turn.tab;
  turn.tab.chooser = undefined;
  const frame = chooser && frames.get(chooser.frameId);
  if (!frame) return undefined;
  await turn.call(frame, 'endUpload');
  const node = { backendNodeId: chooser.backendNodeId, executionContextId: frame.world?.id };
  const { object } = await turn.sendTo(frame.cdp, 'DOM.resolveNode', node);
  const { result } = await turn.sendTo(frame.cdp, 'Runtime.callFunctionOn', {
    functionDeclaration: `(input) => ${AGENT_GLOBAL}.invoke({ method: 'takeFileInput', args: [input] })`,
    arguments: [{ objectId: object.objectId }],
    uniqueContextId: frame.world?.uniqueId,
    returnByValue: true,
  });
  return { frame, request: result.value };
}

export async function giveByPath(turn: TabCall, frame: Frame, files: string[], by: FileRequest['by']): Promise<void> {
  const objectId = await turn.handle(frame, 'fileInput');
  const { node } = await turn.sendTo(frame.cdp, 'DOM.describeNode', { objectId });
  await turn.sendTo(frame.cdp, 'DOM.setFileInputFiles', { files, backendNodeId: node.backendNodeId });
  if (by !== 'input') await turn.call(frame, 'giveFiles', by);
}

export async function giveByContent(
  turn: TabCall,
  frame: Frame,
  files: string[],
  by: FileRequest['by'],
): Promise<void> {
  const { default: mime } = await import('mime-types');
  for (const [index, file] of files.entries()) {
    const add = (base64: string): Promise<void> =>
      turn.call(frame, 'addFilePiece', index, basename(file), mime.lookup(file) || '', base64);
    await add('');
    for await (const piece of createReadStream(file, { highWaterMark: PIECE_BYTES }))
      await add(piece.toString('base64'));
  }
  await turn.call(frame, 'giveFiles', by);
}

/** A real drag from outside the browser, which lets go only over something that accepts it. */
export async function dropByPath(turn: TabCall, frame: Frame, files: string[], point: Point): Promise<void> {
  const drag = { ...point, data: { items: [], files, dragOperationsMask: COPY } };
  await turn.send('Input.dispatchDragEvent', { type: 'dragEnter', ...drag });
  // The first may only reach a zone that the page has just laid over itself.
  for (const _ of ['enter', 'over']) {
    await turn.call(frame, 'settle', { capMs: 0, frame: true });
    await turn.send('Input.dispatchDragEvent', { type: 'dragOver', ...drag });
  }
  const type = (await turn.call(frame, 'acceptsDrop')) ? 'drop' : 'dragCancel';
  await turn.send('Input.dispatchDragEvent', { type, ...drag });
}
