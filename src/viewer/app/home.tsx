import type { JSX } from 'preact';
import type { SessionSummary } from '../../protocol/viewer-shapes.js';
import { storedKey } from './api.js';
import { Preview } from './preview.js';
import { currentTab, tabName } from './sessions.js';
import { HolderBadge, holderOf } from './take-over/holder.js';
import { useTitle } from './title.js';

/** The pause grows with the number of cards, so that many sessions do not crowd out their agents. */
const pauseFor = (cards: number): number => Math.max(1000, cards * 250);

interface CardProps {
  session: SessionSummary;
  pauseMs: number;
  online: boolean;
}

function Card({ session, pauseMs, online }: CardProps): JSX.Element {
  const tab = currentTab(session);
  return (
    <li class={online ? 'card' : 'card stale'}>
      <a href={`#/sessions/${session.id}`}>
        <Preview session={session} live={online} pauseMs={pauseMs} />
        <div class="about">
          <h2 class="clip">{tabName(tab)}</h2>
          <p class="clip muted">{tab?.url ?? 'Waiting for the agent to open one'}</p>
          {session.control.request && <p class="clip">{session.control.request}</p>}
          <p class="facts">
            <HolderBadge holder={online ? holderOf(session) : 'unknown'} />
            <code class="clip">{session.id}</code>
          </p>
        </div>
      </a>
    </li>
  );
}

function NoSessions(): JSX.Element {
  const key = storedKey() ? `  -H "Authorization: Bearer $TABWRIGHT_API_KEY" \\\n` : '';
  return (
    <section class="card gate">
      <h2>No live sessions</h2>
      <p class="muted">A session appears here as soon as an agent uses the browser. To open one yourself, run:</p>
      <pre>
        {`curl ${location.origin}/v1/actions/browser_navigate \\\n${key}  --json '{"url": "http://localhost:3000"}'`}
      </pre>
    </section>
  );
}

function SavedOnly(): JSX.Element {
  return (
    <section class="card gate">
      <h2>No live sessions</h2>
      <p class="muted">
        This server shows only <a href="#/saved">saved work</a>. To watch an agent, run <code>tabwright serve</code> or{' '}
        <code>tabwright mcp --viewer</code>.
      </p>
    </section>
  );
}

interface HomeProps {
  sessions: SessionSummary[];
  online: boolean;
  viewerOnly: boolean | undefined;
}

export function Home({ sessions, online, viewerOnly }: HomeProps): JSX.Element {
  useTitle('Sessions');
  const Empty = viewerOnly ? SavedOnly : NoSessions;
  return (
    <div class="home">
      <h1>Live sessions</h1>
      <p class="muted">Watch an agent at work, or take over from it.</p>
      {sessions.length === 0 ? (
        <Empty />
      ) : (
        <ul class="session-cards">
          {sessions.map((session) => (
            <Card key={session.id} session={session} pauseMs={pauseFor(sessions.length)} online={online} />
          ))}
        </ul>
      )}
    </div>
  );
}
