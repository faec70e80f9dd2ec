import { allElements } from './elements.js';

/** Not `new-password`, which many ordinary fields say only to turn autofill off. */
const SECRET_PURPOSE = /\b(current-password|cc-(number|csc))\b/i;
const CARD_WORDS =
  /(^| )(((credit|debit) ?)?card ?(number|num|no)|cc ?(number|num)|card (security|verification) (code|value)|cv[cv]2?)( |$)/;
const OTHER_CARDS = /gift|loyalty|library|member|reward|sim /;
const TEXT_TYPES = new Set(['text', 'tel', 'number']);
/** Fields that only catch a browser's autofill are a pixel or two wide. */
const MIN_SIDE = 4;

export function showsSecretField(): boolean {
  const mayHost = ({ localName, firstChild }: Element): boolean =>
    localName.includes('-') || (localName === 'div' && !firstChild);
  return allElements(mayHost).some((each) => each instanceof HTMLInputElement && isSecret(each) && isShown(each));
}

function isSecret(input: HTMLInputElement): boolean {
  if (input.type === 'password') return true;
  if (!TEXT_TYPES.has(input.type)) return false;
  if (SECRET_PURPOSE.test(input.getAttribute('autocomplete') ?? '')) return true;
  const labels = Array.from(input.labels ?? [], (label) => label.textContent);
  const words = [input.name, input.id, input.placeholder, input.ariaLabel, ...labels]
    .join(' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[^a-z\d]+/gi, ' ')
    .toLowerCase();
  // "Show password" turns the field into plain text.
  const isRevealed = /(^| )password( |$)/.test(words) && input.value !== '';
  return isRevealed || (CARD_WORDS.test(words) && !OTHER_CARDS.test(words));
}

function isShown(input: HTMLInputElement): boolean {
  if (!input.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  const { width, height, right, bottom } = input.getBoundingClientRect();
  const isOffPage = bottom + scrollY <= 0 || (right + scrollX <= 0 && document.dir !== 'rtl');
  return Math.min(width, height) >= MIN_SIDE && !isOffPage && innerWidth > 0;
}
