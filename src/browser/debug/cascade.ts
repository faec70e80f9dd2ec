/** Which of the declarations that match an element gives a property its value. */
import type { Protocol } from 'devtools-protocol';

export interface Declaration {
  property: Protocol.CSS.CSSProperty;
  style: Protocol.CSS.CSSStyle;
  /** Undefined for a `style` attribute. */
  rule: Protocol.CSS.CSSRule | undefined;
}

export interface Cascade {
  winners: Declaration[];
  losers: Declaration[];
  isInherited: boolean;
}

type Matched = Pick<Protocol.CSS.GetMatchedStylesForNodeResponse, 'inlineStyle' | 'matchedCSSRules'>;

const INHERITED =
  /^(--|font|list-style|white-space|word-|text-(align|indent|transform|shadow|wrap)|stroke|fill|border-(collapse|spacing)|(accent-|caret-)?color|(cursor|direction|visibility|pointer-events|line-height|letter-spacing|overflow-wrap|hyphens|writing-mode|tab-size)$)/;

/** The sides at which blocks start and end, and then lines of left-to-right text. */
const SIDES: Record<string, string> = {
  'horizontal-tb': 'top bottom left right',
  'vertical-rl': 'right left top bottom',
  'vertical-lr': 'left right top bottom',
  'sideways-rl': 'right left top bottom',
  'sideways-lr': 'left right bottom top',
};

/** Gives the longhand that a logical one stands for on an element, such as `margin-left` for `margin-inline-start`. */
export function physicalNames(computed: Protocol.CSS.CSSComputedStyleProperty[]): (name: string) => string {
  const styles = new Map(computed.map(({ name, value }) => [name, value]));
  const [before, after, ...ends] = SIDES[styles.get('writing-mode') ?? '']?.split(' ') ?? [];
  if (styles.get('direction') === 'rtl') ends.reverse();
  const sideOf = (axis: string, edge: string): string =>
    (axis === 'block' ? [before, after] : ends)[edge === 'start' ? 0 : 1] ?? '';
  const isAcross = (axis: string): boolean => (axis === 'inline') === (before === 'top');
  const cornerOf = (...sides: string[]): string => (before === 'top' ? sides : sides.reverse()).join('-');
  return (name) =>
    name
      .replace(/^(?!--)(.*?)(?:inset-)?(block|inline)-(start|end)/, (_, stem, axis, edge) => stem + sideOf(axis, edge))
      .replace(/^(min-|max-|)(block|inline)-size$/, (_, stem, axis) => stem + (isAcross(axis) ? 'width' : 'height'))
      .replace(/(?<=^border-)(start|end)-(start|end)/, (_, a, b) => cornerOf(sideOf('block', a), sideOf('inline', b)));
}

/** Weakest first, if none is important. */
function declarationsFor(
  { matchedCSSRules = [], inlineStyle }: Matched,
  sets: (name: string) => boolean,
): Declaration[] {
  const blocks = [
    ...matchedCSSRules.map(({ rule }) => ({ rule, style: rule.style })),
    ...(inlineStyle ? [{ rule: undefined, style: inlineStyle }] : []),
  ];
  return blocks.flatMap(({ rule, style }) => {
    // The browser repeats what was written as parsed longhands, which have no place.
    const written = style.cssProperties.filter(({ range, disabled }) => !disabled && (range || !style.range));
    const setting = written.filter(({ name, longhandProperties = [] }) =>
      [name, ...longhandProperties.map((each) => each.name)].some(sets),
    );
    return setting.map((property) => ({ property, style, rule }));
  });
}

function winnerOf(declarations: Declaration[]): Declaration | undefined {
  const valid = declarations.filter(({ property }) => property.parsedOk !== false);
  const important = valid.filter(({ property }) => property.important);
  if (!important.length) return valid.at(-1);
  // Among important declarations the order of origins and layers is reversed, though a `style` attribute beats layers.
  const layerOf = ({ rule }: Declaration): string => `${rule?.origin} ${rule?.layers?.map(({ text }) => text)}`;
  const [first] = important;
  const inline = first?.rule?.origin === 'user-agent' ? undefined : important.findLast(({ rule }) => !rule);
  return inline ?? important.findLast((each) => first && layerOf(each) === layerOf(first));
}

export function cascadeOf(
  matched: Protocol.CSS.GetMatchedStylesForNodeResponse,
  longhands: string[],
  physical: (name: string) => string,
): Cascade {
  const sets = (longhand: string, name: string): boolean =>
    name === 'all' ? !/^(--|direction$|unicode-bidi$)/.test(longhand) : physical(name) === physical(longhand);
  const inherits = longhands.every((name) => INHERITED.test(name));
  const levels: Matched[] = [matched, ...(inherits ? (matched.inherited ?? []) : [])];
  const losers: Declaration[] = [];
  const distinct = (all: Declaration[]): Declaration[] => [
    ...new Map(all.map((each) => [each.property, each])).values(),
  ];
  for (const level of levels) {
    const lists = longhands.map((longhand) => declarationsFor(level, (name) => sets(longhand, name)));
    const winners = distinct(lists.flatMap((list) => winnerOf(list) ?? []));
    const others = distinct(lists.flat()).filter(({ property }) => !winners.some((each) => each.property === property));
    losers.push(...others.filter(({ rule }) => rule?.origin !== 'user-agent').reverse());
    if (winners.length) return { winners, losers, isInherited: level !== matched };
  }
  return { winners: [], losers, isInherited: false };
}
