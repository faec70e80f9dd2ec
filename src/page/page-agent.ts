import type { DebugApi } from '../protocol/debug.js';
import type { FieldsApi, FilesApi } from '../protocol/fields.js';
import type { Choices, LocateRequest, Locator } from '../protocol/locator.js';
import type * as Api from '../protocol/page.js';
import type { SettleRequest } from '../protocol/settle.js';
import { FULL_LINE_CHARS, refNumber, tidy, VIEW_BUDGET } from '../protocol/text.js';
import type { Dropdown, PersonApi, RefBox } from '../protocol/viewer.js';
import { Aim } from './aim/aim.js';
import { isConsequential } from './aim/consequence.js';
import { dropPoint } from './aim/drop.js';
import { Fields, takesText } from './aim/fields.js';
import { Finder } from './aim/finder.js';
import { boxOutOfFrame } from './aim/frame-points.js';
import { Guard } from './aim/guard.js';
import { KeyBlock } from './aim/key-block.js';
import { EMBEDDER, Pointing } from './aim/pointing.js';
import { scrollPane, watchPanes } from './aim/scroll.js';
import { checkedStateOf } from './aim/toggles.js';
import { DebugAgent } from './debug/debug-agent.js';
import { Dom, isRendered } from './dom.js';
import { FieldsAgent } from './fields/fields-agent.js';
import { Files } from './fields/files.js';
import { isFormField } from './fields/forms.js';
import { choicesOf } from './locators/choices.js';
import { frameCss } from './locators/css-steps.js';
import { locate, locateGone } from './locators/locate.js';
import { MutationFeed } from './mutation-feed.js';
import { openDropdown } from './person/dropdown.js';
import { PersonAgent } from './person/person-agent.js';
import { Prompts } from './prompts/prompts.js';
import { Receipts } from './receipts/receipts.js';
import { Refusal, unlessRefused } from './refusal.js';
import { inspection, queryRows } from './see/facts.js';
import { list } from './see/listing.js';
import { isInViewport, refBoxes } from './see/refs/ref-boxes.js';
import { SnapshotBaseline } from './see/snapshot-baseline.js';
import { Snapshotter } from './see/snapshotter.js';
import { Markdown } from './see/text/markdown.js';
import type { Matches } from './selectors/selectors.js';
import { InputFrame } from './settle/input-frame.js';
import { Motion } from './settle/motion.js';
import { Mutations } from './settle/mutations.js';
import { Settler } from './settle/settler.js';
import { nextFrame } from './settle/waits.js';
import { boxAround, elementsIn, Stillness } from './stillness.js';
import { surroundings } from './surroundings.js';

