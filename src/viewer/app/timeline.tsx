import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { RunningCall } from '../../protocol/viewer-shapes.js';
import { Mark } from '../controls.js';
import type { History, Notice, Step } from './journal.js';

const SHORT = { lines: 7, characters: 600, faults: 3 };
const NEAR_END_PX = 24;

const duration = (ms: number): string => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);
const count = (amount: number, noun: string): string => `${amount.toLocaleString()} ${noun}${amount === 1 ? '' : 's'}`;

function Entry({ step }: { step: Step }): JSX.Element {
  const [whole, setWhole] = useState(false);
  const start = step.reply.slice(0, SHORT.characters).split('\n', SHORT.lines).join('\n');
  const isLong = start !== step.reply || step.faults.length > SHORT.faults;
  const hasFailed = step.error !== undefined || step.passed === false;
  const startedAt = new Date(step.at - step.durationMs);
  return (
    <li class={step.depth > 0 ? 'inner' : undefined}>
      <div class="what">
        <Mark status={hasFailed ? 'fail' : 'pass'} />
        <strong>{step.action}</strong>
        <span class="clip grow" title={step.target}>
          {step.target}
        </span>
      </div>
      <p class="muted figure">
        <time dateTime={startedAt.toISOString()}>{startedAt.toLocaleTimeString()}</time> · {duration(step.durationMs)} ·{' '}
        {step.depth > 0 ? 'part of a larger action' : count(step.tokens, 'token')}
      </p>
      <pre class={hasFailed ? 'fail' : undefined}>{whole ? step.reply : start}</pre>
      {(whole ? step.faults : step.faults.slice(0, SHORT.faults)).map(({ seq, kind, text }) => (
        <p key={seq} class="fault">
          <strong class="problem">{kind}</strong> {text}
        </p>
      ))}
      {isLong && (
        <button type="button" class="more" aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? 'Show less' : 'Show all'}
        </button>
      )}
    </li>
  );
}

function NoticeEntry({ notice: { at, title, text, isFault } }: { notice: Notice }): JSX.Element {
  return (
    <li>
      <div class="what">
        <Mark status={isFault ? 'fail' : 'skip'} label={isFault ? undefined : 'Note'} />
        <strong>{title}</strong>
      </div>
      <p class="muted figure">{new Date(at).toLocaleTimeString()}</p>
      {text && <pre class={isFault ? 'fail' : undefined}>{text}</pre>}
    </li>
  );
}

function RunningEntry({ call: { action, target, startedAt } }: { call: RunningCall }): JSX.Element {
  return (
    <li>
      <div class="what">
        <Mark status="skip" label="Running" />
        <strong>{action}</strong>
        <span class="clip grow">{target}</span>
      </div>
      <p class="muted figure">Still running, since {new Date(startedAt).toLocaleTimeString()}</p>
    </li>
  );
}

interface TimelineProps {
  history: History;
  running: RunningCall[];
}

export function Timeline({ history: { steps, trimmed }, running: listed }: TimelineProps): JSX.Element {
  // The list of running calls is polled, so the journal may already hold the end of one.
  const hasEnded = ({ action, startedAt }: RunningCall): boolean =>
    steps.some((step) => step.kind === 'action' && step.action === action && step.at > Date.parse(startedAt));
  const running = listed.filter((call) => !hasEnded(call));
  const list = useRef<HTMLElement>(null);
  const [following, setFollowing] = useState(true);
  useLayoutEffect(() => {
    if (following) list.current?.scrollTo({ top: list.current.scrollHeight });
  }, [steps, running.length, following]);
  const onScroll = (): void => {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = list.current ?? {};
    setFollowing(scrollHeight - scrollTop - clientHeight < NEAR_END_PX);
  };
  const calls = steps.filter((step): step is Step => step.kind === 'action' && step.depth === 0);
  const tokens = calls.reduce((sum, step) => sum + step.tokens, 0);
  return (
    <div class="card timeline">
      <div class="row">
        <h2 class="grow">Timeline</h2>
        <span class="muted figure">
          {trimmed && 'Last '}
          {count(calls.length, 'action')} · {count(tokens, 'token')}
        </span>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard. */}
      <section ref={list} aria-label="Timeline" tabIndex={0} onScroll={onScroll}>
        {steps.length + running.length === 0 && (
          <p class="muted nothing">Each action appears here, with the reply that the agent got.</p>
        )}
        <ol class="steps">
          {steps.map((step) =>
            step.kind === 'action' ? (
              <Entry key={step.seq} step={step} />
            ) : (
              <NoticeEntry key={step.seq} notice={step} />
            ),
          )}
          {running.map((call) => (
            <RunningEntry key={call.action + call.startedAt} call={call} />
          ))}
        </ol>
      </section>
      {!following && (
        <button type="button" class="primary newest" onClick={() => setFollowing(true)}>
          Jump to newest
        </button>
      )}
    </div>
  );
}
