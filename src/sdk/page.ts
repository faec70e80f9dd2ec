import type { SpaceEvent, SpaceStatus } from '../protocol/spaces.js';
import type { PageInputs, PageMethods, PageOperation, WaitOptions } from '../spaces/page/types.js';
import type { Call } from './line.js';

export interface Confirmation {
  /** The agent's claim that the person agreed. */
  userConfirmed?: boolean | undefined;
}

/** A handle on a space's page by its label. It outlives navigations, pauses and reconnections. */
export interface Page extends PageMethods {
  readonly label: string;
  /** The first popup of this page after the event `after`; by default, the first that no wait has returned. */
  waitForPopup(options?: WaitOptions & { after?: number | undefined }): Promise<SpaceEvent>;
  /** A page of the person's is never closed: release it instead. */
  close(options?: Confirmation): Promise<SpaceStatus>;
}

/** The fields that each method takes as arguments, ahead of its options. */
const ARGUMENTS: { [Name in PageOperation]: (keyof PageInputs[Name] & string)[] } = {
  goto: ['url'],
  goBack: [],
  goForward: [],
  reload: [],
  snapshot: [],
  readText: [],
  screenshot: [],
  click: ['target'],
  hover: ['target'],
  fill: ['target', 'text'],
  select: ['target', 'value'],
  press: ['key'],
  scroll: [],
  dialog: [],
  upload: ['target', 'paths'],
  download: ['target'],
  query: ['selector', 'extract'],
  evaluate: ['expr'],
  fetch: ['url', 'init'],
  network: [],
  act: ['steps'],
  waitForSelector: ['selector'],
  waitForText: ['text'],
  waitForIdle: [],
  waitForURL: ['url'],
};

function asData(value: unknown): unknown {
  return value instanceof RegExp ? { source: value.source, flags: value.flags } : value;
}

/** @internal */
export function pageHandle(call: Call, pageLabel: string): Page {
  const methods = Object.entries(ARGUMENTS).map(([operation, names]) => {
    const method = async (...values: unknown[]): Promise<unknown> => {
      const { signal, ...options } = (values[names.length] ?? {}) as WaitOptions;
      const params = { ...options, ...Object.fromEntries(names.map((name, index) => [name, asData(values[index])])) };
      return (await call('page', { pageLabel, operation, params }, signal)).data;
    };
    return [operation, method];
  });
  return {
    label: pageLabel,
    ...(Object.fromEntries(methods) as PageMethods),
    waitForPopup: ({ signal, ...options } = {}) => call('wait-for-popup', { ...options, pageLabel }, signal),
    close: (options) => call('close-page', { ...options, pageLabel }),
  };
}
