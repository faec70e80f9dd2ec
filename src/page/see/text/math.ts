/** Writes MathML on one line, as it would be typed. */
import type { Painted } from '../paint/painted.js';

/** What stands between the parts of each layout. */
const JOINTS = new Map(
  Object.entries({ msup: '^', msub: '_', msubsup: '_^', mfrac: '/', mover: '^', munder: '_', munderover: '_^' }),
);

const grouped = (text: string): string => (/^([\d.]+|.)$/u.test(text) ? text : `(${text})`);

export function mathText(element: Element, painted: Painted): string {
  if (!element.firstElementChild) return painted.textIn(element);
  const parts = [...element.children].map((child) => mathText(child, painted));
  if (!parts.some(Boolean)) return '';
  const joints = JOINTS.get(element.localName);
  if (joints) return parts.map((part, index) => (joints[index - 1] ?? '') + grouped(part)).join('');
  if (element.localName === 'msqrt') return `√${grouped(parts.join(' '))}`;
  if (element.localName === 'mroot') return `${grouped(parts[0] ?? '')}^(1/${parts[1]})`;
  return parts.filter(Boolean).join(element.localName === 'mtable' ? '; ' : ' ');
}
