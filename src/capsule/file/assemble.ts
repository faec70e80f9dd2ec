/** Hashes a draft's bodies and snapshots, and writes its manifest. */

import type { Draft, Recorded } from './draft.js';
import {
  type CapsuleArchive,
  type Exchange,
  FORMAT_VERSION,
  MANIFEST_PATH,
  type Manifest,
  networkLines,
  type Observables,
  observablesOf,
  type Step,
  sha256,
} from './format.js';
import { requestHash } from './request-key.js';

type Store = (path: string, content: Buffer) => string;

function exchangesOf(requests: Recorded[], store: Store): Exchange[] {
  const counts = new Map<string, number>();
  const storeBody = (body: Buffer): string => store(`network/${sha256(body)}`, body);
  return requests.map((recorded) => {
    const { body, response, ...facts } = recorded;
    const hash = requestHash(recorded);
    const occurrenceIndex = counts.get(hash) ?? 0;
    counts.set(hash, occurrenceIndex + 1);
    return {
      ...facts,
      postData: body && storeBody(body),
      requestHash: hash,
      occurrenceIndex,
      response: response && { ...response, body: storeBody(response.body), bodyHash: sha256(response.body) },
    };
  });
}

/** A step's hashes as it is taken. Those in the capsule differ where a secret was taken out. */
export function observablesAt({ requests, steps }: Draft, index: number): Observables {
  const step = steps[index] as Draft['steps'][number];
  const own = requests.filter((each) => each.step === index);
  return observablesOf({ ...step, network: networkLines(exchangesOf(own, String), step.sent) });
}

export function assemble(draft: Omit<Draft, 'secrets' | 'isCookieRead'> & Pick<Manifest, 'standIns'>): CapsuleArchive {
  const files = new Map<string, Buffer>();
  const store: Store = (path, content) => {
    files.set(path, content);
    return path;
  };
  const entries = exchangesOf(draft.requests, store);
  const steps = draft.steps.map((step, index): Step => {
    const { label, url, sent, warnings, dom, accessibility, screenshot } = step;
    const network = networkLines(
      entries.filter((each) => each.step === index),
      sent,
    );
    const artifacts = {
      domSnapshot: store(`snapshots/${index}/dom.html`, Buffer.from(dom)),
      accessibilityYaml: store(`snapshots/${index}/accessibility.txt`, Buffer.from(accessibility)),
      screenshot: store(`snapshots/${index}/screenshot.png`, screenshot),
    };
    return { index, label, url, observables: observablesOf({ ...step, network }), artifacts, sent, warnings };
  });
  const manifest: Manifest = {
    version: FORMAT_VERSION,
    capsuleProfile: 'replay',
    id: draft.id,
    createdAt: new Date(draft.startedAt).toISOString(),
    ...draft.start,
    standIns: draft.standIns,
    networkTranscript: { orderingPolicy: 'recorded', entries },
    log: draft.log.slice(0, draft.log.findLastIndex(({ kind }) => kind === 'step') + 1),
    steps,
    warnings: draft.warnings,
    metrics: {
      totalSteps: steps.length,
      totalNetworkRequests: entries.length,
      unsupportedRequestCount: entries.filter(({ response, error }) => !response && !error).length,
      captureOverheadMs: draft.steps.reduce((sum, { captureMs }) => sum + captureMs, 0),
      durationMs: Date.now() - draft.startedAt,
      capsuleSizeBytes: [...files.values()].reduce((sum, { length }) => sum + length, 0),
    },
  };
  store(MANIFEST_PATH, Buffer.from(JSON.stringify(manifest)));
  return { manifest, files };
}
