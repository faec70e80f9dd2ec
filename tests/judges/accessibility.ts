/**
 * Judges the full view by Chrome's accessibility tree: each control that is in the tree and is drawn must be in the view
 * with the same role, name and states. Frames from other sites are not judged. On purpose, the view has:
 *
 * - one `combobox` for a `select` and its options, and one line for a date, time or colour input or a player;
 * - a `button` for a `summary`, and a `clickable` for an `a` with a listener and no `href`;
 * - `[required]` for a `*` that a style sheet adds, and for an empty required field until the form is sent;
 * - an editor's controls as part of its text;
 * - no other field's value in a name, and any words or tooltip where the tree has no name;
 * - a state that the page sets, even where ARIA has none for the role.
 */
import type { Agent } from '../support/mcp.js';
import type { Inspector } from './inspector.js';

const SAME_ROLES =
  'button link checkbox radio switch tab option treeitem menuitem menuitemcheckbox menuitemradio textbox searchbox combobox spinbutton slider';
const ROLES = new Map<string, string>([
  ...SAME_ROLES.split(' ').map((role): [string, string] => [role, role]),
  ...['Date', 'DateTime', 'InputTime', 'ColorWell'].map((role): [string, string] => [role, 'textbox']),
  ['DisclosureTriangle', 'button'],
  ['DisclosureTriangleGrouped', 'button'],
]);
const STATES =
  /\[(checked|pressed|selected|expanded|disabled|required|invalid|readonly|multiple)(=mixed|=false)?[\]=]/g;

/** Runs in the page. The browser itself says what is clipped. Undefined for what is not drawn, or is part of a field. */
const DESCRIBE = `async function () {
  if (!(this instanceof Element) || this.closest('select, datalist') && this.localName !== 'select') return;
  const host = this.getRootNode().host;
  if (host?.matches('input, textarea, select, video, audio') || this.parentElement?.isContentEditable) return;
  const isField = this.matches('input:not([aria-hidden=true]), select');
  if (!(isField ? this.parentElement ?? this : this).checkVisibility({ opacityProperty: true })) return;
  const { x, y, width, height } = await new Promise((resolve) => {
    const rootMargin = getComputedStyle(this).position === 'fixed' ? '0px' : '0px 0px 100000px';
    const observer = new IntersectionObserver(([entry]) => {
      observer.disconnect();
      resolve(entry.intersectionRect);
    }, { root: this.ownerDocument, rootMargin });
    observer.observe(this);
  });
  if (width <= 2 || height <= 2) return;
  let mayBeTurned = false;
  for (let at = this; at; at = at.parentElement) mayBeTurned ||= getComputedStyle(at).backfaceVisibility === 'hidden';
  if (mayBeTurned && !this.getRootNode().elementsFromPoint(x + width / 2, y + height / 2).includes(this)) return;
  const labels = [...(this.labels ?? []), ...(this.ariaLabelledByElements ?? [])];
  const holdsField = [this, ...labels].some((each) => each === this && each.matches('input') ? labels.includes(this) : [...each.querySelectorAll('input, select, textarea')].some((field) => field !== this));
  const role = this.localName === 'select' ? 'combobox' : this.matches('a:not([href], [role])') ? 'clickable' : undefined;
  return { role, isAriaChecked: this.matches('input[aria-checked=true]'), holdsField, html: this.outerHTML.slice(0, 240) };
}`;

interface Control {
  role: string;
  name: string;
  states: string;
}

/** Spacing, marks and an icon font's glyphs are not compared. */
const letters = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

function controlsOfView(view: string): Control[] {
  return [...view.matchAll(/^ *- (\w+)(?: ("(?:[^"\\]|\\.)*"))?(.*?)\[ref=e\d+\]/gm)].map(([, role, name, rest]) => ({
    role,
    name: name ? JSON.parse(name) : '',
    states: [...rest.matchAll(STATES)]
      .map(([, state, value = '']) => state + value)
      .sort()
      .join(' '),
  }));
}

