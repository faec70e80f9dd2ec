/** Roles and states by WAI-ARIA 1.2 and HTML-AAM. Where those leave a choice, it is Playwright's. */
import { closestAround, hasBox, parentOf, referencedBy } from './tree.js';

export const roleSet = (list: string): Set<string> => new Set(list.split(/\s+/));

export const ROLES = roleSet(`alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox complementary contentinfo definition deletion dialog directory document emphasis feed figure
  form generic grid gridcell group heading img insertion link list listbox listitem log main mark marquee math menu
  menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation progressbar
  radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong
  subscript superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid
  treeitem`);

/** The roles that can have each state. */
export const ROLES_WITH = {
  checked: roleSet('checkbox menuitemcheckbox menuitemradio option radio switch treeitem'),
  pressed: roleSet('button'),
  selected: roleSet('columnheader gridcell option row rowheader tab treeitem'),
  level: roleSet('heading listitem row treeitem'),
  expanded: roleSet(`application button checkbox columnheader combobox gridcell link listbox menuitem menuitemcheckbox
    menuitemradio row rowheader switch tab treeitem`),
};

const CAN_BE_DISABLED = roleSet(`application button checkbox columnheader combobox grid gridcell group link listbox menu
  menubar menuitem menuitemcheckbox menuitemradio option radio radiogroup row rowheader scrollbar searchbox separator
  slider spinbutton switch tab tablist textbox toolbar tree treegrid treeitem`);

const byTag = (tagsOfRoles: Record<string, string>): Map<string, string> =>
  new Map(Object.entries(tagsOfRoles).flatMap(([role, tags]) => tags.split(' ').map((tag) => [tag, role] as const)));

const TAG_ROLES = byTag({
  article: 'article',
  blockquote: 'blockquote',
  button: 'button',
  caption: 'caption',
  code: 'code',
  complementary: 'aside',
  definition: 'dd',
  deletion: 'del',
  dialog: 'dialog',
  document: 'html',
  emphasis: 'em',
  figure: 'figure',
  group: 'details fieldset optgroup',
  heading: 'h1 h2 h3 h4 h5 h6',
  img: 'svg',
  insertion: 'ins',
  list: 'menu ol ul',
  listbox: 'datalist',
  listitem: 'li',
  main: 'main',
  mark: 'mark',
  math: 'math',
  meter: 'meter',
  navigation: 'nav',
  option: 'option',
  paragraph: 'p',
  progressbar: 'progress',
  row: 'tr',
  rowgroup: 'tbody tfoot thead',
  search: 'search',
  separator: 'hr',
  status: 'output',
  strong: 'strong',
  subscript: 'sub',
  superscript: 'sup',
  table: 'table',
  term: 'dfn dt',
  textbox: 'textarea',
  time: 'time',
});

const INPUT_ROLES = byTag({
  button: 'button file image reset submit',
  checkbox: 'checkbox',
  radio: 'radio',
  searchbox: 'search',
  slider: 'range',
  spinbutton: 'number',
});

const SECTIONING =
  ':is(article, aside, main, nav, section):not([role]), [role=article], [role=complementary], [role=main], [role=navigation], [role=region]';
const NAMED = '[aria-label], [aria-labelledby]';
const GLOBAL_ARIA =
  'atomic busy controls current describedby details dropeffect flowto grabbed hidden keyshortcuts live owns relevant roledescription'
    .split(' ')
    .map((name) => `[aria-${name}]`)
    .join();
const FOCUSABLE =
  ':is(button, details, select, textarea, a[href], area[href], input:not([hidden]), [tabindex]):not(:disabled)';
/** Children that their parent requires, which lose their role with it. */
const REQUIRED_CHILD =
  ':is(ol, ul) > li, table > :is(thead, tbody, tfoot, tr), :is(thead, tbody, tfoot) > tr, tr > :is(td, th), dl > :is(div, dt, dd), div > :is(dt, dd)';

export const isPresentational = (role: string): boolean => role === 'none' || role === 'presentation';

/** Empty for an element that has none, such as a `div`. */
export function ariaRole(element: Element): string {
  const given = givenRole(element);
  if (given && !(isPresentational(given) && mustKeepRole(element))) return given;
  const native = nativeRole(element);
  return native && (inheritedPresentation(element) ?? native);
}

function givenRole(element: Element): string | undefined {
  const tokens = element.getAttribute('role')?.toLowerCase().split(/\s+/);
  return tokens?.find((token) => ROLES.has(token));
}

function mustKeepRole(element: Element): boolean {
  const takesName = !element.matches('caption, code, del, em, ins, p, strong, sub, sup');
  return element.matches(`${GLOBAL_ARIA}, ${FOCUSABLE}`) || (takesName && element.matches(NAMED));
}

