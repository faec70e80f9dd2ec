/** Judges one step of a replay against the capsule. */
import type { PageReading } from '../file/draft.js';
import {
  type CapsuleArchive,
  type Divergence,
  type Exchange,
  type Finding,
  networkLines,
  type Observables,
  type Observed,
  observablesOf,
} from '../file/format.js';
import { asStored } from '../file/wildcard.js';
import { explain, pixelDifference } from './divergence.js';
import { domDifferences } from './dom-difference.js';
import { digestChanges, missingHeaders, type Pairing, unmatchedChanges } from './traffic-changes.js';
import { type Renaming, viewChanges } from './view-changes.js';

export interface StepCompared {
  index: number;
  /** Whether it has no divergence. */
  matched: boolean;
  divergences: Divergence[];
  /** On a new build, what differs and no user or back end would notice. */
  notes: Divergence[];
  /** On a new build, the controls that have another name. */
  renamed: Renaming[];
  liveObservables: Observables;
  expectedObservables: Observables;
  expected: Observed;
  actual: Observed;
  /** What the page sent on its sockets. */
  sent: string[];
}

interface Seen {
  /** Undefined if the tab was lost. */
  reading: PageReading | undefined;
  /** The requests of the step's digest. */
  answered: (Pairing & { exchange: Exchange })[];
  unmatched: Pairing[];
  sent: string[];
  found: Finding[];
}

interface Rules {
  /** What the step should look like, if its pixels are compared. */
  picture: Buffer | undefined;
  isNewBuild: boolean;
  isUncompared(exchange: Exchange): boolean;
}

/** Another build has other code and file names. What counts is what that code does to the page. */
const CODE = /<(script|style)\b.*?<\/\1>\s*|<link\b[^>]*>\s*/gs;
const NOTHING = { url: '', dom: '', accessibility: '', screenshot: Buffer.alloc(0) };

/** A step as the capsule holds it. */
export function storedStep(
  { manifest, files }: CapsuleArchive,
  index: number,
  isLeftOut?: Rules['isUncompared'],
): Observed {
  const { url = '', artifacts, sent = [] } = manifest.steps[index] ?? {};
  const file = (path = ''): Buffer => files.get(path) ?? Buffer.alloc(0);
  const exchanges = manifest.networkTranscript.entries.filter((each) => each.step === index && !isLeftOut?.(each));
  return {
    url,
    dom: file(artifacts?.domSnapshot).toString(),
    accessibility: file(artifacts?.accessibilityYaml).toString(),
    screenshot: file(artifacts?.screenshot),
    network: networkLines(exchanges, sent),
  };
}

type Judged = Pick<StepCompared, 'renamed'> & { findings: Finding[]; notes: Finding[] };

function onNewBuild(archive: CapsuleArchive, expected: Observed, actual: Observed, seen: Seen): Judged {
  const view = viewChanges(expected, actual);
  const digest = digestChanges(expected.network, actual.network);
  const markup = domDifferences(expected.dom.replace(CODE, ''), actual.dom.replace(CODE, ''));
  return {
    findings: [
      ...unmatchedChanges(archive, seen.unmatched),
      ...missingHeaders(seen.answered),
      ...digest.findings,
      ...view.findings,
    ],
    notes: [...markup.map((found): Finding => ({ type: 'dom_mismatch', ...found })), ...digest.notes],
    renamed: view.renamed,
  };
}

export async function compareStep(
  archive: CapsuleArchive,
  index: number,
  seen: Seen,
  rules: Rules,
): Promise<StepCompared> {
  const { reading, found } = seen;
  const expected = storedStep(archive, index, rules.isUncompared);
  const sent = asStored(expected.network, seen.sent);
  const { url, dom, accessibility, screenshot } = reading ?? NOTHING;
  const exchanges = seen.answered.map(({ exchange }) => exchange);
  const actual = { url, dom, accessibility, screenshot, network: networkLines(exchanges, sent) };
  for (const key of ['url', 'dom', 'accessibility'] as const)
    actual[key] = asStored(expected[key].split('\n'), actual[key].split('\n')).join('\n');

  let judged: Judged = { findings: [], notes: [], renamed: [] };
  if (reading && rules.isNewBuild) judged = onNewBuild(archive, expected, actual, seen);
  else if (reading)
    judged.findings = explain({ archive, expected, actual, unmatched: seen.unmatched.map((each) => each.sent) });
  else if (!found.length)
    judged.findings = [{ type: 'cdp_session_lost', details: 'The tab was lost at an earlier step.' }];
  const atStep = (finding: Finding): Divergence => ({ step: index, ...finding });
  const divergences = [...found, ...judged.findings].map(atStep);
  const compared: StepCompared = {
    index,
    matched: !divergences.length,
    divergences,
    notes: judged.notes.map(atStep),
    renamed: judged.renamed,
    liveObservables: observablesOf(actual),
    expectedObservables: observablesOf(expected),
    expected,
    actual,
    sent,
  };
  return reading && rules.picture ? withPicture(compared, rules.picture) : compared;
}

export function withDivergences(step: StepCompared, divergences: Divergence[]): StepCompared {
  return { ...step, divergences, matched: !divergences.length };
}

/** The step, with its pixels judged by this picture. One that the capsule has no picture of is left as it is. */
export async function withPicture(step: StepCompared, picture: Buffer): Promise<StepCompared> {
  const { index, expected, actual } = step;
  if (!expected.screenshot.length || !picture.length) return step;
  const others = step.divergences.filter(({ type }) => type !== 'screenshot_mismatch');
  const found = (await pixelDifference(picture, actual.screenshot)).map((each) => ({ step: index, ...each }));
  return withDivergences({ ...step, expected: { ...expected, screenshot: picture } }, [...others, ...found]);
}
