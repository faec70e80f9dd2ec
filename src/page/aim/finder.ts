import type { TargetRequest } from '../../protocol/page.js';
import { quote, refNumber, tidy } from '../../protocol/text.js';
import { type Dom, isRendered } from '../dom.js';
import { nearestRefs } from '../refs/nearest.js';
import { Refusal } from '../refusal.js';
import { type Item, type Line, labelOf, newItem } from '../see/item.js';
import { hintFor, Names } from '../see/names.js';
import { Records } from '../see/refs/records.js';
import { keepsName, keepsWords, looksLike, type Ref, textsIn } from '../see/refs/refs.js';
import { CONTROLS, roleOf } from '../see/roles.js';
import type { Snapshotter } from '../see/snapshotter.js';
import { landmarkOf, roleOfLandmark } from '../see/text/landmarks.js';
import { type Matches, Selectors } from '../selectors/selectors.js';

const CANDIDATES_SHOWN = 8;

/** Turns a selector into exactly one element, or says why it cannot. */
export class Finder {
  readonly #selectors: Selectors;

  constructor(
    private readonly dom: Dom,
    private readonly sight: Snapshotter,
  ) {
    this.#selectors = new Selectors(dom, sight);
  }

  all(selector: string): Element[] {
    return this.read(selector).elements;
  }

  read(selector: string): Matches {
    const id = refNumber(selector);
    if (id === undefined) return this.#selectors.read(selector);
    if (id < 1 || id >= this.sight.refs.next)
      throw new Refusal('BAD_INPUT', `The ref e${id} is unknown: no reply has given it.`, 'Take a snapshot.');
    return { elements: this.#ofRef(id) };
  }

  one({ selector, first }: TargetRequest, prefer?: (element: Element) => boolean): Element {
    const likely = this.likely(selector, prefer);
    if (likely.length === 1 || first) return likely[0];
    const list = this.#list(likely.slice(0, CANDIDATES_SHOWN).map((each) => this.#itemOf(each)));
    throw new Refusal(
      'AMBIGUOUS',
      `${likely.length} ${isRendered(likely[0]) ? '' : 'hidden '}elements match ${quote(selector)}:\n${list}`,
      'Use one of these refs.',
    );
  }

  /** The matches, narrowed to those on show and then to the preferred ones, where that leaves any. */
  likely(selector: string, prefer: (element: Element) => boolean = () => true): [Element, ...Element[]] {
    const id = refNumber(selector);
    const all = id === undefined ? this.#targets(selector) : this.#ofRef(id);
    if (!all.length && id !== undefined) throw this.#stale(id);
    const narrow = (from: Element[], test: (element: Element) => boolean): Element[] =>
      from.length > 1 && from.some(test) ? from.filter(test) : from;
    const [element, ...others] = narrow(narrow(all, isRendered), prefer);
    if (!element) throw this.#notFound(selector);
    return [element, ...others];
  }

  label(element: Element): string {
    const item = this.#itemOf(element);
    return !item.name && this.isListedAsClickable(element) ? `clickable${hintFor(element)}` : labelOf(item);
  }

  #ofRef(id: number): Element[] {
    const ref = this.sight.refs.get(id);
    const element = ref && this.#stillMeant(ref);
    return element ? [element] : [];
  }

  /** Agents copy roles and names from snapshots, whose wording is not always the accessible one. */
  #targets(selector: string): Element[] {
    const found = this.#selectors.all(selector);
    return found.length || !selector.includes('=') ? found : this.#selectors.all(selector, true);
  }

  isListedAsClickable(element: Element): boolean {
    return this.sight.refs.of(element)?.role === 'clickable';
  }

  /** The first words of something that is named by them and has others, which may do something else. */
  captionOf(element: Element): Text | undefined {
    if (CONTROLS.has(roleOf(element))) return undefined;
    const isShown = ({ parentElement }: Text): boolean =>
      parentElement?.checkVisibility({ opacityProperty: true }) ?? false;
    const [first, second] = textsIn(element).filter(isShown).take(2);
    return first && second && this.#itemOf(element).name.startsWith(tidy(first.data)) ? first : undefined;
  }

  #itemOf(element: Element): Item {
    const role = roleOf(element);
    const names = new Names(this.dom);
    const isControl = CONTROLS.has(role);
    const listed = isControl ? undefined : this.sight.linesOf(element, 50)[0]?.item;
    if (listed?.element === element && listed.usable && listed.name) return listed;
    const name = isControl ? names.of(element, role) : names.given(element) || listed?.name || listed?.value || '';
    const shownRole = role === 'generic' ? element.localName : role;
    return { ...newItem(element, element, shownRole, 0), name, states: name ? '' : hintFor(element), usable: true };
  }

  #stillMeant(ref: Ref): Element | undefined {
    const element = ref.element.deref();
    if (!element?.isConnected || new Records(this.dom).of(element, ref.role) !== ref.record) return undefined;
    // What is hidden has no name to compare; aiming at it fails by itself.
    if (!isRendered(element)) return element;
    if (!CONTROLS.has(ref.role)) return keepsWords(ref, element) ? element : undefined;
    const role = roleOf(element);
    return role === ref.role && keepsName(ref, element, new Names(this.dom).of(element, role)) ? element : undefined;
  }

  #notFound(selector: string): Refusal {
    const reason = `Nothing matches ${quote(selector)}.`;
    const nearest = nearestRefs(this.sight.refs, selector)
      .slice(0, CANDIDATES_SHOWN)
      .flatMap((ref) => this.#stillMeant(ref) ?? [])
      .filter(isRendered);
    if (!nearest.length) return new Refusal('NOT_FOUND', reason, 'Take a snapshot and use a ref from it.');
    const list = this.#list(nearest.map((each) => this.#itemOf(each)));
    return new Refusal('NOT_FOUND', `${reason} The nearest:\n${list}`, 'Use one of these if it is meant.');
  }

  #stale(id: number): Refusal {
    const ref = this.sight.refs.get(id);
    if (!ref)
      return new Refusal('STALE_REF', `The ref e${id} is stale or unknown in this page.`, 'Take a new snapshot.');
    const records = new Records(this.dom);
    const candidates = this.sight
      .linesOf(document.documentElement, 20_000)
      .map(({ item }) => item)
      .filter((item) => item.usable && looksLike(ref, item) && records.ofItem(item) === ref.record)
      .slice(0, CANDIDATES_SHOWN);
    const reason = `The ref e${id} is stale: ${labelOf(ref)} has gone or now stands for something else.`;
    if (!candidates.length) return new Refusal('STALE_REF', reason, 'Take a new snapshot.');
    return new Refusal(
      'STALE_REF',
      `${reason} Now on the page:\n${this.#list(candidates)}`,
      'Use one of these if it is meant.',
    );
  }

  /** Each candidate with the first words of its row, or its landmark, which is often all that tells them apart. */
  #list(items: Item[]): string {
    const records = new Records(this.dom);
    const lines = items.map((item): Line => ({ item, parent: undefined }));
    const printed = this.sight.show({ lines, above: false, next: undefined }, 80).lines;
    return items
      .map(({ element }, index) => {
        const words = records.rowOf(element)?.words;
        const landmark = landmarkOf(element);
        const place = words ? quote(words, 60) : landmark && `the ${roleOfLandmark(landmark)}`;
        return place ? `${printed[index]} (in ${place})` : printed[index];
      })
      .join('\n');
  }
}