function inheritedPresentation(element: Element): string | undefined {
  const parent = element.parentElement;
  if (!parent || !element.matches(REQUIRED_CHILD)) return undefined;
  const role = givenRole(parent);
  const passesOn = role && isPresentational(role) && !parent.matches(`${GLOBAL_ARIA}, ${FOCUSABLE}`);
  return passesOn && (role === 'presentation' || !parent.matches(NAMED)) ? role : inheritedPresentation(parent);
}

function nativeRole(element: Element): string {
  if (element instanceof HTMLInputElement) return inputRole(element);
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  switch (element.localName) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') ? 'link' : '';
    case 'header':
      return closestAround(element, SECTIONING) ? '' : 'banner';
    case 'footer':
      return closestAround(element, SECTIONING) ? '' : 'contentinfo';
    case 'form':
      return element.matches(NAMED) ? 'form' : '';
    case 'section':
      return element.matches(NAMED) ? 'region' : '';
    case 'img':
      return element.matches(`[alt=""]:not([title]:not([title=""]), [tabindex], ${NAMED}, ${GLOBAL_ARIA})`)
        ? 'presentation'
        : 'img';
    case 'td':
      return givenRole(closestAround(element, 'table') ?? element)?.endsWith('grid') ? 'gridcell' : 'cell';
    case 'th':
      return headerRole(element);
    default:
      return TAG_ROLES.get(element.localName) ?? '';
  }
}

function inputRole(input: HTMLInputElement): string {
  if (input.type === 'hidden') return '';
  const suggests =
    /^(email|search|tel|text|url)$/.test(input.type) && referencedBy(input, 'list')[0]?.matches('datalist');
  return suggests ? 'combobox' : (INPUT_ROLES.get(input.type) ?? 'textbox');
}

function headerRole(cell: Element): string {
  const scope = /^(col|row)(group)?$/.exec(cell.getAttribute('scope') ?? '')?.[1];
  if (scope) return scope === 'col' ? 'columnheader' : 'rowheader';
  if (cell.matches(':only-child') && cell.closest('table')?.rows.length === 1) return '';
  const holdsData = (other: Element | null): unknown =>
    other?.localName === 'td' && (other.firstElementChild ?? other.textContent.trim());
  return [cell.previousElementSibling, cell.nextElementSibling].some(holdsData) ? 'rowheader' : 'columnheader';
}

function ariaValue(element: Element, state: string): string | undefined {
  return element.getAttribute(`aria-${state}`)?.toLowerCase();
}

function tristate(element: Element, state: string): boolean | 'mixed' {
  const value = ariaValue(element, state);
  return value === 'mixed' ? value : value === 'true';
}

/** Each is asked only of an element whose role can have the state. */
export const STATES = {
  checked(element: Element): boolean | 'mixed' {
    if (!(element instanceof HTMLInputElement)) return tristate(element, 'checked');
    if (element.indeterminate) return 'mixed';
    return /^(checkbox|radio)$/.test(element.type) ? element.checked : tristate(element, 'checked');
  },
  pressed: (element: Element): boolean | 'mixed' => tristate(element, 'pressed'),
  selected: (element: Element): boolean =>
    element instanceof HTMLOptionElement ? element.selected : ariaValue(element, 'selected') === 'true',
  expanded(element: Element): boolean | undefined {
    if (element instanceof HTMLDetailsElement) return element.open;
    return element.hasAttribute('aria-expanded') ? ariaValue(element, 'expanded') === 'true' : undefined;
  },
  level: (element: Element): number =>
    Number(/^h([1-6])$/.exec(element.localName)?.[1] ?? element.getAttribute('aria-level')),
  disabled(element: Element): boolean {
    if (element.matches(':is(button, input, select, textarea):disabled')) return true;
    if (element.matches('option, optgroup') && element.closest(':is(option, optgroup, fieldset)[disabled]'))
      return true;
    const says = '[aria-disabled=true i], [aria-disabled=false i]';
    const nearest = element.matches(says) ? element : closestAround(element, says);
    return nearest !== undefined && ariaValue(nearest, 'disabled') === 'true' && CAN_BE_DISABLED.has(ariaRole(element));
  },
};

/** Whether the element is left out of the accessibility tree. */
export function isAriaHidden(element: Element): boolean {
  if (element.matches('script, style, noscript, template')) return true;
  const isSlot = element.localName === 'slot';
  if (!isSlot && getComputedStyle(element).display === 'contents') {
    return ![...element.childNodes].some((child) =>
      child instanceof Element ? !isAriaHidden(child) : child instanceof Text && hasBox(child),
    );
  }
  // These have no box of their own to ask about.
  const isBoxless = isSlot || element.matches('select option');
  if (!isBoxless && !element.checkVisibility({ visibilityProperty: true })) return true;
  for (let at: Element | undefined = element; at; at = parentOf(at)) {
    if (ariaValue(at, 'hidden') === 'true') return true;
    if (isBoxless && ['none', ''].includes(getComputedStyle(at).display)) return true;
  }
  return false;
}
