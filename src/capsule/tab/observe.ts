/** Reads a page at a step: its DOM, its accessibility tree and its picture. */
import type { Protocol } from 'devtools-protocol';
import type { Frame } from '../../browser/frames.js';
import { fromChild, retryOnNavigation } from '../../browser/reading/snapshots.js';
import type { TabCall } from '../../browser/tab-call.js';
import { hasCode, TabwrightError } from '../../errors.js';
import { captureStill } from '../../testing/visual/still.js';
import type { PageReading } from '../file/draft.js';
import { pathOf } from './tab-group.js';

/** How long a step waits for open requests, and for the picture to hold still. */
export const STEP_BUDGET_MS = 10_000;
const MAX_ELEMENTS = 50_000;
const MAX_HTML_CHARS = 15_000_000;
const PASSING_PROPERTIES = new Set([
  'focused',
  'focusable',
  'settable',
  'editable',
  'live',
  'atomic',
  'relevant',
  'busy',
  'root',
  'url',
]);
const UNLISTED_ROLES = new Set(['InlineTextBox', 'LineBreak', 'none', 'generic']);

interface Hints {
  /** The picture that is expected. */
  like?: Buffer | undefined;
  /** A reading since which nothing has run in the page. */
  earlier?: PageReading | undefined;
  takesPicture?: boolean | undefined;
}

export async function observe(
  turn: TabCall,
  masks: string[],
  budgetMs: number,
  { like, earlier, takesPicture = true }: Hints = {},
): Promise<PageReading> {
  const { dialog, url } = turn.tab;
  if (dialog) {
    const text = `${dialog.type} dialog ${JSON.stringify(dialog.message)}`;
    return { url, dom: `<!-- ${text} -->`, accessibility: text, screenshot: Buffer.alloc(0), warnings: [] };
  }
  const { dom, accessibility } = await retryOnNavigation(turn, async () => {
    const dom = ofBearableSize(await inEachFrame(turn, htmlOf));
    return dom === earlier?.dom ? earlier : { dom, accessibility: await inEachFrame(turn, treeOf) };
  });
  if (dom === earlier?.dom) return { ...earlier, url };
  if (!takesPicture) return { url, dom, accessibility, screenshot: Buffer.alloc(0), warnings: [] };
  const context = { turn: async () => turn, first: undefined, waitMs: budgetMs };
  const { png, warnings } = await captureStill(context, { masks, like }, (still) => still).catch((error) => {
    if (hasCode(error, 'TIMEOUT')) return { png: Buffer.alloc(0), warnings: [`quiescence_timeout: ${error.reason}`] };
    throw error;
  });
  return { url, dom, accessibility, screenshot: png, warnings };
}

/** The accessibility tree comes in one message, at about a kilobyte for each element. */
function ofBearableSize(html: string): string {
  if (html.length <= MAX_HTML_CHARS && (html.match(/<[a-z]/gi)?.length ?? 0) <= MAX_ELEMENTS) return html;
  const reason = `A step holds a page of ${MAX_ELEMENTS} elements and ${MAX_HTML_CHARS} characters of HTML at most.`;
  throw new TabwrightError('LIMIT', reason, 'Take the step where the page shows less.');
}

async function inEachFrame(turn: TabCall, read: (turn: TabCall, frame: Frame) => Promise<string>): Promise<string> {
  const placed = turn.tab.frames.all().map((frame) => ({ frame, place: pathOf(turn.tab, frame).join('.') }));
  placed.sort((a, b) => a.place.localeCompare(b.place, 'en', { numeric: true }));
  const texts = placed.map(async ({ frame, place }) =>
    place ? `<!-- frame ${place} -->\n${(await fromChild(read(turn, frame), 10_000)) ?? ''}` : read(turn, frame),
  );
  return (await Promise.all(texts)).join('\n');
}

async function htmlOf(turn: TabCall, frame: Frame): Promise<string> {
  const { executionContextId: contextId } = frame.world
    ? { executionContextId: frame.world.id }
    : await turn.sendTo(frame.cdp, 'Page.createIsolatedWorld', { frameId: frame.id });
  const { result } = await turn.sendTo(frame.cdp, 'Runtime.evaluate', { expression: 'document', contextId });
  const { objectId } = result;
  return (await turn.sendTo(frame.cdp, 'DOM.getOuterHTML', { objectId, includeShadowDOM: true })).outerHTML;
}

async function treeOf(turn: TabCall, frame: Frame): Promise<string> {
  const { nodes } = await turn.sendTo(frame.cdp, 'Accessibility.getFullAXTree', { frameId: frame.id });
  const byId = new Map(nodes.map((node) => [node.nodeId, node]));
  const lines: string[] = [];
  // Pages can nest deeper than the call stack.
  const stack = nodes.filter(({ parentId }) => !byId.has(parentId ?? '')).map((node) => ({ node, depth: 0 }));
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { node, depth } = next;
    const line = lineOf(node);
    if (line) lines.push(`${'  '.repeat(depth)}- ${line}`);
    for (const id of node.childIds?.toReversed() ?? []) {
      const child = byId.get(id);
      if (child) stack.push({ node: child, depth: depth + (line ? 1 : 0) });
    }
  }
  return lines.join('\n');
}

function lineOf({
  ignored,
  role,
  name,
  value,
  description,
  properties = [],
}: Protocol.Accessibility.AXNode): string | undefined {
  if (ignored || (UNLISTED_ROLES.has(role?.value) && (role?.value !== 'generic' || !name?.value))) return undefined;
  const states = properties
    .filter((each) => !PASSING_PROPERTIES.has(each.name) && each.value.value !== undefined)
    .map((each) => `[${each.name}=${each.value.value}]`)
    .sort();
  const words = [
    role?.value === 'StaticText' ? 'text' : role?.value,
    name?.value && JSON.stringify(name.value),
    ...states,
    description?.value && `[description=${JSON.stringify(description.value)}]`,
  ];
  return words.filter(Boolean).join(' ') + (value?.value === undefined ? '' : `: ${JSON.stringify(value.value)}`);
}