/** Everything that Node can ask of one document. It wires see, aim and settle together, and holds the action's target. */
export class PageAgent
  implements Omit<Api.PageApi, keyof DebugApi | keyof PersonApi | keyof FieldsApi | keyof FilesApi>
{
  readonly dom = new Dom();
  readonly sight = new Snapshotter(this.dom);
  readonly told = new SnapshotBaseline(this.dom, this.sight);
  readonly #finder = new Finder(this.dom, this.sight);
  readonly #aim = new Aim(this.dom, this.#finder);
  readonly #keyBlock = new KeyBlock();
  readonly #pointing = new Pointing(this.dom, this.#finder, this.#aim);
  readonly prompts = new Prompts(this.dom);
  readonly #guard = new Guard();
  readonly #fields = new Fields(this.dom, this.sight.values);
  readonly files = new Files(this.dom, () => this.target());
  readonly forms = new FieldsAgent(this.dom, this.sight, this.#finder, this.#fields, () => this.target());
  readonly person = new PersonAgent(this.dom, () => this.files.fileInput());
  readonly debug = new DebugAgent(this.dom, this.sight, this.#finder, () => this.target());
  readonly #mutations = new Mutations(this.dom);
  readonly #receipts = new Receipts(this.dom, this.sight.values);
  readonly #settler = new Settler(
    this.dom,
    new Motion(this.dom),
    this.#mutations,
    new InputFrame(this.dom),
    this.#receipts,
  );
  readonly #feed = new MutationFeed();
  readonly #stillness = new Stillness(this.dom);
  #target: Element | undefined;
  /** The part or layer of the target that a repeat of the click must aim at, to land in the same place. */
  #pressed: { of: Element; part: Element } | undefined;
  #scrolledPane: ReturnType<typeof watchPanes> | undefined;
  /** Whether the reply's first line will give the target's value, which the change report then leaves out. */
  #valueIsTold = false;
  /** A wait that Node abandoned must not mark anything as told. */
  #waits = 0;

  view(request: Api.ViewRequest): Api.View {
    const root = request.selector ? this.#finder.one({ selector: request.selector }) : undefined;
    const look = this.sight.look(request, root);
    const view = this.sight.show(look, request.extent === 'full' ? FULL_LINE_CHARS : undefined);
    const isOfPage = !root && !request.find && !request.cursor && !request.controls;
    if (isOfPage) this.told.stage(look.lines);
    if (request.landmarks) view.landmarks = this.sight.landmarks(look);
    return this.sight.values.secrets.hide(view);
  }

  changes(budget: number): Api.Changes {
    const told = this.#valueIsTold ? this.#target : undefined;
    this.told.retellRefusals(this.#receipts.refused);
    const difference = this.told.changes(budget, this.#mutations.touched(), told);
    const cameAndWent = this.#mutations.cameAndWent(
      (element, text) =>
        this.told.showed(element, text) || this.#receipts.isOwnChange({ node: element, element }, difference.toldAt),
    );
    const effects = this.#receipts.take(difference, told);
    return this.sight.values.secrets.hide({ ...difference.view, ...effects, cameAndWent });
  }

  read(selector: string | undefined): string {
    const roots = selector ? this.#finder.likely(selector) : [document.documentElement];
    return this.sight.values.secrets.hide(new Markdown(this.dom, this.sight.values).ofAll(roots));
  }

  list(request: Api.ListRequest): Api.Listing {
    return list(this.dom, this.sight, request);
  }

  arm(): Promise<void> {
    this.#valueIsTold = false;
    this.#waits++;
    this.sight.values.secrets.noteAll();
    this.#guard.expect(undefined);
    this.prompts.isActing = true;
    this.dom.subjects.startAction();
    return this.#settler.arm([...(this.#target ? this.dom.lineage(this.#target) : []), ...this.told.elements()]);
  }

  async settle(request: SettleRequest): Promise<Api.Settled> {
    const landing = this.#guard.finish();
    return {
      landing,
      ...(await this.#settler.settle(request).finally(() => this.prompts.finishAction())),
      download: this.#settler.takeDownload(),
    };
  }

  async settleAndShow(
    request: SettleRequest,
    show: 'default' | 'viewport' | 'changes',
    budget: number,
  ): Promise<[Api.Settled, Api.View]> {
    const wait = ++this.#waits;
    const settled = await this.settle(request);
    if (wait !== this.#waits) throw new Refusal('CANCELLED', 'A later call took over.');
    const view = show === 'changes' ? this.changes(budget) : this.view({ budget, extent: show, landmarks: true });
    return [{ ...settled, typed: request.readBack && this.#valueIsTold ? this.typed() : undefined }, view];
  }

  async aim(request: Api.AimRequest): Promise<Api.Aimed> {
    const { purpose, careful } = request;
    const isField = purpose === 'type' || purpose === 'select';
    const found = this.#finder.one(request, isField ? (each) => takesText(each) || each.matches('select') : undefined);
    const element = isField ? this.#fields.behind(found, purpose) : found;
    const mayMove =
      !isField &&
      (careful ||
        this.#settler.ask('status')?.animating ||
        this.dom.lineage(element).some((each) => each.getAnimations().length));
    const isRef = refNumber(request.selector) !== undefined;
    const caption = isRef && purpose === 'click' ? this.#finder.captionOf(element) : undefined;
    const shot = await this.#aim.at(element, purpose, mayMove, caption);
    const { point, scrolled, receiver } = shot;
    if (scrolled) await this.#afterOwnScroll();
    this.#target = element;
    await this.arm();
    this.#pressed = purpose === 'click' ? { of: element, part: shot.part } : undefined;
    if (purpose === 'click')
      this.#guard.expect(...this.#pointing.checksFor(element, shot, isRef ? request.selector : undefined));
    const label = this.#finder.label(receiver);
    const isEmbedded = this.dom.elementAt(point.x, point.y)?.matches(EMBEDDER) ?? false;
    // The frames around this one have yet to be checked for what covers it.
    const place = window === top && request.focus;
    return {
      label,
      point,
      scrolled,
      isEmbedded,
      field: place ? unlessRefused(() => this.focusField(place)) : undefined,
    };
  }

  async aimThrough(
    frameId: string,
    inner: Api.Point,
    guard: boolean,
  ): Promise<{ point: Api.Point; scrolled: boolean }> {
    const { point, scrolled } = this.#pointing.throughFrame(this.#frame(frameId), inner);
    if (scrolled) await this.#afterOwnScroll();
    await this.arm();
    if (guard) this.#guard.expect(() => false);
    return { point, scrolled };
  }

  describePoint(point: Api.Point): Api.Pointed {
    return this.#pointing.describe(point);
  }

  expectPress(): void {
    this.#guard.expect(() => true);
  }

  async pathOrigin(path: Api.Point[]): Promise<Api.Point> {
    const { point, scrolled } = this.#pointing.pathOrigin(this.target(), path);
    if (scrolled) await this.#afterOwnScroll();
    return point;
  }

  dropPoint(side: Api.DropSide, pointer: Api.Point | undefined): Promise<Api.Point | undefined> {
    return dropPoint(this.dom, this.target(), side, pointer);
  }

  pick(request: Api.PickRequest): string {
    this.#pressed = undefined;
    this.#target = this.#finder.one(request, request.isField ? isFormField : undefined);
    return this.#finder.label(this.#target);
  }

  target(): Element {
    if (this.#target) return this.#target;
    throw new Refusal('STALE_REF', 'The page changed, so the element is stale.', 'Take a new snapshot.');
  }

  reveal(): void {
    if (!isRendered(this.target()))
      throw new Refusal('NOT_INTERACTABLE', `${this.#finder.label(this.target())} is not visible.`);
    this.target().scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  }

  box(): Api.Box {
    const { x, y, width, height } = this.target().getBoundingClientRect();
    return { x, y, width, height };
  }

  boxesOutOf(frameId: string, boxes: Api.Box[]): Api.Box[] {
    return boxes.map((box) => boxOutOfFrame(this.#frame(frameId), box));
  }

  frameCss(frameId: string): string {
    return frameCss(this.#frame(frameId));
  }

  locate(request: LocateRequest): Omit<Locator, 'frames'>[] {
    const target = this.#pressed?.of === this.#target ? this.#pressed?.part : this.#target;
    const element = request.use !== 'look' ? target : this.#finder.all(request.selector)[0];
    if (element) return locate(this.dom, this.#finder, element, request);
    const gone = this.sight.refs.get(refNumber(request.selector) ?? 0);
    return gone ? locateGone(this.#finder, gone) : [];
  }

  choices(selector: string): Choices {
    return choicesOf(this.dom, this.#finder, selector);
  }

  focusField(place: Api.Place): Api.Field {
    this.sight.values.secrets.noteEntry(this.target());
    this.#valueIsTold = true;
    return this.#fields.focus(this.target(), this.#finder.label(this.target()), place, (targets) =>
      this.#settler.hearsKeysOn(targets),
    );
  }

  setValue(value: string): void {
    this.#fields.setValue(this.target() as HTMLInputElement, value);
  }

  pickFocused(): { label: string } | { frameId: string } {
    const focused = this.dom.focused() ?? document.documentElement;
    const frameId = this.dom.frameIds.get(focused);
    if (frameId) return { frameId };
    this.#target = focused;
    const isPage = focused.matches('html, body') && !takesText(focused);
    return { label: isPage ? 'the page' : this.#finder.label(focused) };
  }

  paste(text: string): boolean {
    return this.#fields.paste(this.target(), text);
  }

  typed(goesOn = false): Api.Typed {
    if (goesOn && !this.target().matches('input')) this.#valueIsTold = false;
    return this.#fields.typed(this.target());
  }

  choose(wanted: string[], isWhole: boolean): string[] {
    this.#valueIsTold = true;
    return this.forms.choose(wanted, isWhole);
  }

  checkedState(selector: string): boolean | 'mixed' | undefined {
    const target = this.target();
    return checkedStateOf(this.dom, target.isConnected ? target : (this.#finder.all(selector)[0] ?? target));
  }

  scroll(request: Api.ScrollRequest): Api.Scrolled {
    return scrollPane(this.dom, request);
  }

  watchPanes(point: Api.Point, axis: Api.ScrollRequest['axis']): void {
    this.#scrolledPane = watchPanes(this.dom, point, axis);
  }

  async scrolledPane(): Promise<Api.Scrolled | undefined> {
    return this.#scrolledPane?.();
  }

  inspect(selector: string | undefined, limit: number): ReturnType<Api.PageApi['inspect']> {
    const kept: Matches = { elements: this.#target?.isConnected ? [this.#target] : [] };
    const { elements, reading } = selector ? this.#finder.read(selector) : kept;
    return { ...inspection(this.dom, elements, limit, this.sight.values), reading };
  }

  query(request: Api.QueryRequest): Api.QueryRow[] {
    return queryRows(this.dom, this.#finder.all(request.selector), request, this.sight.values);
  }

  consequence(at: 'target' | 'focus' | Api.Point, by: 'click' | 'enter'): string | undefined {
    const found =
      at === 'target' ? this.target() : at === 'focus' ? this.dom.focused() : this.dom.elementAt(at.x, at.y);
    if (!found) return undefined;
    const element = at === 'target' && by === 'enter' ? this.#fields.behind(found, 'type') : found;
    return isConsequential(this.dom, element, by) ? this.#finder.label(element) : undefined;
  }

  focusTarget(): boolean {
    (this.target() as HTMLElement).focus();
    return this.dom.contains(this.target(), this.dom.focused() ?? document.documentElement);
  }

  feedMutations(): void {
    this.#feed.start();
  }

  showsText(text: string): boolean {
    const lines = document.documentElement ? this.sight.linesOf(document.documentElement) : [];
    return tidy(lines.map(({ item }) => `${item.name} ${item.value}`).join(' ')).includes(tidy(text));
  }

  holdStill(beyondViewport: boolean): Promise<string[]> {
    return this.#stillness.hold(beyondViewport);
  }

  keepScroll(): void {
    this.#stillness.keepScroll();
  }

  releaseStill(): void {
    this.#stillness.release();
  }

  boxes(selector: string): Api.Box[] {
    return this.#finder.all(selector).filter(isRendered).map(boxAround);
  }

  labelsIn(regions: Api.Box[]): string[][] {
    return elementsIn(this.dom, regions, 3).map((elements) => elements.map((each) => this.#finder.label(each)));
  }

  pixelRatio(): number {
    return devicePixelRatio;
  }

  readonly surroundings = surroundings;

  takeSuspects(): Element[] {
    return this.sight.takeSuspects();
  }

  refBoxes(): RefBox[] {
    return refBoxes(this.sight.refs);
  }

  boxesThrough(frameId: string, boxes: RefBox[]): RefBox[] {
    return boxes.map((box) => ({ ...box, ...boxOutOfFrame(this.#frame(frameId), box) })).filter(isInViewport);
  }

  password(): string | undefined {
    const { values } = this.sight;
    const focused = this.dom.focused();
    if (focused) values.secrets.noteEntry(focused);
    values.secrets.noteAll();
    return focused && values.secretText(focused);
  }

  focusedSecret(): Api.FocusedSecret | undefined {
    const text = this.password();
    const focused = this.dom.focused();
    return focused && text !== undefined ? { label: this.#finder.label(focused), text } : undefined;
  }

  refuseKeys(isOn: boolean): void {
    this.#keyBlock.isOn = isOn;
  }

  dropdown(): Dropdown | undefined {
    return openDropdown(this.dom.focused());
  }

  #frame(frameId: string): Element {
    const frame = this.dom.frames.get(frameId)?.deref();
    if (frame?.isConnected) return frame;
    throw new Refusal('STALE_REF', 'The frame has gone, so its elements are stale.', 'Take a new snapshot.');
  }

  /** The browser routes input by its last drawn frame, and pages react to scrolling in the next. */
  async #afterOwnScroll(): Promise<void> {
    await nextFrame();
    if (this.dom.frames.size || window !== top) await nextFrame();
    this.told.assume(this.sight.look({ budget: VIEW_BUDGET, extent: 'default' }).lines);
  }
}
