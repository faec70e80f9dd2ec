/** Finds the one among like controls that a page marks as chosen by its look alone. */

const CHOSEN =
  /(^|[\s_-])(?<!(not|no|un|non)[_-])(active|selected|current|checked|chosen|picked|on)($|[\s_])|[a-z](Active|Selected|Current)\b/;
const PAINT = ['backgroundColor', 'color', 'fontWeight', 'borderBottomColor', 'boxShadow', 'outlineStyle'] as const;
const MOST_PEERS = 40;
/** Classes that stripe a list, and so say nothing of a choice. */
const STRIPE = /(^|\s)(\S*[_-])?(odd|even)(?=\s|$)/g;

/** Some libraries say in a data attribute what others say in a class. */
const CHOSEN_DATA =
  '[data-active=true], [data-active=""], [data-selected=true], [data-selected=""], [data-state=active]';

const classOf = (element: Element): string =>
  (element.getAttribute('class')?.replace(STRIPE, '') ?? '') + (element.matches(CHOSEN_DATA) ? ' active' : '');

const dressOf = (element: Element): string => `${classOf(element)};${element.getAttribute('style') ?? ''}`;

function isPaintedAlike(one: Element, other: Element): boolean {
  const mine = getComputedStyle(one);
  const theirs = getComputedStyle(other);
  if (PAINT.some((property) => mine[property] !== theirs[property])) return false;
  return (
    !one.firstElementChild || !other.firstElementChild || isPaintedAlike(one.firstElementChild, other.firstElementChild)
  );
}

/** For a step or an entry that takes no clicks, where only a class can say so. */
export function isNamedChosen(element: Element): boolean {
  return CHOSEN.test(element.getAttribute('class') ?? '') && isHighlighted(element);
}

/** Either its class says that it is chosen, or it is the only odd one of three or more. Its paint must differ too. */
export function isHighlighted(control: Element): boolean {
  const wrapper = control.parentElement;
  const isWrapped = wrapper?.childElementCount === 1;
  const unit = isWrapped ? wrapper : control;
  const controlIn = (peer: Element): Element => (isWrapped && peer.firstElementChild) || peer;
  const classesOf = (peer: Element): string => `${classOf(peer)} ${classOf(controlIn(peer))}`;
  const dress = (peer: Element): string => dressOf(peer) + dressOf(controlIn(peer));
  const isPeer = (peer: Element | null): peer is Element =>
    peer !== unit && peer?.localName === unit.localName && controlIn(peer).localName === control.localName;
  const neighbour = [unit.previousElementSibling, unit.nextElementSibling].find(isPeer);
  const isSaid = neighbour && CHOSEN.test(classesOf(unit));
  if (!neighbour || (!isSaid && dress(neighbour) === dress(unit))) return false;

  const group = unit.parentElement;
  if (!group || (!isSaid && group.childElementCount > MOST_PEERS)) return false;
  const peers = [...group.children].filter(isPeer);
  const isOddBy = (key: (peer: Element) => string): boolean =>
    key(unit) !== key(neighbour) && peers.every((peer) => key(peer) === key(neighbour));
  // The one that is left out of a choice of all the others is odd too.
  const isOdd = peers.length > 1 && !CHOSEN.test(classesOf(neighbour)) && (isOddBy(classesOf) || isOddBy(dress));
  const plain = isSaid ? peers.find((peer) => !CHOSEN.test(classesOf(peer))) : isOdd && neighbour;
  if (!plain) return false;
  return !isPaintedAlike(control, controlIn(plain)) || (isWrapped && !isPaintedAlike(unit, plain));
}
