/** Task spaces as one action, for MCP and the shell. Each calling session is an agent of its own. */
import * as z from 'zod';
import { type Action, defineAction, type Reply } from '../actions/action.js';
import type { Slot } from '../browser/session.js';
import { TabwrightError, toTabwrightError } from '../errors.js';
import { saveFile } from '../files/data-directory.js';
import { generatedStem } from '../files/names.js';
import { SpacesClient } from './client.js';
import type { Engine } from './profile.js';
import { stopReasonOf } from './refusal.js';
import { FIELDS, REQUESTS, type RequestName } from './requests.js';

const DESCRIPTION =
  "Long tasks in a window of the person's own Chrome, which they can take over. open {url} gives a spaceId. " +
  'page {spaceId,pageLabel="main",operation,params} works on a page: goto {url}, snapshot, click {target}, ' +
  'fill {target,text}, select {target,value}, press {key}, dialog {accept,text}, upload {target,paths}, ' +
  'download {target}, query {selector}, evaluate {expr}, act {steps}. A target is CSS, {ref,snapshotId} or ' +
  '{find:{role,name}}. For a sign-in, handoff, then wait-for-control: only the person resumes. End with finish {keep}.';

const Input = z.strictObject({
  action: z.enum(Object.keys(REQUESTS) as RequestName[]),
  ...z.object(FIELDS).partial().shape,
  // Their faults are refusals of the space, as in the SDK.
  url: z.string().optional(),
  pageLabel: z.string().optional(),
});

function render(data: unknown): string {
  if (typeof data === 'string') return data;
  const { text, dataUrl: _, ...fields } = data as Record<string, unknown>;
  if (typeof text !== 'string') return JSON.stringify(fields, null, 2);
  return typeof fields.snapshotId === 'string' ? `${text}\nsnapshotId: ${fields.snapshotId}` : text;
}

/** Errors cross these faces as a code and a text, so the text names the reason. */
function withReason(caught: unknown): TabwrightError {
  const error = toTabwrightError(caught);
  const reason = stopReasonOf(caught);
  return reason ? new TabwrightError(error.code, `${error.message} (reason: ${reason})`) : error;
}

export function spacesAction(engine: Engine): Action {
  const clientOf: Slot<SpacesClient> = (session) => {
    const client = new SpacesClient(engine, { client: 'tabwright', sessionId: session.id });
    session.closed.addEventListener('abort', () => void client.close());
    return client;
  };
  return defineAction({
    name: 'spaces',
    description: DESCRIPTION,
    manual: {
      action: '[What to do](library.md#task-spaces)',
      spaceId: 'From `open`',
      url: 'For `open` and `new-page`',
      label: "The space's name in the popup",
      leaseMs: 'How long the space outlives its last call (default: 900000)',
      notifications: 'Tell the person of hand-offs, progress and the finish',
      reportIntervalMs: 'The least time between notices of progress (default: 300000)',
      pageLabel: 'The page (default: main)',
      tabId: 'The tab to `adopt`',
      message: 'For `report`',
      keep: 'The pages that `finish` leaves open (default: all)',
      operation: 'For `page`: [the operation](library.md#pages-of-a-space)',
      params: "The operation's arguments and options",
    },
    input: Input,
    effect: 'act',
    verdict: 'none',
    selectors: [],
    replay: { as: 'nothing' },
    timing: 'open',
    immediate: true,
    quiet: true,
    unbounded: () => true,
    async run(context, { action, ...fields }): Promise<unknown> {
      const { session, signal, timeoutMs: timeout } = context;
      // Params may hold what is typed into a password field.
      context.journalAs({ action, spaceId: fields.spaceId, operation: fields.operation });
      const timed = action === 'page' ? { params: { timeout, ...fields.params } } : { timeout };
      const request = action === 'page' || action.startsWith('wait-') ? { ...fields, ...timed } : fields;
      const answer = await session
        .state(clientOf)
        .call(action, request, signal)
        .catch((error) => Promise.reject(withReason(error)));
      if (action !== 'page') return answer;
      const { data, images } = answer as Reply;
      const [image] = images;
      if (!image) return data;
      context.attach(image);
      // A shell shows no picture, so it needs the file.
      const name = `${generatedStem('screenshot')}.${image.mimeType.replace('image/', '')}`;
      const { path } = await saveFile(session.config.dataDir, 'screenshots', name, image.data);
      return { ...(data as object), path };
    },
    render,
  });
}
