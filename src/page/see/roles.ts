import { isDisabled, isEditor, isToggle } from '../dom.js';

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
export const CELLS = words('cell gridcell columnheader rowheader');
export const ITEMS = words('listitem article');

const TAG_ROLES = new Map(
  Object.entries({
    article: 'article',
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

export function headingLevel(element: Element): number {
  return Number(element.getAttribute('aria-level') ?? element.localName[1]) || 2;
}

const ARIA_STATES = ['checked', 'selected', 'pressed', 'expanded', 'invalid'];
const TYPES_WORTH_NAMING = words('date time datetime-local month week color file');

/**
 * A control's states, each with its leading space: ` [checked] [disabled]`.
 * @param wasRefused whether it has failed validation. With the focus, it then shows the browser's message.
 */
export function statesOf(element: Element, wasRefused = false): string {
  let states = '';
  if (isToggle(element)) states = element.indeterminate ? ' [checked=mixed]' : element.checked ? ' [checked]' : '';
  const attributes = element.getAttributeNames();
  const hasAria = attributes.some((name) => name.startsWith('aria-'));
  for (const state of hasAria ? ARIA_STATES : []) {
    const value = element.getAttribute(`aria-${state}`);
    if (states.includes(state)) continue;
    if (value === 'true') states += ` [${state}]`;
    else if (value === 'false' && state === 'expanded' && element.role === 'treeitem') states += ' [expanded=false]';
    else if (value === 'mixed') states += ` [${state}=mixed]`;
  }
  const sort = hasAria && element.getAttribute('aria-sort');
  if (sort === 'ascending' || sort === 'descending') states += ` [sort=${sort}]`;
  if (element.localName === 'summary' && element.parentElement?.hasAttribute('open')) states += ' [expanded]';
  if (element instanceof HTMLInputElement && TYPES_WORTH_NAMING.has(element.type)) states += ` [type=${element.type}]`;
  if (element.matches(wasRefused ? ':user-invalid, :focus:invalid' : ':user-invalid')) {
    const message = (element as HTMLInputElement).validationMessage.replace(/[[\]\s]+/g, ' ').slice(0, 120);
    states = `${states.replace(' [invalid]', '')} [invalid=${JSON.stringify(message)}]`;
  }
  if (attributes.includes('readonly')) states += ' [readonly]';
  return isDisabled(element) ? `${states} [disabled]` : states;
}
