import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { SessionSummary } from '../../protocol/viewer-shapes.js';
import { getBlobUrl } from './api.js';
import { useRepeat } from './repeat.js';
import { currentTab } from './sessions.js';

interface PreviewProps {
  session: SessionSummary;
  live: boolean;
  pauseMs: number;
}

/** A small picture of the current tab, asked for again and again. It needs no screencast. */
export function Preview({ session, live, pauseMs }: PreviewProps): JSX.Element {
  const [picture, setPicture] = useState('');
  const poll = async (signal: AbortSignal): Promise<void> =>
    setPicture(await getBlobUrl(`/v1/sessions/${session.id}/picture`, signal));
  useRepeat(live && poll, pauseMs, [currentTab(session)?.id]);
  useEffect(() => () => URL.revokeObjectURL(picture), [picture]);
  return picture ? <img class="preview" src={picture} alt={`Live view of ${session.id}`} /> : <div class="preview" />;
}
