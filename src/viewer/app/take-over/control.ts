import { useEffect, useRef, useState } from 'preact/hooks';
import type { SessionSummary } from '../../../protocol/viewer-shapes.js';
import { explain, send } from '../api.js';

interface Grant {
  token: string;
  grant: number;
}

/** A name can be used again by a later session, which an old token does not open. */
const slot = ({ id, createdAt }: SessionSummary): string => `tabwright.grant.${id}.${createdAt}`;

/** Null unless this viewer is the one that took control last. */
export function storedToken(session: SessionSummary): string | null {
  const stored: Grant | null = JSON.parse(sessionStorage.getItem(slot(session)) ?? 'null');
  return stored && stored.grant === session.control.grant ? stored.token : null;
}

interface Control {
  problem: string;
  take(): void;
  /** Also answers a request for help that nobody has taken up. */
  giveBack(): void;
}

export function useControl(session: SessionSummary, onChange: () => void): Control {
  const [problem, setProblem] = useState('');
  const isBusy = useRef(false);
  const path = `/v1/sessions/${session.id}/control`;
  useEffect(() => setProblem(''), [session.control.holder, session.control.grant]);

  const take = async (): Promise<string> => {
    const grant = await send<Grant>('POST', path);
    sessionStorage.setItem(slot(session), JSON.stringify(grant));
    return grant.token;
  };
  const giveBack = async (): Promise<void> => send('DELETE', path, { token: storedToken(session) ?? (await take()) });
  const attempt = (change: () => Promise<unknown>) => async (): Promise<void> => {
    if (isBusy.current) return;
    isBusy.current = true;
    setProblem('');
    await change().catch((error) => setProblem(explain(error)));
    isBusy.current = false;
    onChange();
  };
  return { problem, take: attempt(take), giveBack: attempt(giveBack) };
}
