import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { PopupState } from '../../protocol/extension.js';
import type { SectionProps } from './use-worker.js';

/** The extension sees commands, not intentions, so an agent counts as working for this long after its last one. */
const WORKING_MS = 8000;

const CONNECTIONS: Record<PopupState['connection'], string> = {
  connected: 'Connected',
  connecting: 'Not connected',
  'no-token': 'Signed out',
  replaced: 'Replaced',
  unpaired: 'Not paired',
};

export function Header({ state }: { state: PopupState }): JSX.Element {
  return (
    <header class="row">
      <img src="icon.png" alt="" width="32" height="32" />
      <div class="words">
        <h1>{chrome.runtime.getManifest().name}</h1>
        <small>
          {state.remote ? 'Remote' : 'Local'} relay · {URL.parse(state.relay)?.host}
        </small>
      </div>
      <span class={`pill ${state.connection}`} role="status">
        {CONNECTIONS[state.connection]}
      </span>
    </header>
  );
}

function useIsRecent(at: number): boolean {
  const [, setExpired] = useState(0);
  useEffect(() => {
    const timer = setTimeout(() => setExpired(at), at + WORKING_MS - Date.now() + 1);
    return () => clearTimeout(timer);
  }, [at]);
  return Date.now() - at < WORKING_MS;
}

function wording(state: PopupState, isWorking: boolean): [headline: string, detail: string] {
  if (state.stopped) return ['Stopped', 'No agent can use this browser until you resume.'];
  switch (state.connection) {
    case 'connected':
      return isWorking
        ? ['The agent is working', state.activity[0]?.text ?? '']
        : ['Ready', 'An agent can use tabs that it opens or that you share.'];
    case 'no-token':
      return ['Sign in to connect', `Sign in at ${URL.parse(state.settings.tokenCookieUrl)?.host} in this browser.`];
    case 'replaced':
      return ['Another browser took over', 'The relay now sends your commands there.'];
    case 'unpaired':
      return [
        'Is this relay yours?',
        'This browser does not know it. Allow it only if you started it: it can act as you.',
      ];
    case 'connecting':
      return state.remote
        ? ['Looking for the relay', 'If this lasts, check the relay URL and the token.']
        : ['Looking for the relay', 'Start “tabwright serve” or “tabwright mcp --extension”.'];
  }
}

export function Status({ state, send }: SectionProps): JSX.Element {
  const { stopped, connection, settings } = state;
  const [headline, detail] = wording(state, useIsRecent(state.activity[0]?.at ?? 0));
  return (
    <div class={`status row ${stopped ? 'stopped' : ''}`}>
      <div class="words">
        <strong>{headline}</strong>
        <small>{detail}</small>
      </div>
      {connection === 'unpaired' && !stopped && (
        <button type="button" aria-label="Allow this relay" onClick={() => send({ type: 'pair' })}>
          Allow
        </button>
      )}
      {connection === 'replaced' && !stopped && (
        <button type="button" onClick={() => send({ type: 'settings', settings })}>
          Reconnect
        </button>
      )}
      <button
        type="button"
        class={stopped ? 'primary' : 'danger'}
        onClick={() => send({ type: 'stop', stopped: !stopped })}
      >
        {stopped ? 'Resume' : 'Stop'}
      </button>
    </div>
  );
}
