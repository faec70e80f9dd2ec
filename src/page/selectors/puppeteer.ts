/** Puppeteer's selectors: `text/…` and its kind, and CSS with `::-p-text(…)`, `>>>` and their kinds. */
import { ariaRole, isAriaHidden } from './aria-roles.js';
import { cssQuery } from './css.js';
import { CSS_STRING, Scanner } from './scanner.js';
import type { Query, Search } from './search.js';
import type { Root } from './tree.js';
import { xpathQuery } from './xpath.js';

const HANDLERS = new Map<string, (argument: string) => Query>([
  ['text', textQuery],
  // The brackets keep `//` a search of the whole document.
  ['xpath', (path) => xpathQuery(`(${path})`)],
  ['aria', ariaQuery],
]);
const STEP_END = /,|::-p-|\s*>>>|$/;

export function puppeteerQuery(source: string): Query {
  const [, prefix = '', rest = ''] = /^(\w+)[/=](.*)$/s.exec(source) ?? [];
  const prefixed = prefix === 'pierce' ? cssQuery : HANDLERS.get(prefix);
  if (prefixed) return prefixed(rest);
  const scanner = new Scanner(source.trim());
  const list = [readSteps(scanner)];
  while (scanner.take(/,\s*/)) list.push(readSteps(scanner));
  const run = (steps: Query[], root: Root, search: Search): Root[] =>
    steps.reduce((roots: Root[], step) => [...new Set(roots.flatMap((each) => step(each, search)))], [root]);
  return (root, search) => search.tree.sorted(list.flatMap((steps) => run(steps, root, search) as Element[]));
}

function readSteps(scanner: Scanner): Query[] {
  const steps: Query[] = [];
  do {
    const deep = scanner.take(/\s*>>>>?\s*/)?.trim();
    const step = scanner.take(/\s*::-p-/) ? readHandler(scanner) : readCss(scanner, steps.length > 0 && !deep);
    steps.push(deep ? inShadow(step, deep === '>>>') : step);
  } while (scanner.take(/\s*(?=,|$)/) === undefined);
  return steps;
}

function readHandler(scanner: Scanner): Query {
  const name = scanner.expect(/[\w-]+/, 'a name after ::-p-');
  const handler = HANDLERS.get(name);
  if (!handler) throw new SyntaxError(`::-p-${name} is none of ::-p-text, ::-p-xpath and ::-p-aria`);
  scanner.expect(/\(/, `( after ::-p-${name}`);
  const argument = readUntil(scanner, /\)/);
  scanner.expect(/\)/, ')');
  return handler(argument.replace(/^(["'])(.*)\1$/s, '$2').replace(/\\(.)/gs, '$1'));
}

function readCss(scanner: Scanner, goesOnFromMatch: boolean): Query {
  return cssQuery((goesOnFromMatch ? ':scope' : '') + readUntil(scanner, STEP_END));
}

/** The text before the first `end` that is outside quotes and round brackets. */
function readUntil(scanner: Scanner, end: RegExp): string {
  const ahead = new RegExp(`(?=${end.source})`);
  let text = '';
  for (let open = 0; open > 0 || scanner.take(ahead) === undefined; ) {
    const token = scanner.take(CSS_STRING) ?? scanner.expect(/\\.|./s, ')');
    if (token === '(') open++;
    if (token === ')') open--;
    text += token;
  }
  return text;
}

/** From a host, the search leaves its own children out. */
function inShadow(query: Query, atAnyDepth: boolean): Query {
  return (root, search) => {
    const shadow = root instanceof Element ? search.dom.shadowOf(root) : undefined;
    const home = root.getRootNode();
    const isReached = (tree: Node): boolean => (atAnyDepth ? !shadow || tree !== home : tree === (shadow ?? home));
    return query(root, search).filter((element) => isReached(element.getRootNode()));
  };
}

/** The smallest elements that hold the text, in its own case and spacing. */
function textQuery(words: string): Query {
  if (!words) throw new SyntaxError('the text is missing');
  return (root, { tree, texts }) =>
    [...(root instanceof Element ? [root] : []), ...tree.find(root)].filter((element) =>
      texts.isSmallest(element, ({ whole }) => whole.includes(words)),
    );
}

/** `Save[role="button"]`, or `[name="Save"][role="button"]`. */
function ariaQuery(source: string): Query {
  const wanted: { name?: string; role?: string } = {};
  const bare = source.replace(/\[\s*(\w+)\s*=\s*(["'])(.*?)\2\s*]/g, (_, key: string, _quote, value: string) => {
    if (key !== 'name' && key !== 'role') throw new SyntaxError(`[${key}] is neither name nor role`);
    wanted[key] = value;
    return '';
  });
  const name = wanted.name ?? bare;
  // Puppeteer has Chrome's word for this role.
  const role = wanted.role === 'image' ? 'img' : wanted.role;
  if (!name && !role) throw new SyntaxError('the name is missing');
  return (root, { tree, names }) =>
    [...(root instanceof Element ? [root] : []), ...tree.find(root)]
      .filter((element) => !role || ariaRole(element) === role)
      .filter((element) => (!name || names.name(element) === name) && !isAriaHidden(element));
}
