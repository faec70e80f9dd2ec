import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { SessionSummary } from '../../protocol/viewer-shapes.js';
import { BrowserWindow } from './browser-window.js';
import { useHistory } from './journal.js';
import { storedToken, useControl } from './take-over/control.js';
import { type Holder, HolderBadge, holderOf } from './take-over/holder.js';
import { Timeline } from './timeline.js';
import { useTitle } from './title.js';

const ADVICE: Record<Holder, string> = {
  agent: 'Take control to pause it and use the page yourself.',
  asking: 'Take control to do it, then give it back.',
  you: 'The agent is paused, and what you type is not journaled. Shift+Esc frees your keyboard.',
  viewer: 'Only they can give it back. You can take it once they have been gone two minutes.',
  extension: 'The agent is paused. Control is given back in the extension.',
  unknown: 'This is the last that the server told.',
  ended: 'This session has ended. What you see is the last of it.',
};

interface WatchProps {
  session: SessionSummary;
  listed: boolean;
  online: boolean;
  onChange(): void;
}

/** The button changes its meaning under the pointer, so a double click or a held key would undo itself. */
function pressedOnce(act: () => void): { onClick(event: MouseEvent): void; onKeyDown(event: KeyboardEvent): void } {
  return {
    onClick: ({ detail }) => detail < 2 && act(),
    onKeyDown: (event) => event.repeat && event.key === 'Enter' && event.preventDefault(),
  };
}

function Watch({ session, listed, online, onChange }: WatchProps): JSX.Element {
  const history = useHistory(session.id, online && listed);
  const ended = !listed || history.closed;
  const live = online && !ended;
  const { problem, take, giveBack } = useControl(session, onChange);
  const { request } = session.control;
  const button = useRef<HTMLButtonElement>(null);
  const holder = ended ? 'ended' : holderOf(session);
  const told = online || ended ? holder : 'unknown';
  return (
    <div class={`session held-by-${holder} ${online ? '' : 'stale'}`}>
      <div class="session-head">
        <h1>
          <span class="muted">Session</span> <span class="clip">{session.id}</span>
        </h1>
        <p class="grow" role="status">
          <HolderBadge holder={told} /> <span class="muted">{ADVICE[told]}</span>
        </p>
        {holder === 'asking' && (
          <button type="button" disabled={!live} {...pressedOnce(giveBack)}>
            Give back
          </button>
        )}
        {!ended && (
          <button
            ref={button}
            type="button"
            class="primary"
            disabled={!live || holder === 'extension'}
            {...pressedOnce(holder === 'you' ? giveBack : take)}
          >
            {holder === 'you' ? 'Give back' : 'Take control'}
          </button>
        )}
        <div class="request" role="status">
          {!ended && request && <p class="notice">The agent says: {request}</p>}
        </div>
        {problem && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
      </div>
      <BrowserWindow
        session={session}
        live={live}
        token={holderOf(session) === 'you' ? storedToken(session) : null}
        onLeave={() => button.current?.focus()}
      />
      <Timeline history={history} running={live ? session.running : []} />
    </div>
  );
}

interface PageProps {
  id: string;
  /** Absent if the server has no session of this name. */
  session: SessionSummary | undefined;
  online: boolean;
  onChange(): void;
}

export function SessionPage({ id, session, online, onChange }: PageProps): JSX.Element {
  useTitle(session?.control.request ? `Help wanted · ${id}` : id);
  const last = useRef(session);
  last.current = session ?? last.current;
  if (last.current) {
    const { createdAt } = last.current;
    return (
      <Watch key={createdAt} session={last.current} listed={Boolean(session)} online={online} onChange={onChange} />
    );
  }
  return (
    <section class="card gate">
      <h1>No such session</h1>
      <p class="muted">
        <code>{id}</code> has ended, or has not begun. It will appear here if an agent opens it.
      </p>
      <a href="#/">See the live sessions</a>
    </section>
  );
}
