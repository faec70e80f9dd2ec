/** Judges one step of a replay against the capsule. */

import type { PageReading } from '../file/draft.js';
import {
  type CapsuleArchive,
  type Divergence,
  type Exchange,
  networkLines,
  type Observables,
  type Observed,
  observablesOf,
} from '../file/format.js';
import type { SentRequest } from '../file/request-key.js';
import { asStored } from '../file/wildcard.js';
import { explain } from './divergence.js';

export interface StepCompared {
  index: number;
  /** Whether no divergence but of pixels was found. */
  matched: boolean;
  divergences: Divergence[];
  liveObservables: Observables;
  expectedObservables: Observables;
  expected: Observed;
  actual: Observed;
}

interface Seen {
  /** Undefined if the tab was lost. */
  reading: PageReading | undefined;
  answered: Exchange[];
  unmatched: SentRequest[];
  sent: string[];
  found: Omit<Divergence, 'step'>[];
}

interface Rules {
  compareScreenshots?: boolean | undefined;
  isLive?: ((url: string) => boolean) | undefined;
}

/** Another build has other code and file names. What counts is what that code does to the page. */
const CODE = /<(script|style)\b.*?<\/\1>\s*|<link\b[^>]*>\s*/gs;
const NOTHING = { url: '', dom: '', accessibility: '', screenshot: Buffer.alloc(0) };

/** A step as the capsule holds it, without the requests that `isLive` names. */
export function storedStep({ manifest, files }: CapsuleArchive, index: number, isLive?: Rules['isLive']): Observed {
  const { url = '', artifacts, sent = [] } = manifest.steps[index] ?? {};
  const file = (path = ''): Buffer => files.get(path) ?? Buffer.alloc(0);
  const exchanges = manifest.networkTranscript.entries.filter((each) => each.step === index && !isLive?.(each.url));
  return {
    url,
    dom: file(artifacts?.domSnapshot).toString(),
    accessibility: file(artifacts?.accessibilityYaml).toString(),
    screenshot: file(artifacts?.screenshot),
    network: networkLines(exchanges, sent),
  };
}

export async function compareStep(
  archive: CapsuleArchive,
  index: number,
  seen: Seen,
  rules: Rules,
): Promise<StepCompared> {
  const { reading, answered, unmatched, sent, found } = seen;
  const expected = storedStep(archive, index, rules.isLive);
  const { url, dom, accessibility, screenshot } = reading ?? NOTHING;
  const actual = {
    url,
    dom,
    accessibility,
    screenshot,
    network: networkLines(answered, asStored(expected.network, sent)),
  };
  if (rules.isLive) for (const side of [expected, actual]) side.dom = side.dom.replace(CODE, '');
  for (const key of ['dom', 'accessibility'] as const)
    actual[key] = asStored(expected[key].split('\n'), actual[key].split('\n')).join('\n');

  const pixels = Boolean(rules.compareScreenshots && expected.screenshot.length);
  const differences = reading ? await explain({ archive, step: index, expected, actual, unmatched, pixels }) : [];
  const lost: Seen['found'] =
    reading || found.length ? [] : [{ type: 'cdp_session_lost', details: 'The tab was lost at an earlier step.' }];
  const divergences = [...found, ...lost, ...differences].map((each) => ({ step: index, ...each }));
  return {
    index,
    matched: divergences.every(({ type }) => type === 'screenshot_mismatch'),
    divergences,
    liveObservables: observablesOf(actual),
    expectedObservables: observablesOf(expected),
    expected,
    actual,
  };
}