function statesInTree(role: string, properties): string[] {
  const value = (name: string) => String(properties.find((property) => property.name === name)?.value.value);
  const states = ['checked', 'pressed', 'selected', 'expanded', 'disabled', 'required', 'invalid', 'readonly'].filter(
    (name) => value(name) === 'true',
  );
  states.push(...['checked', 'pressed'].filter((name) => value(name) === 'mixed').map((name) => `${name}=mixed`));
  if (value('expanded') === 'false' && role !== 'combobox') states.push('expanded=false');
  if (value('multiselectable') === 'true') states.push('multiple');
  return states;
}

async function controlsOfTree(inspector: Inspector) {
  const frameIds = ({ frame, childFrames = [] }) => [frame.id, ...childFrames.flatMap(frameIds)];
  const { frameTree } = await inspector.send('Page.getFrameTree');
  const trees = await Promise.all(
    frameIds(frameTree).map((frameId) => inspector.send('Accessibility.getFullAXTree', { frameId })),
  );
  const nodes = trees
    .flatMap((tree) => tree.nodes)
    .filter(
      ({ ignored, role, backendDOMNodeId }) =>
        !ignored && backendDOMNodeId && (ROLES.has(role?.value) || role?.value === 'listbox'),
    );
  const controls = nodes.map(async ({ role: { value: given }, name, properties = [], backendDOMNodeId }) => {
    const { object } = await inspector.send('DOM.resolveNode', { backendNodeId: backendDOMNodeId });
    const call = { objectId: object.objectId, functionDeclaration: DESCRIBE, awaitPromise: true, returnByValue: true };
    const element = (await inspector.send('Runtime.callFunctionOn', call)).result.value;
    const role = element?.role ?? ROLES.get(given);
    if (!element || !role) return [];
    return [{ ...element, role, name: name?.value ?? '', states: statesInTree(role, properties) }];
  });
  return (await Promise.all(controls)).flat();
}

async function compare(agent: Agent, inspector: Inspector): Promise<{ controls: number; faults: string[] }> {
  // With a selector, the view is not taken as told, so the replies that follow stay as they would have been.
  const view = await agent.call('browser_snapshot', { full: true, selector: 'css=html' });
  await inspector.attach(/^URL: (.*)/m.exec(view)?.[1] ?? '');
  const listed = controlsOfView(view);
  const controls = await controlsOfTree(inspector);
  const faults: string[] = [];
  // Those with no name in the tree match any name, so they choose last.
  for (const control of controls.sort((a, b) => letters(b.name).length - letters(a.name).length)) {
    const isNamed = ({ name }: Control) =>
      letters(name) === letters(control.name) ||
      !letters(control.name) ||
      (control.holdsField && letters(control.name).includes(letters(name).slice(0, 8)));
    // The tree leaves these out for some roles, and an empty field is not invalid to a person until it is sent.
    const optional = ['required', 'readonly', 'invalid', 'multiple'];
    if (control.role === 'textbox') optional.push('expanded', 'expanded=false');
    if (control.isAriaChecked) optional.push('checked');
    const hasStates = ({ states }: Control) => {
      const told = states.split(' ').filter(Boolean);
      const isDue = (state: string) => state !== 'invalid' || !told.includes('required');
      return (
        control.states.filter(isDue).every((state) => told.includes(state)) &&
        told.every((state) => control.states.includes(state) || optional.includes(state))
      );
    };
    const alike = listed.filter((each) => each.role === control.role && isNamed(each));
    const match = alike.filter(hasStates).sort((a, b) => a.name.length - b.name.length)[0];
    if (match) listed.splice(listed.indexOf(match), 1);
    else {
      const told = alike[0] ? `is told as [${alike[0].states}]` : 'is not in the view';
      faults.push(`${control.role} "${control.name}" [${control.states}] ${told}: ${control.html}`);
    }
  }
  return { controls: controls.length, faults };
}

/** The controls that Chrome has and the view lacks or tells otherwise. A page may move between the two, so each is seen twice. */
export async function judgeControls(
  agent: Agent,
  inspector: Inspector,
): Promise<{ controls: number; faults: string[] }> {
  const first = await compare(agent, inspector).catch(() => undefined);
  return first && !first.faults.length ? first : compare(agent, inspector);
}
