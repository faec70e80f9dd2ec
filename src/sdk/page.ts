import type { SpaceEvent, SpaceStatus } from '../protocol/spaces.js';
import type {
  ActOptions,
  ClickOptions,
  EffectOptions,
  FetchInit,
  FetchOptions,
  FillOptions,
  NetworkOptions,
  PageInputs,
  PageOperation,
  PageResults,
  PressOptions,
  QueryOptions,
  ReadTextOptions,
  ReloadOptions,
  ScreenshotOptions,
  ScrollOptions,
  Step,
  Target,
  Timed,
} from '../spaces/page/types.js';
import type { Call } from './line.js';

export interface Confirmation {
  /** The agent's claim that the person agreed. */
  userConfirmed?: boolean | undefined;
}

export interface WaitOptions extends Timed {
  signal?: AbortSignal | undefined;
}

type Result<Name extends PageOperation> = Promise<PageResults[Name]>;

/** A handle on a space's page by its label. It outlives navigations, pauses and reconnections. */
export class Page {
  readonly #call: Call;

  /** @internal */
  constructor(
    call: Call,
    readonly label: string,
  ) {
    this.#call = call;
  }

  goto(url: string, options?: Timed): Result<'goto'> {
    return this.#run('goto', { ...options, url });
  }

  reload(options?: ReloadOptions): Result<'reload'> {
    return this.#run('reload', { ...options });
  }

  snapshot(options?: Timed): Result<'snapshot'> {
    return this.#run('snapshot', { ...options });
  }

  readText(options?: ReadTextOptions): Result<'readText'> {
    return this.#run('readText', { ...options });
  }

  screenshot(options?: ScreenshotOptions): Result<'screenshot'> {
    return this.#run('screenshot', { ...options });
  }

  /** Without a target, it clicks at `x` and `y`. */
  click(target: Target | undefined, options?: ClickOptions): Result<'click'> {
    return this.#run('click', { ...options, target });
  }

  fill(target: Target, text: string, options?: FillOptions): Result<'fill'> {
    return this.#run('fill', { ...options, target, text });
  }

  select(target: Target, value: string, options?: EffectOptions): Result<'select'> {
    return this.#run('select', { ...options, target, value });
  }

  press(key: string | string[], options?: PressOptions): Result<'press'> {
    return this.#run('press', { ...options, key });
  }

  scroll(options?: ScrollOptions): Result<'scroll'> {
    return this.#run('scroll', { ...options });
  }

  query(selector: string, extract?: Record<string, string>, options?: QueryOptions): Result<'query'> {
    return this.#run('query', { ...options, selector, extract });
  }

  evaluate(expr: string, options?: Timed): Result<'evaluate'> {
    return this.#run('evaluate', { ...options, expr });
  }

  fetch(url: string, init?: FetchInit, options?: FetchOptions): Result<'fetch'> {
    return this.#run('fetch', { ...options, url, init });
  }

  network(options?: NetworkOptions): Result<'network'> {
    return this.#run('network', { ...options });
  }

  act(steps: Step[], options?: ActOptions): Result<'act'> {
    return this.#run('act', { ...options, steps });
  }

  waitForSelector(selector: string, { signal, ...options }: WaitOptions = {}): Result<'waitForSelector'> {
    return this.#run('waitForSelector', { ...options, selector }, signal);
  }

  waitForText(text: string, { signal, ...options }: WaitOptions = {}): Result<'waitForText'> {
    return this.#run('waitForText', { ...options, text }, signal);
  }

  waitForIdle({ signal, ...options }: WaitOptions = {}): Result<'waitForIdle'> {
    return this.#run('waitForIdle', options, signal);
  }

  waitForURL(url: string | RegExp, { signal, ...options }: WaitOptions = {}): Result<'waitForURL'> {
    const wanted = url instanceof RegExp ? { source: url.source, flags: url.flags } : url;
    return this.#run('waitForURL', { ...options, url: wanted }, signal);
  }

  /** The first popup of this page after the event `after`; by default, the first that no wait has returned. */
  waitForPopup({ signal, ...options }: WaitOptions & { after?: number | undefined } = {}): Promise<SpaceEvent> {
    return this.#call('wait-for-popup', { ...options, pageLabel: this.label }, signal);
  }

  /** A page of the person's is never closed: release it instead. */
  close(options?: Confirmation): Promise<SpaceStatus> {
    return this.#call('close-page', { ...options, pageLabel: this.label });
  }

  async #run<Name extends PageOperation>(
    operation: Name,
    params: PageInputs[Name],
    signal?: AbortSignal,
  ): Promise<PageResults[Name]> {
    const { data } = await this.#call('page', { pageLabel: this.label, operation, params }, signal);
    return data as PageResults[Name];
  }
}
