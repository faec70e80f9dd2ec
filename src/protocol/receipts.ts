/** The effects of an action that the lines of a view do not show. */

/** An element as replies name it. It has a ref if the view gives it one. */
export interface Named {
  element: string;
  ref?: string | undefined;
}

export type PageReceipt =
  | (Named & { kind: 'restyled'; change: string })
  | (Named & { kind: 'moved'; x: number; y: number })
  | (Named & { kind: 'redrawn' })
  | { kind: 'selected' | 'copied'; text: string };

/** A request other than a GET. It has neither a status nor a failure until it is answered. */
export interface SentReceipt {
  kind: 'sent';
  id: string;
  method: string;
  url: string;
  status?: number | undefined;
  failure?: string | undefined;
  isMocked?: boolean | undefined;
}

export type Receipt = PageReceipt | SentReceipt;
