import { isEditor } from '../dom.js';

const words = (list: string): Set<string> => new Set(list.split(' '));

export const FIELDS = words('textbox searchbox combobox spinbutton slider');
export const CONTROLS = new Set([
  ...FIELDS,
  ...words('button link checkbox radio switch tab option treeitem menuitem menuitemcheckbox menuitemradio'),
]);
/** Shown with their content indented, named or not. */
export const REGIONS = words('dialog alertdialog alert status navigation menu menubar listbox tablist tree');
/** Shown only when they have a name. */
export const GROUPS = words('region form group radiogroup toolbar table grid treegrid list tabpanel article generic');
/** These only gather controls, which have refs of their own. */
export const CLUSTERS = words('group radiogroup toolbar tablist menubar');
export const DRAWINGS = words('iframe img canvas progressbar meter video audio');
export const CELLS = words('cell gridcell columnheader rowheader');
export const ITEMS = words('listitem article');

const TAG_ROLES = new Map(
  Object.entries({
    area: 'link',
    article: 'article',
    audio: 'audio',
    aside: 'region',
    button: 'button',
    canvas: 'canvas',
    dialog: 'dialog',
    fieldset: 'group',
    form: 'form',
    h1: 'heading',
    h2: 'heading',
    h3: 'heading',
    h4: 'heading',
    h5: 'heading',
    h6: 'heading',
    iframe: 'iframe',
    frame: 'iframe',
    img: 'img',
    svg: 'img',
    li: 'listitem',
    main: 'main',
    meter: 'meter',
    nav: 'navigation',
    ol: 'list',
    ul: 'list',
    option: 'option',
    output: 'status',
    progress: 'progressbar',
    section: 'region',
    summary: 'button',
    table: 'table',
    td: 'cell',
    th: 'columnheader',
    textarea: 'textbox',
    tr: 'row',
    video: 'video',
  }),
);

const INPUT_ROLES = new Map(
  Object.entries({
    button: 'button',
    submit: 'button',
    reset: 'button',
    image: 'button',
    file: 'button',
    checkbox: 'checkbox',
    radio: 'radio',
    range: 'slider',
    number: 'spinbutton',
    search: 'searchbox',
  }),
);

export function roleOf(element: Element): string {
  const tag = element.localName;
  const given = element.getAttribute('role');
  const explicit = given && /^[a-z]+(?=\s|$)/.exec(given)?.[0];
  if (explicit && explicit !== 'none' && explicit !== 'presentation') return explicit;
  if (tag === 'input' && element instanceof HTMLInputElement) {
    return element.hasAttribute('list') ? 'combobox' : (INPUT_ROLES.get(element.type) ?? 'textbox');
  }
  if (tag === 'select') return 'combobox';
  if (tag === 'a') return element.hasAttribute('href') ? 'link' : 'generic';
  if (element.hasAttribute('contenteditable') && isEditor(element)) return 'textbox';
  const implicit = TAG_ROLES.get(tag) ?? 'generic';
  return explicit && !CONTROLS.has(implicit) ? 'generic' : implicit;
}

/** Containers have refs so that a view can be narrowed to them, but nobody clicks them. */
export function isControl({ usable, role, element }: { usable: boolean; role: string; element: Element }): boolean {
  const isContainer = role === 'iframe' || REGIONS.has(role) || GROUPS.has(role);
  return usable && (!isContainer || element instanceof HTMLSelectElement);
}

export function headingLevel(element: Element): number {
  return Number(element.getAttribute('aria-level') ?? element.localName[1]) || 2;
}
