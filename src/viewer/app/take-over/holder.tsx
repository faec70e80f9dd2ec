import type { JSX } from 'preact';
import type { SessionSummary } from '../../../protocol/viewer-shapes.js';
import { storedToken } from './control.js';

const WORDS = {
  agent: 'Agent has control',
  asking: 'The agent asks for help',
  you: 'You have control',
  viewer: 'Someone else has control',
  extension: 'A person has control in Chrome',
  unknown: 'Out of date',
  ended: 'Ended',
};

export type Holder = keyof typeof WORDS;

export function holderOf(session: SessionSummary): Holder {
  const { via, request } = session.control;
  if (!via) return request ? 'asking' : 'agent';
  return via === 'viewer' && storedToken(session) ? 'you' : via;
}

export function HolderBadge({ holder }: { holder: Holder }): JSX.Element {
  return <span class={`holder held-by-${holder}`}>{WORDS[holder]}</span>;
}
