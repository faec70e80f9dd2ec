import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import * as z from 'zod';
import type { Frame } from '../../browser/frames.js';
import { aim, pick } from '../../browser/input/aim.js';
import { dropByPath, giveByContent, giveByPath, interceptingChoosers, takeChooser } from '../../browser/input/files.js';
import { observe } from '../../browser/person/observer.js';
import { beginTracking, type Outcome } from '../../browser/settling/settle.js';
import type { TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';
import { readableFileOrFolder } from '../../files/roots.js';
import type { FileRequest } from '../../protocol/fields.js';
import { quote } from '../../protocol/text.js';
import { type ActionContext, defineAction } from '../action.js';
import { selector } from '../input.js';
import { args, literal, type Support } from '../playwright.js';
import { act, clickOn } from '../pointing/pointer.js';
import { renderEffect, renderReport } from '../wording/report.js';
import type { FieldReport } from './read-back.js';

const CHOOSER_MS = 1000;
/** The page holds all of it in memory. */
const MOST_SENT_BYTES = 100 * 2 ** 20;
const DROP: FileRequest = { by: 'drop', multiple: true, directory: true, disabled: false };

const GIVE_FILES: Support = {
  functions: `async function giveFiles(page, target, paths, options) {
  await target.waitFor({ ...options, state: "attached" });
  const inner = target.locator("input[type=file]");
  if ((await inner.count()) === 1) return inner.setInputFiles(paths, options);
  const carrier = await target.evaluateHandle(() => {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
    return document.body.appendChild(input);
  });
  await carrier.setInputFiles(paths);
  await carrier.evaluate((input) => {
    input.remove();
    const files = [...input.files];
    window.showOpenFilePicker = async () => {
      input.isTaken = true;
      return files.map((file) => ({ kind: "file", name: file.name, getFile: async () => file }));
    };
  });
  await target.click({ ...options, trial: true });
  const opened = page.waitForEvent("filechooser", { timeout: 2000 }).catch(() => undefined);
  await target.click(options);
  const chooser = await opened;
  if (chooser) return chooser.setFiles(paths);
  if (await carrier.evaluate((input) => input.isTaken)) return;
  const isAccepted = await target.evaluate((zone, input) => {
    const dataTransfer = new DataTransfer();
    for (const file of input.files) dataTransfer.items.add(file);
    const send = (type) => !zone.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
    return ["dragenter", "dragover", "drop"].map(send)[1];
  }, carrier);
  expect(isAccepted, "the element should take files").toBe(true);
}`,
};

const CHOOSER: Support = { setUp: ['let chooser;'] };

interface Receiver {
  frame: Frame;
  label: string;
  request: FileRequest;
  /** What the click that was needed to find out did. */
  clicked?: Outcome;
}

/** An element that is no file input shows by a click how it takes files. If it opens nothing, it may take a drop. */
async function receiverOf(context: ActionContext, turn: TabCall, selector: string | undefined): Promise<Receiver> {
  const { first, waitMs } = context;
  if (!selector) {
    const open = await takeChooser(turn);
    if (open) return { ...open, label: 'the file chooser' };
    throw new TabwrightError('NOT_FOUND', 'No file chooser is open.', 'Give the selector of what takes the files.');
  }
  const { frame, label } = await pick(turn, { selector, first }, waitMs);
  const request = await turn.call(frame, 'beginUpload');
  if (request) return { frame, label, request };
  return interceptingChoosers(turn, async () => {
    const clicked = await clickOn(turn, { selector, first }, {}, waitMs);
    const picker = await turn.call(frame, 'openPicker');
    if (!picker) await turn.until(() => turn.tab.chooser !== undefined, CHOOSER_MS);
    return { frame, label, clicked, request: picker ?? DROP, ...(await takeChooser(turn)) };
  });
}

interface Given {
  path: string;
  /** Each file's name and size. A folder has several. */
  contents: { name: string; size: number }[];
  isFolder: boolean;
}

async function givenAt({ session }: ActionContext, named: string): Promise<Given> {
  const { path, files } = await readableFileOrFolder(named, session.config);
  const contents = await Promise.all(
    files.map(async (file) => ({ name: basename(file), size: (await stat(file)).size })),
  );
  return { path, contents, isFolder: files[0] !== path };
}

function checkFits(given: Given[], { label, request }: Receiver): void {
  const { by, multiple, directory, disabled } = request;
  const folders = given.filter(({ isFolder }) => isFolder).length;
  if (disabled) throw new TabwrightError('NOT_INTERACTABLE', `${label} is disabled.`);
  if (by === 'input' && directory && (folders !== 1 || given.length > 1))
    throw new TabwrightError('BAD_INPUT', `${label} takes one folder.`);
  if (folders && !directory) throw new TabwrightError('BAD_INPUT', `${label} takes files, and no folder.`);
  if (given.length > 1 && !multiple)
    throw new TabwrightError('BAD_INPUT', `${label} takes one file.`, 'Give one path.');
}

async function give(
  context: ActionContext,
  turn: TabCall,
  given: Given[],
  receiver: Receiver,
  selector = '',
): Promise<void> {
  const { frame, request } = receiver;
  const { isRemote, isPersonal } = turn.session.source;
  const paths = given.map(({ path }) => path);
  const bytes = given.flatMap(({ contents }) => contents).reduce((sum, { size }) => sum + size, 0);
  // What cannot be sent is named, in case the browser shares this disk after all. The read-back then tells.
  const isSent = isRemote && bytes <= MOST_SENT_BYTES && !given.some(({ isFolder }) => isFolder);
  if (request.by === 'drop') await turn.call(frame, 'watchDrop');
  turn.acted = true;
  if (isSent) return giveByContent(turn, frame, paths, request.by);
  // The extension decides whether a path may be named, and lets none into a drag.
  if (request.by !== 'drop' || isPersonal || isRemote) return giveByPath(turn, frame, paths, request.by);
  const { point } = await aim(turn, { selector, first: context.first, purpose: 'point' }, context.waitMs);
  return dropByPath(turn, frame, paths, point);
}

async function checkReceived(turn: TabCall, given: Given[], { frame, label, request }: Receiver): Promise<void> {
  const got = await turn.call(frame, 'gotFiles');
  if (!got.length && request.by === 'drop') {
    const reason = `${label} was clicked, but opened no file chooser, and it takes no dropped files.`;
    throw new TabwrightError('NOT_INTERACTABLE', reason, 'Give the file input, its button or its drop zone.');
  }
  // A dropped folder is one entry, which the page opens itself.
  const wanted = given.flatMap(({ contents, isFolder }) => (isFolder && request.by === 'drop' ? [] : contents));
  const lost = wanted.find(
    ({ name, size }) => !got.some((each) => each.isReadable && each.name === name && each.size === size),
  );
  if (!lost) return;
  const hint = turn.session.source.isRemote
    ? 'A browser on another machine takes files of 100 MB in all, and no folder.'
    : 'The browser may run on another machine, or be barred from that folder.';
  throw new TabwrightError(
    'VALUE_REJECTED',
    `${label} did not get ${quote(lost.name)} in a form that it can read.`,
    hint,
  );
}

export const upload = defineAction({
  name: 'browser_upload',
  description: 'Give files to a file input, its button or a drop zone.',
  manual: {
    about: 'What the page got is read back.',
    selector: 'A file input, a button that opens a chooser, or a drop zone. Without it, the chooser that is open',
    paths: 'Files, or a folder, within the [file roots](../operating/security.md#file-roots)',
  },
  input: z.strictObject({ selector: selector.optional(), paths: z.array(z.string().min(1)).min(1).max(100) }),
  effect: 'act',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright({ selector, paths }, code) {
      if (!selector) {
        code.needs(CHOOSER);
        code.beforePrevious('chooser = page.waitForEvent("filechooser");');
        return `await (await chooser).setFiles(${literal(paths)});`;
      }
      if (code.inputType() === 'file')
        return `await ${code.one()}.setInputFiles(${args(literal(paths), code.options())});`;
      code.needs(GIVE_FILES);
      return `await giveFiles(${args('page', code.one(), literal(paths), code.options())});`;
    },
  },
  timing: 'waits',
  async run(context, { selector, paths }): Promise<FieldReport> {
    const given = await Promise.all(paths.map((path) => givenAt(context, path)));
    const turn = await context.turn();
    const receiver = await receiverOf(context, turn, selector);
    const { frame, label, request, clicked } = receiver;
    const { world } = frame;
    let isRead = false;
    const check = async (): Promise<void> => {
      isRead = frame.world === world;
      if (isRead) await checkReceived(turn, given, receiver);
    };
    try {
      checkFits(given, receiver);
      await beginTracking(turn);
      const outcome = await act(turn, () => give(context, turn, given, receiver, selector), { check });
      const names = given.map(({ path }) => quote(basename(path))).join(', ');
      const done = request.by === 'drop' ? `Dropped ${names} on ${label}` : `Uploaded ${names} to ${label}`;
      return {
        ...outcome,
        lines: [...(clicked?.lines ?? []), ...outcome.lines],
        goneRefs: [...(clicked?.goneRefs ?? []), ...outcome.goneRefs],
        summary: isRead ? done : `${done}; the page moved on before it could be read back`,
        isExact: isRead && request.by !== 'drop',
      };
    } finally {
      await observe(turn.session, turn.tab, (later) => later.call(frame, 'endUpload'));
    }
  },
  // Some pages accept a drop anywhere, only to keep the browser from opening the file.
  render: (report, notes) => (report.isExact ? renderEffect(report) : renderReport(report, notes)),
});
