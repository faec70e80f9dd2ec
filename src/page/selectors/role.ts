/** `role=button[name="Save"][pressed]`. */
import { quote } from '../../protocol/text.js';
import { Names } from '../see/names.js';
import { roleOf } from '../see/roles.js';
import { ariaRole, isAriaHidden, ROLES, ROLES_WITH, STATES } from './aria-roles.js';
import { CSS_STRING, Scanner, stringValue } from './scanner.js';
import type { Query } from './search.js';
import { normalize } from './text.js';

interface Attribute {
  key: string;
  operator: string;
  /** Undefined in `[pressed]`. */
  value?: string | RegExp;
  isQuoted?: boolean;
  ignoresCase?: boolean;
}

const OPERATORS: Record<string, (text: string, wanted: string) => boolean> = {
  '=': (text, wanted) => text === wanted,
  '*=': (text, wanted) => text.includes(wanted),
  '^=': (text, wanted) => text.startsWith(wanted),
  '$=': (text, wanted) => text.endsWith(wanted),
  '|=': (text, wanted) => `${text}-`.startsWith(`${wanted}-`),
  '~=': (text, wanted) => text.split(' ').includes(wanted),
};
const KEYS = ['name', 'description', 'include-hidden', ...Object.keys(STATES)];

export function roleQuery(source: string): Query {
  const scanner = new Scanner(source.trim());
  const role = scanner.expect(/[\w-]+/, 'a role').toLowerCase();
  if (!ROLES.has(role)) throw new SyntaxError(`${quote(role)} is not an ARIA role`);
  const attributes = new Map<string, Attribute>();
  while (scanner.rest) {
    const attribute = readAttribute(scanner);
    if (attributes.has(attribute.key)) throw new SyntaxError(`[${attribute.key}] is given twice`);
    attributes.set(attribute.key, attribute);
  }
  const hidden = attributes.get('include-hidden');
  const withHidden = hidden !== undefined && stateValue(hidden) === true;
  const hasName = textTest(attributes.get('name'));
  const hasDescription = textTest(attributes.get('description'));
  const states = [...attributes.values()].filter(({ key }) => key in STATES).map((each) => stateTest(role, each));
  return (root, { dom, tree, names, asShown }) => {
    const shownNames = new Names(dom);
    const nameOf = (element: Element): string =>
      asShown ? normalize(shownNames.of(element, role)) : names.name(element, withHidden);
    return tree
      .find(root)
      .filter((element) => (asShown ? roleOf(element) : ariaRole(element)) === role)
      .filter((element) => states.every((test) => test(element)) && (withHidden || !isAriaHidden(element)))
      .filter((element) => !hasName || hasName(nameOf(element)))
      .filter((element) => !hasDescription || hasDescription(names.description(element, withHidden)));
  };
}

function readAttribute(scanner: Scanner): Attribute {
  scanner.expect(/\s*\[\s*/, 'an attribute such as [name="…"]');
  const key = scanner.expect(/[\w-]+/, "an attribute's name");
  if (!KEYS.includes(key)) throw new SyntaxError(`[${key}] is none of ${KEYS.join(', ')}`);
  const operator = scanner.take(/\s*[*^$|~]?=\s*/)?.trim();
  const attribute = { key, operator: operator ?? '=', ...(operator && readValue(scanner)) };
  scanner.expect(/\s*]/, `] to close [${key}`);
  return attribute;
}

function readValue(scanner: Scanner): Pick<Attribute, 'value' | 'isQuoted' | 'ignoresCase'> {
  const pattern = scanner.takePattern();
  if (pattern) return { value: pattern };
  const quoted = scanner.take(CSS_STRING);
  if (!quoted) return { value: scanner.expect(/[\w\u0080-\uffff+.-]+/, 'a word, quoted text or a /pattern/') };
  return { value: stringValue(quoted), isQuoted: true, ignoresCase: /i/i.test(scanner.take(/\s*[is]/i) ?? '') };
}

function textTest(attribute: Attribute | undefined): ((text: string) => boolean) | undefined {
  if (!attribute) return undefined;
  const { key, operator, value, ignoresCase } = attribute;
  if (value === undefined) throw new SyntaxError(`[${key}] needs a value`);
  if (value instanceof RegExp) {
    if (operator !== '=') throw new SyntaxError(`a pattern goes with =, not ${operator}`);
    return (text) => text.search(value) >= 0;
  }
  const fold = (text: string): string => (ignoresCase ? text.toUpperCase() : text);
  const wanted = fold(normalize(value));
  return (text) => OPERATORS[operator]?.(fold(text), wanted) === true;
}

function stateValue({ key, operator, value, isQuoted }: Attribute): boolean | number | 'mixed' {
  if (operator !== '=') throw new SyntaxError(`[${key}] goes with =, not ${operator}`);
  if (key === 'level') {
    if (/^[1-9]\d*$/.test(String(value))) return Number(value);
    throw new SyntaxError('[level] takes a whole number from 1');
  }
  const mayBeMixed = key === 'checked' || key === 'pressed';
  if (value === 'mixed' && mayBeMixed) return value;
  if (!isQuoted && (value === undefined || value === 'true' || value === 'false')) return value !== 'false';
  throw new SyntaxError(`[${key}] takes ${mayBeMixed ? 'true, false or mixed' : 'true or false'}, without quotes`);
}

function stateTest(role: string, attribute: Attribute): (element: Element) => boolean {
  const key = attribute.key as keyof typeof STATES;
  if (key !== 'disabled' && !ROLES_WITH[key].has(role))
    throw new SyntaxError(`[${key}] is only for ${[...ROLES_WITH[key]].join(', ')}`);
  const wanted = stateValue(attribute);
  return (element) => STATES[key](element) === wanted;
}
