/** Finds the rules behind an element's styles, and where they were written. */
import type { Protocol } from 'devtools-protocol';
import { ignoreGone } from '../cdp.js';
import { cascadeOf, type Declaration, physicalNames } from './cascade.js';
import type { PageObjects } from './page-objects.js';
import { type Sources, servedPlace } from './sources.js';

export interface StyleRule {
  /** Such as `.card { color: red }`. */
  text: string;
  at: string;
  isInvalid: boolean;
}

export interface StyleOrigin {
  setBy: StyleRule[];
  overridden: StyleRule[];
  isInherited: boolean;
}

const OVERRIDDEN_SHOWN = 2;

/** The browser tracks style sheets only between `open` and `close`. */
export class StyleRules {
  readonly #sheets = new Map<string, Protocol.CSS.CSSStyleSheetHeader>();
  #stop: (() => void) | undefined;

  constructor(
    private readonly objects: PageObjects,
    private readonly sources: Sources,
  ) {}

  async open(): Promise<void> {
    const { turn, frame } = this.objects;
    this.#stop = frame.cdp.on('CSS.styleSheetAdded', ({ header }) => this.#sheets.set(header.styleSheetId, header));
    await turn.sendTo(frame.cdp, 'DOM.getDocument', { depth: 0 });
    await turn.sendTo(frame.cdp, 'CSS.enable');
  }

  close(): void {
    const { cdp } = this.objects.frame;
    this.#stop?.();
    Promise.all([cdp.send('CSS.disable'), cdp.send('DOM.disable')]).catch(ignoreGone);
  }

  /** Resolves to what looks up the element's properties. */
  async of(objectId: string): Promise<(longhands: string[]) => Promise<StyleOrigin>> {
    const { turn, frame } = this.objects;
    const { nodeId } = await turn.sendTo(frame.cdp, 'DOM.requestNode', { objectId });
    const matched = await turn.sendTo(frame.cdp, 'CSS.getMatchedStylesForNode', { nodeId });
    await this.#expandShorthands(matched);
    const physical = physicalNames(
      (await turn.sendTo(frame.cdp, 'CSS.getComputedStyleForNode', { nodeId })).computedStyle,
    );
    // An older Chrome lacks this command.
    const animated = await turn.sendTo(frame.cdp, 'CSS.getAnimatedStylesForNode', { nodeId }).catch(ignoreGone);
    const described = (all: Declaration[]): Promise<StyleRule[]> =>
      Promise.all(all.map((each) => this.#describe(each)));
    return async (longhands) => {
      const { winners, losers, isInherited } = cascadeOf(matched, longhands, physical);
      const isAsked = ({ name }: Protocol.CSS.CSSProperty): boolean => longhands.map(physical).includes(physical(name));
      const animation = animated?.animationStyles?.find(({ style }) => style.cssProperties.some(isAsked));
      if (animation && (isInherited || !winners.some(({ property }) => property.important))) {
        const text = animation.name ? `@keyframes ${animation.name}` : 'animate()';
        const overridden = await described(winners.slice(0, OVERRIDDEN_SHOWN));
        return { setBy: [{ text, at: 'an animation', isInvalid: false }], overridden, isInherited: false };
      }
      const overridden = await described(losers.slice(0, OVERRIDDEN_SHOWN));
      return { setBy: await described(winners.slice(0, 4)), overridden, isInherited };
    };
  }

  /** The browser lists no longhands for a shorthand whose value has a `var()`. */
  async #expandShorthands(matched: Protocol.CSS.GetMatchedStylesForNodeResponse): Promise<void> {
    const unexpanded = [matched, ...(matched.inherited ?? [])]
      .flatMap(({ inlineStyle, matchedCSSRules = [] }) => [
        inlineStyle,
        ...matchedCSSRules.map(({ rule }) => rule.style),
      ])
      .flatMap((style) => style?.cssProperties ?? [])
      .filter(({ name, value }) => !name.startsWith('--') && value.includes('var('));
    if (!unexpanded.length) return;
    const { turn, frame } = this.objects;
    const { styles } = await turn.call(
      frame,
      'explain',
      unexpanded.map(({ name }) => name),
    );
    for (const [index, property] of unexpanded.entries())
      property.longhandProperties = styles[index]?.longhands.map((name) => ({ name, value: '' })) ?? [];
  }

  async #describe(declaration: Declaration): Promise<StyleRule> {
    const { property, rule } = declaration;
    const written = `${property.name}: ${property.value}`;
    const media = rule?.media?.map(({ text }) => `@media ${text} `).join('') ?? '';
    const text = rule ? `${media}${rule.selectorList.text} { ${written} }` : written;
    return { text, at: await this.#placeOf(declaration), isInvalid: property.parsedOk === false };
  }

  async #placeOf({ property, rule, style }: Declaration): Promise<string> {
    if (!rule) return 'style attribute';
    if (rule.origin === 'user-agent') return "the browser's default";
    const sheet = this.#sheets.get(style.styleSheetId ?? '');
    const { range } = property;
    if (!sheet || !range) return 'added by a script';
    const { frame } = this.objects;
    const url = sheet.sourceURL || frame.url;
    const inSheet = { name: '', url, line: range.startLine + 1, column: range.startColumn + 1 };
    const mapped = sheet.sourceMapURL && (await this.sources.mapped(inSheet, sheet.sourceMapURL));
    if (mapped) return mapped.at;
    const devFile = await this.#devFileOf(sheet);
    if (devFile) return this.#placeInDevFile(devFile, rule, property);
    if (!sheet.sourceURL || sheet.isConstructed || sheet.isMutable) return 'added by a script';
    const inFile = { ...inSheet, line: inSheet.line + sheet.startLine };
    return servedPlace(inFile, frame.origin, Boolean(sheet.sourceMapURL)).at;
  }

