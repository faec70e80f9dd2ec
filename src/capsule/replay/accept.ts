/** Makes the capsule that a replay on a new build amounts to: that build's files and pages, with the recorded answers. */
import { TabwrightError } from '../../errors.js';
import { assemble } from '../file/assemble.js';
import type { Recorded } from '../file/draft.js';
import { type CapsuleArchive, DIGESTED_TYPES, type Divergence, type Entry } from '../file/format.js';
import { bodyOf } from './new-build/recorded-code.js';
import type { ReplayBrowser } from './replay-browser.js';
import { type ReplayRun, replayOffline } from './run-replay.js';
import { isReported, type Played } from './traffic-player.js';

/** After these the flow did not happen as captured, so there is nothing to keep. */
const UNACCEPTABLE = new Set<Divergence['type']>([
  'action_failed',
  'scenario_failed',
  'cdp_session_lost',
  'recorded_code',
  'failed_request',
]);
/** The rest may hold credentials, and a replay does not match by them. */
const KEPT_HEADER = /^(accept|content-type|range)$/;

function refuse(reason: string): never {
  throw new TabwrightError(
    'BAD_INPUT',
    `The change cannot be accepted. ${reason}`,
    'The capsule is unchanged. Capture it again.',
  );
}

function recordedOf(archive: CapsuleArchive, played: Played, index: number): Recorded {
  const { sent, exchange, answer, timestamp, request } = played;
  const headers = Object.fromEntries(Object.entries(sent.headers).filter(([name]) => KEPT_HEADER.test(name)));
  const recorded: Recorded = { ...sent, url: played.url, headers, index, timestamp };
  if (answer && DIGESTED_TYPES.has(request.type ?? '')) recorded.step = answer.step;
  if (answer?.from === 'build') return { ...recorded, response: answer.response };
  if (!exchange) return recorded;
  for (const [name, value] of Object.entries(exchange.headers))
    if (name in sent.headers) recorded.headers[name] ??= value;
  if (exchange.redacted && !played.isUnmatched)
    Object.assign(recorded, { url: exchange.url, body: archive.files.get(exchange.postData ?? ''), redacted: true });
  const { response, error } = exchange;
  if (answer && response)
    recorded.response = { ...response, body: bodyOf(archive, exchange), cookies: response.cookies ?? [] };
  if (exchange.streamed && played.wasHeld) recorded.streamed = true;
  if (answer && error) recorded.error = error;
  return recorded;
}

/** The log as it ran, with each answer under the number that its request now has. */
function renumbered(log: Entry[], played: Played[]): Entry[] {
  const numbers = new Map<number | undefined, number[]>();
  for (const [index, { exchange, wasHeld }] of played.entries())
    if (wasHeld) numbers.set(exchange?.index, [...(numbers.get(exchange?.index) ?? []), index]);
  return log.flatMap((entry): Entry[] => {
    if (!('request' in entry)) return [entry];
    const entries = (numbers.get(entry.request) ?? []).map((request) => ({ ...entry, request }));
    return entries.length ? entries : [{ kind: 'tick', at: entry.at }];
  });
}

/** Whether the capsule had no answer for it. */
export const isLacking = ({ isUnmatched, exchange }: Played): boolean => Boolean(isUnmatched && !exchange);

export function capsuleOfRun(
  archive: CapsuleArchive,
  run: Pick<ReplayRun, 'steps' | 'trace' | 'environment'>,
): CapsuleArchive {
  const { manifest } = archive;
  const played = run.trace.played.filter((each) => !isLacking(each));
  const { browserBuild, fonts } = run.environment;
  const { seeds, initialState, screenshotMasks, features } = manifest;
  return assemble({
    id: manifest.id,
    startedAt: Date.now() - manifest.metrics.durationMs,
    start: {
      environment: { ...manifest.environment, browserBuild, fonts },
      seeds,
      initialState,
      screenshotMasks,
      features,
    },
    standIns: manifest.standIns,
    requests: played.map((each, index) => recordedOf(archive, each, index)),
    log: renumbered(run.trace.log, played),
    steps: run.steps.map(({ index, actual, expected, sent }) => ({
      ...actual,
      // A picture that was left out showed a secret.
      screenshot: expected.screenshot.length ? actual.screenshot : expected.screenshot,
      label: manifest.steps[index]?.label,
      warnings: manifest.steps[index]?.warnings ?? [],
      sent,
      captureMs: 0,
    })),
    warnings: manifest.warnings,
  });
}

export async function acceptRun(
  browser: ReplayBrowser,
  archive: CapsuleArchive,
  run: ReplayRun,
): Promise<CapsuleArchive> {
  const obstacle = run.steps.flatMap(({ divergences }) => divergences).find(({ type }) => UNACCEPTABLE.has(type));
  if (obstacle) refuse(`At step ${obstacle.step}: ${obstacle.details}`);
  const lacking = run.trace.played.find((each) => isLacking(each) && isReported(each));
  if (lacking) refuse(`Only the back end can answer the new request ${lacking.sent.method} ${lacking.sent.url}.`);

  const accepted = capsuleOfRun(archive, run);
  const [unstable] = (await replayOffline(browser, accepted)).steps.flatMap(({ divergences }) => divergences);
  if (unstable) refuse(`The new capsule does not replay: at step ${unstable.step}, ${unstable.details}`);
  return accepted;
}
