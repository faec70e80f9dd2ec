/** What a document finds out for `browser_inspect`, `browser_audit` and the `Slow:` line. */

/** A script that the browser ran as one piece: a listener, a timer or a module. */
export interface ScriptRun {
  ms: number;
  name: string;
  url: string;
  /** Where the function starts in its script, in characters; -1 if that is unknown. */
  position: number;
  /** The type of the event, for a listener. */
  event: string | undefined;
}

/** Something that keeps an element from being seen or used. */
export interface Obstacle {
  text: string;
  /** The style that is to blame, and the index by which `explained` gives its element. */
  style?: { property: string; element: number };
}

export interface Explanation {
  element: string;
  box: string;
  obstacles: Obstacle[];
  /** `value` is undefined for a name that is no CSS property. */
  styles: { name: string; value: string | undefined; longhands: string[] }[];
}

export const SEVERITIES = ['critical', 'serious', 'moderate', 'minor'] as const;
export const AUDIT_CHECKS = ['accessibility', 'layout', 'performance'] as const;
export type AuditCheck = (typeof AUDIT_CHECKS)[number];

export interface Finding {
  severity: (typeof SEVERITIES)[number];
  problem: string;
  /** The first few, each with a ref. */
  elements: string[];
  count: number;
  script?: ScriptRun | undefined;
}

export interface Audited {
  findings: Finding[];
  /** Measurements, and what could not be checked. */
  notes: string[];
}

export interface DebugApi {
  /** Of the element picked last. */
  explain(styles: string[]): Explanation;
  /** An element that the last explanation blames. */
  explained(index: number): unknown;
  hasAxe(): boolean;
  audit(check: AuditCheck): Promise<Audited>;
}
