/** The snapshot that most operations return, and the record of which refs each one showed. */
import type { ActionContext } from '../../actions/action.js';
import { cut } from '../../actions/translation.js';
import { takeNotes } from '../../actions/wording/notes.js';
import type { Arrival } from '../../browser/navigation.js';
import { listPage } from '../../browser/reading/listing.js';
import type { Tab } from '../../browser/tab.js';
import { hasCode } from '../../errors.js';
import type { Listed } from '../../protocol/page.js';
import { quote, shorten, tidy } from '../../protocol/text.js';
import { ACTION_NAMES, ask } from './calls.js';
import type { Snap, SnapElement } from './types.js';

interface Shown {
  tab: Tab;
  document: Tab['document'];
  refs: Set<number>;
}

export const CONTROLS = { kind: 'controls', limit: 3000 } as const;
const MAX_ROWS = 300;
const EXCERPT_CHARS = 1500;
const FIELD_CHARS = 200;
const SNAPSHOTS_KEPT = 100;

export const snapshots = (): { count: number; shown: Map<string, Shown> } => ({ count: 0, shown: new Map() });
const alertedUpTo = (): { seq: number } => ({ seq: 0 });

/** Of too many controls, those from the viewport on, so that scrolling reaches the rest. */
function nearViewport(controls: Listed[]): Listed[] {
  const above = controls.filter(({ control }) => control && control.rect.y + control.rect.height < 0).length;
  const start = Math.max(0, Math.min(above, controls.length - MAX_ROWS));
  return controls.slice(start, start + MAX_ROWS);
}

function elementsOf(context: ActionContext, { frames }: Tab, controls: Listed[]): SnapElement[] {
  const brief = (text: string): string => cut(context, text, FIELD_CHARS).text;
  return controls.flatMap(({ control, label }) => {
    if (!control || !label) return [];
    const owner = frames.ownerOfRef(control.ref);
    const ref = `e${control.ref}${owner?.parent ? `@f${frames.all().indexOf(owner)}` : ''}`;
    const states = [...(control.states ?? '').matchAll(/\[([^\]]*)\]/g)].map(([, state = '']) => state);
    return {
      ref,
      role: label.role,
      name: brief(label.name),
      states,
      ...(control.value && { value: brief(control.value) }),
    };
  });
}

function row({ ref, role, name, value, states }: SnapElement): string {
  const state = [...(value ? [`value=${quote(value)}`] : []), ...states].join(', ');
  return `[${ref}] ${role} ${quote(name)}${state && ` (${state})`}`;
}

export function arrivalNote({ arrived, url, status = 0 }: Arrival): string {
  return `${arrived ? 'Navigated to' : 'Still on'} ${url}${status >= 400 ? ` (HTTP ${status})` : ''}`;
}

/** @param lead what was done. An operation that did something still succeeds if a dialog then hides the page. */
export async function snap(context: ActionContext, lead: string[] = [], cameAndWent: string[] = []): Promise<Snap> {
  const { session } = context;
  const tab = await session.currentTab();
  const page = await ask(context, (turn) => listPage(turn, { ...CONTROLS, textLimit: EXCERPT_CHARS })).catch((error) =>
    lead.length && hasCode(error, 'DIALOG_OPEN') ? undefined : Promise.reject(error),
  );
  const controls = page?.entries.filter(({ control }) => control) ?? [];
  const words = page?.entries.filter(({ control }) => !control) ?? [];
  const listed = nearViewport(controls);
  const truncated = !page || page.partial || controls.length > listed.length;

  const record = session.state(snapshots);
  const snapshotId = `s${++record.count}`;
  record.shown.set(snapshotId, {
    tab,
    document: tab.document,
    refs: new Set(listed.flatMap(({ control }) => control?.ref ?? [])),
  });
  record.shown.delete(`s${record.count - SNAPSHOTS_KEPT}`);

  const elements = elementsOf(context, tab, listed);
  const excerpt = cut(context, tidy(words.map(({ text }) => text).join(' ')), EXCERPT_CHARS).text;
  const alerts = [
    ...takeNotes(session, { names: ACTION_NAMES, told: session.state(alertedUpTo) }),
    ...cameAndWent.map((text) => `Came and went: ${quote(text)}`),
  ];
  const text = [
    ...lead,
    `Page: ${quote(tab.title)} ${shorten(tab.url, 500)} (snapshot ${snapshotId})`,
    ...alerts,
    ...elements.map(row),
    ...(page && truncated ? ['(More controls: scroll, or use find or query.)'] : []),
    ...(excerpt ? [`Text: ${JSON.stringify(excerpt)}`] : []),
  ].join('\n');
  const dialog = tab.dialog && { dialog: { type: tab.dialog.type, message: tab.dialog.message } };
  const meta = { url: tab.url, title: tab.title, truncated };
  return { text, snapshotId, untrusted: true, meta, alerts, elements, excerpt, ...dialog };
}
