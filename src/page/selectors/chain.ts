/** A selector as Playwright writes them: parts joined by `>>`, each searched for inside the matches of the one before. */
import { quote } from '../../protocol/text.js';
import { ENGINES } from './engines.js';
import { isPlainWords } from './guess.js';
import type { Query, Search } from './search.js';
import { hasVisibleBox, type Root } from './tree.js';

interface Part {
  /** Undefined where none is named or implied, which means CSS. */
  engine: string | undefined;
  body: string;
  /** Marked with `*`: its matches are the result, and later parts only filter them. */
  captures: boolean;
}

type Step = (roots: Root[], search: Search) => Root[];

/** After `text=`, a quote that does not come first is an apostrophe. */
const PART = /\s*text\s*=(?!["'`])(?:\\.|(?!>>).)*|(?:\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?!>>).)*/sy;

export function splitChain(source: string): Part[] {
  const pattern = new RegExp(PART);
  const parts: Part[] = [];
  for (; pattern.lastIndex <= source.length; pattern.lastIndex += '>>'.length)
    parts.push(partOf(pattern.exec(source)?.[0].trim() ?? ''));
  return parts;
}

function partOf(text: string): Part {
  const [, star, engine, body = text] = /^(\*?)([\w:-]+)\s*=(.*)$/s.exec(text) ?? [];
  if (engine) return { engine, body: body.trim(), captures: star === '*' };
  const implied = /^(\(*\/\/|\.\.)/.test(text) ? 'xpath' : /^(["']).*\1[is]?$/s.test(text) ? 'text' : undefined;
  return { engine: implied, body, captures: false };
}

export function chainQuery(parts: Part[]): Query {
  const captured = parts.findIndex(({ captures }) => captures);
  if (parts.filter(({ captures }) => captures).length > 1) throw new SyntaxError('only one part can have a *');
  const steps = parts.map((part, index) => stepOf(part, index === 0, parts.length > 1));
  const filters = captured < 0 ? [] : steps.splice(captured + 1);
  const run = (some: Step[], root: Root, search: Search): Element[] =>
    some.reduce((roots, step) => step(roots, search), [root]) as Element[];
  return (root, search) => run(steps, root, search).filter((element) => run(filters, element, search).length > 0);
}

function stepOf({ engine, body }: Part, isFirst: boolean, isChained: boolean): Step {
  if (isFirst && (engine === 'nth' || engine === 'visible')) throw new SyntaxError(`${engine}= must follow a selector`);
  if (engine === 'nth') {
    if (!/^-?\d+$/.test(body)) throw new SyntaxError('nth= takes a whole number');
    return (roots) => [roots.at(Number(body)) ?? []].flat();
  }
  if (engine === 'visible') {
    if (body !== 'true' && body !== 'false') throw new SyntaxError('visible= takes true or false');
    return (roots) => roots.filter((root) => hasVisibleBox(root as Element) === (body === 'true'));
  }
  if (!engine && isChained && isPlainWords(body))
    throw new SyntaxError(`${quote(body)} is not a tag; beside >>, text needs text=`);
  const parse = ENGINES.get(engine ?? 'css');
  if (!parse) throw new SyntaxError(`${engine}= is none of ${[...ENGINES.keys(), 'nth', 'visible'].join(', ')}`);
  const query = parse(body);
  return (roots, search) => [...new Set(roots.flatMap((root) => query(root, search)))];
}