  /** Vite's dev server puts each file's CSS in a `style` element that names the file, by default with no map. */
  async #devFileOf({ ownerNode }: Protocol.CSS.CSSStyleSheetHeader): Promise<string | undefined> {
    const { turn, frame } = this.objects;
    if (!ownerNode) return undefined;
    const { attributes = [] } = (await turn.sendTo(frame.cdp, 'DOM.describeNode', { backendNodeId: ownerNode })).node;
    const index = attributes.indexOf('data-vite-dev-id');
    return index < 0 ? undefined : attributes[index + 1]?.replace(/\?.*/, '');
  }

  /** Compiling moves lines, so the declaration is looked for in the file as written. Without one sure match there is no line. */
  async #placeInDevFile(path: string, rule: Protocol.CSS.CSSRule, property: Protocol.CSS.CSSProperty): Promise<string> {
    const file = await this.sources.projectPath(path);
    const url = await this.sources.moduleUrl(path);
    const module = url && (await this.sources.file(`${url.origin}${url.pathname}?raw`));
    const literal = /^export default ("(?:[^"\\]|\\["\\/bfnrt]|\\u[\da-f]{4})*")/.exec(module ?? '')?.[1];
    const source: string = literal ? JSON.parse(literal) : '';
    const tight = (text: string): string => text.replace(/\/\*.*?\*\/|\[data-v-\w+\]|\s/gs, '');
    const wanted = tight(`${property.name}:${property.value}`);
    const lines = [...source.matchAll(/(?<=^|[{};]|<style[^>]*>)([^{};<]*)\{([^{}]*)/g)].flatMap((block) => {
      const [whole, selector = '', body = ''] = block;
      if (tight(selector) !== tight(rule.selectorList.text)) return [];
      const written = [...body.matchAll(/[^;]+/g)].findLast(([text]) => tight(text) === wanted);
      if (!written) return [];
      const offset = block.index + whole.length - body.length + written.index + written[0].lastIndexOf(property.name);
      return source.slice(0, offset).split('\n').length;
    });
    return lines.length === 1 ? `${file}:${lines[0]}` : `${file}, or a file that it imports`;
  }
}
