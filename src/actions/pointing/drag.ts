import * as z from 'zod';
import { aim, boxOf, pick, pointAt, pointsInTab, reachThroughFrames } from '../../browser/input/aim.js';
import { dragAlong, dragTo } from '../../browser/input/mouse.js';
import { beginTracking } from '../../browser/settling/settle.js';
import type { TabCall } from '../../browser/tab-call.js';
import { hasCode } from '../../errors.js';
import type { DropSide, Point } from '../../protocol/page.js';
import { type ActionContext, defineAction } from '../action.js';
import { selector } from '../input.js';
import { args, literal, type Support } from '../playwright.js';
import { type Report, renderReport } from '../wording/report.js';
import { act } from './pointer.js';

const LONGEST_PATH = 200;
/** A list that makes room as the pointer passes may move the target from under it. */
const DROP_CORRECTIONS = 3;

const DRAG_ALONG: Support = {
  functions: `async function dragAlong(page, path, within) {
  await within?.scrollIntoViewIfNeeded();
  const corner = within ? await within.boundingBox() : { x: 0, y: 0 };
  const [start, ...rest] = path.map(([x, y]) => [corner.x + x, corner.y + y]);
  await page.mouse.move(...start);
  await page.mouse.down();
  for (const point of rest) await page.mouse.move(...point, { steps: 5 });
  await page.mouse.up();
}`,
};

const DROP_BESIDE: Support = {
  functions: `async function dropBeside(page, source, target, side) {
  const sign = side === "before" ? -1 : 1;
  await source.hover();
  const from = await source.boundingBox();
  const first = await target.boundingBox();
  const [axis, size] = Math.abs(from.y - first.y) < first.height / 2 ? ["x", "width"] : ["y", "height"];
  await page.mouse.down();
  await page.mouse.move(from.x + from.width / 2 + 12, from.y + from.height / 2 + 6, { steps: 2 });
  for (let stops = 0, at; stops <= ${DROP_CORRECTIONS}; stops++) {
    await target.scrollIntoViewIfNeeded();
    const box = await target.boundingBox();
    const middle = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const offset = at ? (at[axis] - middle[axis]) * sign : 0;
    if (offset > 0 && offset < box[size] * 1.5) break;
    at = { ...middle, [axis]: middle[axis] + sign * box[size] * 0.3 };
    await page.mouse.move(at.x, at.y, { steps: 5 });
    await page.mouse.move(at.x, at.y);
  }
  await page.mouse.up();
}`,
};

async function along(
  context: ActionContext,
  turn: TabCall,
  path: Point[],
  source: string | undefined,
): Promise<Report> {
  let points = path;
  let label: string | undefined;
  if (source) {
    const { frame, ...target } = await aim(
      turn,
      { selector: source, first: context.first, purpose: 'point' },
      context.waitMs,
    );
    const corner = await turn.call(frame, 'pathOrigin', path);
    const inFrame = path.map(({ x, y }) => ({ x: corner.x + x, y: corner.y + y }));
    await reachThroughFrames(turn, frame, inFrame[0] ?? corner);
    points = await pointsInTab(turn, frame, inFrame);
    label = target.label;
  }
  const [from = { x: 0, y: 0 }, ...rest] = points;
  label ??= (await pointAt(turn, from)).label;
  await beginTracking(turn);
  const outcome = await act(turn, () => dragAlong(turn, [from, ...rest]));
  const ends = [path[0], path.at(-1)].map((point) => `${point?.x},${point?.y}`);
  return { ...outcome, summary: `Dragged on ${label} from ${ends.join(' to ')}` };
}

async function onto(context: ActionContext, turn: TabCall, from: string, to: string, side?: DropSide): Promise<Report> {
  const { first, waitMs } = context;
  const goal = { selector: to, first, purpose: 'point' } as const;
  const target = await aim(turn, goal, waitMs);
  const source = await aim(turn, { selector: from, first, purpose: 'point' }, waitMs);
  const middle = async (): Promise<Point> => {
    try {
      return (await aim(turn, goal, 0)).point;
    } catch (error) {
      // The thing being dragged often covers its goal.
      if (!hasCode(error, 'COVERED', 'NOT_INTERACTABLE')) throw error;
      const { x, y, width, height } = await boxOf(turn, (await pick(turn, goal, 0)).frame);
      return { x: x + width / 2, y: y + height / 2 };
    }
  };
  let stops = 0;
  let stop: Point | undefined;
  const nextStop = async (at?: Point): Promise<Point | undefined> => {
    if (!side) return at ? undefined : middle();
    if (stops++ > DROP_CORRECTIONS) return undefined;
    // Later stops keep to the element, although a list that renumbers its items would outdate a ref to it.
    if (!at) await pick(turn, goal, 0);
    stop = await turn.call(target.frame, 'dropPoint', side, stop);
    return stop && (await pointsInTab(turn, target.frame, [stop]))[0];
  };
  const outcome = await act(turn, () => dragTo(turn, source.point, nextStop, side !== undefined));
  return { ...outcome, summary: `Dragged ${source.label} ${side ?? 'to'} ${target.label}` };
}

export const drag = defineAction({
  name: 'browser_drag',
  description: 'Drag one element onto another, or along a path of [x,y] in sourceSelector or the viewport.',
  manual: {
    about: 'It does HTML5 and pointer drags.',
    sourceSelector: 'What to drag, or the element from whose top left corner `path` is measured',
    targetSelector: 'Where to drop it',
    position: 'Drop beside the target, as in a sortable list',
    path: `2 to ${LONGEST_PATH} points, in place of \`targetSelector\`. The button is pressed at the first and let go at the last`,
  },
  input: z
    .strictObject({
      sourceSelector: selector.optional(),
      targetSelector: selector.optional(),
      position: z.enum(['before', 'after']).optional(),
      path: z.array(z.array(z.number()).length(2)).min(2).max(LONGEST_PATH).optional(),
    })
    .refine(
      ({ sourceSelector, targetSelector, position, path }) =>
        path ? !targetSelector && !position : sourceSelector && targetSelector,
      'Give either sourceSelector and targetSelector, or a path with no targetSelector and no position',
    ),
  effect: 'act',
  verdict: 'none',
  selectors: ['sourceSelector', 'targetSelector'],
  replay: {
    as: 'input',
    capsule: 'logged',
    playwright({ sourceSelector, position, path }, code) {
      const source = sourceSelector ? code.one('sourceSelector') : '';
      if (path) {
        code.needs(DRAG_ALONG);
        return `await dragAlong(${args('page', literal(path), source)});`;
      }
      const target = code.one('targetSelector');
      if (!position)
        return `await ${source}.dragTo(${args(target, code.options({ steps: 5, force: code.force('sourceSelector') }))});`;
      code.needs(DROP_BESIDE);
      return `await dropBeside(page, ${source}, ${target}, ${literal(position)});`;
    },
  },
  timing: 'waits',
  async run(context, { sourceSelector, targetSelector = '', position, path }): Promise<Report> {
    const turn = await context.turn();
    if (!path) return onto(context, turn, sourceSelector ?? '', targetSelector, position);
    const points = path.map(([x = 0, y = 0]) => ({ x, y }));
    return along(context, turn, points, sourceSelector);
  },
  render: renderReport,
});
