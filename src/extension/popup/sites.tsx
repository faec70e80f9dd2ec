import type { JSX } from 'preact';
import { Row, Section } from './layout.js';
import type { SectionProps } from './use-worker.js';

export function Asks({ state, send }: SectionProps): JSX.Element | null {
  if (!state.asks.length) return null;
  return (
    <Section title="The agent asks for">
      <ul class="card notice">
        {state.asks.map((site) => (
          <Row key={site} title={site} detail="To read and act there as you">
            <button
              type="button"
              aria-label={`Deny ${site}`}
              onClick={() => send({ type: 'deny', site, denied: true })}
            >
              Deny
            </button>
            <button
              type="button"
              class="primary"
              aria-label={`Allow ${site}`}
              onClick={() => send({ type: 'grant', site, granted: true })}
            >
              Allow
            </button>
          </Row>
        ))}
      </ul>
    </Section>
  );
}

export function Offer({ state: { offered }, send }: SectionProps): JSX.Element | null {
  if (!offered.length) return null;
  return (
    <Section title="This assistant works on">
      <ul class="card notice">
        {offered.map((site) => (
          <Row key={site} title={site} detail="To read and act there as you">
            {null}
          </Row>
        ))}
        <li class="row">
          <button type="button" onClick={() => send({ type: 'offer', granted: false })}>
            Ask for each
          </button>
          <button type="button" class="primary" onClick={() => send({ type: 'offer', granted: true })}>
            Allow all
          </button>
        </li>
      </ul>
    </Section>
  );
}

export function Sites({ state: { grants, denied, unblocked }, send }: SectionProps): JSX.Element | null {
  if (!grants.length && !denied.length && !unblocked.length) return null;
  return (
    <Section title="Sites">
      <ul class="card">
        {grants.map((site) => (
          <Row key={site} title={site} detail="Allowed for this relay">
            <button
              type="button"
              aria-label={`Revoke ${site}`}
              onClick={() => send({ type: 'grant', site, granted: false })}
            >
              Revoke
            </button>
          </Row>
        ))}
        {denied.map((site) => (
          <Row key={`denied ${site}`} title={site} detail="Denied">
            <button
              type="button"
              aria-label={`Forget ${site}`}
              onClick={() => send({ type: 'deny', site, denied: false })}
            >
              Forget
            </button>
          </Row>
        ))}
        {unblocked.map((site) => (
          <Row key={`unblocked ${site}`} title={site} detail="Sensitive pages are open to the agent">
            <button
              type="button"
              aria-label={`Block again: ${site}`}
              onClick={() => send({ type: 'unblock', site, unblocked: false })}
            >
              Block again
            </button>
          </Row>
        ))}
      </ul>
    </Section>
  );
}
