import type { JSX } from 'preact';
import type { AgentTabState } from '../../protocol/extension.js';
import { Row, Section } from './layout.js';
import type { SectionProps } from './use-worker.js';

function HeldTab({ tab, send }: { tab: AgentTabState; send: SectionProps['send'] }): JSX.Element {
  const { tabId, title, site, openedBy, blockedSite, hiddenSites } = tab;
  const isShared = openedBy === 'user';
  return (
    <>
      <Row
        title={title || 'Blank tab'}
        detail={[site, isShared ? 'Shared by you' : 'Opened by the agent'].filter(Boolean).join(' · ')}
      >
        <button type="button" onClick={() => send({ type: 'share', tabId, shared: false })}>
          {isShared ? 'Stop sharing' : 'Take back'}
        </button>
      </Row>
      {blockedSite && (
        <li class="row notice">
          <small class="words">Hidden from the agent: a sign-in, payment or banking page on {blockedSite}.</small>
          <button type="button" onClick={() => send({ type: 'unblock', site: blockedSite, unblocked: true })}>
            Lift block
          </button>
        </li>
      )}
      {hiddenSites.map((hidden) => (
        <li key={hidden} class="row notice">
          <small class="words">Hidden from the agent: a payment or sign-in frame from {hidden}.</small>
          <button type="button" onClick={() => send({ type: 'unblock', site: hidden, unblocked: true })}>
            Lift block
          </button>
        </li>
      ))}
    </>
  );
}

export function Tabs({ state, send }: SectionProps): JSX.Element {
  const { front } = state;
  const tabId = front?.id;
  const canShare = tabId !== undefined && !state.tabs.some((tab) => tab.tabId === tabId);
  const host = URL.parse(front?.url ?? '')?.host;
  return (
    <Section title="Tabs">
      <ul class="card">
        {canShare && (
          <Row
            title={front?.title ?? ''}
            detail={`${host} · ${state.remote ? 'Sharing also allows this site' : 'Not shared'}`}
          >
            <button type="button" class="primary" onClick={() => send({ type: 'share', tabId, shared: true })}>
              Share this tab
            </button>
          </Row>
        )}
        {state.tabs.map((tab) => (
          <HeldTab key={tab.tabId} tab={tab} send={send} />
        ))}
        {!canShare && !state.tabs.length && <li class="empty">The agent has no tabs. Open a web page to share it.</li>}
      </ul>
    </Section>
  );
}
