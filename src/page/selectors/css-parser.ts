/** CSS with Playwright's pseudo-classes. What the browser can match by itself is left to it, once checked. */
import { quote } from '../../protocol/text.js';
import { isSide, type Side } from './layout.js';
import { CSS_STRING, cssStringValue, Scanner } from './scanner.js';
import { containing, havingRun, matching, type TextTest } from './text.js';

export type Pseudo =
  | { kind: 'scope' | 'visible' }
  | { kind: 'is' | 'not' | 'has'; list: Complex[] }
  | { kind: 'text'; test: TextTest; smallest: boolean }
  | { kind: 'nth-match'; list: Complex[]; position: number }
  | { kind: 'layout'; side: Side; list: Complex[]; within: number | undefined };

export interface Compound {
  native: string;
  pseudos: Pseudo[];
}

/** `div > p` is `p`, with `div` before it. */
export interface Complex extends Compound {
  before?: { combinator: string; complex: Complex };
}

const NAME = /(?:[\w\u0080-\uffff-]|\\[\da-f]{1,6}\s?|\\.)+/is;
const SIMPLE = new RegExp(`[.#]?${NAME.source}|\\*`, 'is');
const COMBINATOR = /\s*[>+~]\s*/;
const NEXT_SELECTOR = /\s*,(?!\s*-?[\d.]+\s*\))/;
const MAX_NESTING = 32;

export function parseCss(source: string): Complex[] {
  const scanner = new Scanner(source.trim());
  const list = readList(scanner, 0);
  scanner.expect(/$/, 'a selector');
  return list;
}

function readList(scanner: Scanner, depth: number): Complex[] {
  if (depth > MAX_NESTING) throw new SyntaxError(`it is nested more than ${MAX_NESTING} deep`);
  const list = [readComplex(scanner, depth)];
  while (scanner.take(NEXT_SELECTOR)) list.push(readComplex(scanner, depth));
  return list;
}

function readComplex(scanner: Scanner, depth: number): Complex {
  scanner.take(/\s*/);
  const isRelative = /^[>+~]/.test(scanner.rest);
  let complex: Complex = isRelative ? { native: '', pseudos: [{ kind: 'scope' }] } : readCompound(scanner, depth);
  for (;;) {
    const combinator = scanner.take(COMBINATOR) ?? scanner.take(/\s+(?=[^\s,)])/);
    if (!combinator) return complex;
    complex = { ...readCompound(scanner, depth), before: { combinator: combinator.trim(), complex } };
  }
}

function readCompound(scanner: Scanner, depth: number): Compound {
  const compound: Compound = { native: '', pseudos: [] };
  for (;;) {
    if (scanner.take(/::|:(?=(before|after|first-line|first-letter)\b)/))
      throw new SyntaxError(`::${scanner.take(NAME) ?? ''} is a pseudo-element, and no element`);
    const part = scanner.take(/:/) ? readPseudo(scanner, depth) : (scanner.take(SIMPLE) ?? readAttribute(scanner));
    if (!part) break;
    if (typeof part === 'string') compound.native += checked(part, 'is not valid CSS');
    else compound.pseudos.push(part);
  }
  if (compound.native) checked(compound.native, 'is not valid CSS');
  else if (!compound.pseudos.length) scanner.expect(SIMPLE, 'a selector');
  return compound;
}

function checked(css: string, fault: string): string {
  if (CSS.supports(`selector(${css})`)) return css;
  throw new SyntaxError(`${quote(css)} ${fault}`);
}

function readAttribute(scanner: Scanner): string | undefined {
  const start = scanner.take(new RegExp(`\\[(?:${CSS_STRING.source}|\\\\.|[^\\]"'\\\\])*`, 's'));
  return start && start + scanner.expect(/]/, 'a closing quote or ]');
}

/** The text up to the bracket that closes one already read. */
function readBracketed(scanner: Scanner): string {
  let text = '';
  for (let open = 1; open > 0; ) {
    const token = scanner.take(CSS_STRING) ?? scanner.expect(/\\.|[^"']/s, 'a closing quote or )');
    if (token === '(') open++;
    if (token === ')') open--;
    text += token;
  }
  return text;
}

function readPseudo(scanner: Scanner, depth: number): Pseudo | string {
  const name = scanner.expect(NAME, 'a pseudo-class').toLowerCase();
  const unknown = `is not a known pseudo-class${name === 'contains' ? '; use :has-text()' : ''}`;
  if (!scanner.take(/\(\s*/))
    return name === 'scope' || name === 'visible' ? { kind: name } : checked(`:${name}`, unknown);
  const pseudo = readArguments(scanner, name, depth + 1);
  if (!pseudo) return checked(`:${name}(${readBracketed(scanner)}`, unknown);
  scanner.expect(/\s*\)/, `) to close :${name}(`);
  return pseudo;
}

function readArguments(scanner: Scanner, name: string, depth: number): Pseudo | undefined {
  const text = (): string => cssStringValue(scanner.expect(CSS_STRING, `quoted text in :${name}()`));
  const comma = (): unknown => scanner.take(/\s*,\s*/);
  switch (name) {
    case 'is':
    case 'where':
      return { kind: 'is', list: readList(scanner, depth) };
    case 'not':
    case 'has':
      return { kind: name, list: readList(scanner, depth) };
    case 'has-text':
    case 'text': {
      const pattern = scanner.takePattern();
      return { kind: 'text', test: pattern ? matching(pattern) : containing(text()), smallest: name === 'text' };
    }
    case 'text-is':
      return { kind: 'text', test: havingRun(text()), smallest: false };
    case 'text-matches':
      return { kind: 'text', test: matching(new RegExp(text(), comma() ? text() : '')), smallest: true };
    case 'nth-match': {
      const list = readList(scanner, depth);
      comma();
      return { kind: name, list, position: Number(scanner.expect(/[1-9]\d*/, 'a position from 1 in :nth-match()')) };
    }
  }
  if (!isSide(name)) return undefined;
  const list = readList(scanner, depth);
  const within = comma() ? Number(scanner.expect(/\d+(\.\d+)?/, `a distance in :${name}()`)) : undefined;
  return { kind: 'layout', side: name, list, within };
}
