/** Reads the short form of a batch, in which each step is written as a shell command. */
import { TabwrightError } from '../../errors.js';

/** Inside a word, as in `role=button[name="OK"]` or `don't`, a quote is text. Only `--flag=` may come before one. */
const WORD = /(--[\w-]+=)?(?:"((?:[^"\\]|\\.)*)"|'([^']*)')(?=\s|$)|(?:[^\s"]|"[^"]*"|")+/gs;
const ESCAPES: Record<string, string> = { '\\n': '\n', '\\t': '\t', '\\"': '"', '\\\\': '\\' };

/** Splits at spaces outside quotes. Unlike a shell, it gives `#`, `>`, `*` and `$` no meaning: selectors hold them. */
export function wordsOf(line: string): string[] {
  return [...line.matchAll(WORD)].map(([word, flag = '', double, single]) => {
    if (double !== undefined) return flag + double.replace(/\\./g, (pair) => ESCAPES[pair] ?? pair);
    if (single !== undefined) return flag + single;
    if (/^["']/.test(word)) throw new TabwrightError('BAD_INPUT', `The quotes in ${word} do not enclose a whole word.`);
    return word;
  });
}
