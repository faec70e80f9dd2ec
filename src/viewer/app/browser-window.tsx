import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { PersonInput, SessionSummary } from '../../protocol/viewer-shapes.js';
import { Preview } from './preview.js';
import { Refs } from './refs.js';
import { useScreencast } from './screencast.js';
import { currentTab, tabName } from './sessions.js';
import { AddressBar } from './take-over/address-bar.js';
import { ChooserCard } from './take-over/chooser.js';
import { Copied } from './take-over/copied.js';
import { DropdownList } from './take-over/dropdown.js';
import { InputSurface } from './take-over/input-surface.js';
import { PageDialog } from './take-over/page-dialog.js';

const PREVIEW_MS = 500;

interface WindowProps {
  session: SessionSummary;
  live: boolean;
  /** Present while this viewer has control. */
  token: string | null;
  onLeave(): void;
}

export function BrowserWindow({ session, live, token, onLeave }: WindowProps): JSX.Element {
  // The server takes an open screen for the person in control. An onlooker's would keep abandoned control locked.
  const onlooker = session.control.via !== undefined && !token;
  const { canvas, size, dialog, chooser, copied, refusal, send } = useScreencast(session.id, live && !onlooker, token);
  const backdrop = useRef<HTMLDivElement>(null);
  const focusPage = (): void => backdrop.current?.querySelector('textarea')?.focus({ preventScroll: true });
  useEffect(() => {
    if (!chooser) focusPage();
  }, [chooser]);
  const [showRefs, setShowRefs] = useState(false);
  const act = live && token ? (input: PersonInput) => send({ ...input, token }) : undefined;
  const tab = currentTab(session);
  const shape = size && { '--shape': String(size.width / size.height) };
  return (
    <section class={`card window ${live ? '' : 'still'}`} aria-label="Browser">
      <fieldset class="tab-strip" aria-label="Tabs">
        {session.tabs.map((each) => (
          <button
            key={each.id}
            type="button"
            class="clip"
            title={each.url}
            aria-current={each.active}
            disabled={!act}
            onClick={() => act?.({ type: 'tab', tab: each.id })}
          >
            {tabName(each)}
          </button>
        ))}
      </fieldset>
      <div class="address">
        <AddressBar tab={tab} send={act} onDone={focusPage} />
        <label class="switch">
          <input
            type="checkbox"
            role="switch"
            aria-checked={showRefs}
            checked={showRefs}
            disabled={onlooker}
            onChange={() => setShowRefs(!showRefs)}
          />
          Show refs
        </label>
      </div>
      {onlooker && <Preview session={session} live={live} pauseMs={PREVIEW_MS} />}
      <div ref={backdrop} class="backdrop" hidden={onlooker}>
        <div class="screen" style={shape} hidden={!size}>
          <canvas ref={canvas} role="img" aria-label={`Live picture of ${tabName(tab)}`} />
          {size && live && !onlooker && showRefs && <Refs id={session.id} size={size} />}
          {size && act && !dialog && <InputSurface size={size} send={act} onLeave={onLeave} />}
        </div>
        {!size && <p class="muted nothing">{tab && live ? 'Waiting for the picture…' : 'There is no page to show.'}</p>}
        {size && act && !dialog && <DropdownList id={session.id} send={act} />}
        {act && chooser && !dialog && <ChooserCard key={chooser.key} chooser={chooser} send={act} />}
        {dialog && <PageDialog key={dialog.message} dialog={dialog} send={act} />}
      </div>
      {act && copied && <Copied copied={copied} />}
      <div role="alert">{act && refusal && <p class="row problem">{refusal}</p>}</div>
    </section>
  );
}
