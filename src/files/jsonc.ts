/** JSON as people write it, with comments and trailing commas. */
import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { readJson } from '../files.js';

const PLAINER: Record<string, string> = {
  InvalidSymbol: 'a word or sign that JSON does not have (names and text need straight double quotes)',
  InvalidEscapeCharacter: 'a backslash in a string must be written twice',
  InvalidCharacter: 'a tab in a string must be written \\t',
  EndOfFileExpected: 'there is more after the closing bracket',
};

/** It quotes none of the text around the fault, which may be a password. */
function syntaxError(text: string, { error, offset }: ParseError): SyntaxError {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  const column = (lines.at(-1)?.length ?? 0) + 1;
  const code = printParseErrorCode(error);
  const fault = PLAINER[code] ?? code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
  return new SyntaxError(`line ${lines.length}, column ${column}: ${fault}`);
}

export function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    if (errors[0]) throw syntaxError(text, errors[0]);
    // The library's objects have no prototype, and their copies have the usual one.
    return tree && structuredClone(getNodeValue(tree));
  } catch (error) {
    throw error instanceof RangeError ? new SyntaxError('it is nested too deeply') : error;
  }
}

export function readJsonc(path: string, maxBytes: number): Promise<unknown> {
  return readJson(path, maxBytes, parseJsonc);
}
