/** Why an element looks and acts as it does. */
import type { Explanation } from '../../protocol/debug.js';
import type { Frame } from '../frames.js';
import type { TabCall } from '../tab-call.js';
import { type Component, componentOf } from './frameworks.js';
import { type Listener, listenersOf } from './listeners.js';
import { PageObjects } from './page-objects.js';
import { type Sources, sourcesOf } from './sources.js';
import { type StyleOrigin, StyleRules } from './style-rules.js';

export interface ElementReport extends Pick<Explanation, 'element' | 'box'> {
  obstacles: { text: string; origin?: StyleOrigin | undefined }[];
  styles: { name: string; value: string | undefined; origin?: StyleOrigin | undefined }[];
  /** Undefined in a person's browser, as each `origin` is. */
  listeners?: Listener[];
  component: { framework: string; names: string[]; at: string | undefined } | undefined;
}

/** Of the element that was picked last in the frame. */
export async function explain(turn: TabCall, frame: Frame, styles: string[]): Promise<ElementReport> {
  const explanation = await turn.call(frame, 'explain', styles);
  const objects = new PageObjects(turn, frame);
  const sources = sourcesOf(turn.session, turn.tab);
  try {
    const element = await objects.targetInPage();
    const found: Component | undefined = (await objects.call(element, componentOf, true)).value;
    const report = { ...explanation, component: found && (await turn.guard(placed(found, sources))) };
    if (turn.session.source.isPersonal) return report;
    const listeners = await turn.guard(listenersOf(objects, sources, element));
    return { ...report, listeners, ...(await turn.guard(withRules(explanation, objects, sources))) };
  } finally {
    objects.release();
  }
}

async function placed(
  { framework, names, file, line, stacks }: Component,
  sources: Sources,
): Promise<ElementReport['component']> {
  const written =
    typeof file === 'string' ? [await sources.projectPath(file), Number(line)].filter(Boolean).join(':') : undefined;
  const at = written ?? (await sources.ownPlace(stacks?.join('\n') ?? ''))?.at;
  return { framework, names: names.filter(Boolean).map(String), at };
}

async function withRules(
  { obstacles, styles }: Explanation,
  objects: PageObjects,
  sources: Sources,
): Promise<Partial<ElementReport>> {
  if (!styles.length && !obstacles.some(({ style }) => style)) return {};
  // Chromium requests the document again to find its rules, and a capsule must not get that request.
  if (objects.turn.session.clockDriver) return {};
  const rules = new StyleRules(objects, sources);
  try {
    await rules.open();
    const originOf = await rules.of(await objects.element());
    const blamed = obstacles.map(async ({ text, style }) => {
      const lookUp = style && (await rules.of(await objects.element(style.element)));
      return { text, origin: style && (await lookUp?.([style.property])) };
    });
    const asked = styles.map(async ({ name, value, longhands }) => ({
      name,
      value,
      origin: await originOf(longhands),
    }));
    const [explained, found] = await Promise.all([Promise.all(blamed), Promise.all(asked)]);
    return { obstacles: explained, styles: found };
  } finally {
    rules.close();
  }
}
