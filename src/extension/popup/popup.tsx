/** The entry of the extension's popup. */
import { type JSX, render } from 'preact';
import { CloudForm } from './cloud-form.js';
import { HelpRequest } from './help-request.js';
import { RecentActions } from './recent-actions.js';
import { Asks, Offer, Sites } from './sites.js';
import { Spaces } from './spaces.js';
import { Header, Status } from './status.js';
import { Tabs } from './tabs.js';
import { useWorker } from './use-worker.js';

function Popup(): JSX.Element | null {
  const { state, failure, send } = useWorker();
  if (!state) return null;
  const isOfForm = failure?.request === 'settings';
  return (
    <>
      <Header state={state} />
      <main>
        <Status state={state} send={send} />
        {failure && !isOfForm && <p role="alert">{failure.message}</p>}
        <Offer state={state} send={send} />
        <Asks state={state} send={send} />
        <Spaces state={state} send={send} />
        <Tabs state={state} send={send} />
        <RecentActions activity={state.activity} />
        <Sites state={state} send={send} />
        <CloudForm settings={state.settings} error={isOfForm ? failure.message : undefined} send={send} />
      </main>
    </>
  );
}

document.title = chrome.runtime.getManifest().name;
const help = new URLSearchParams(location.search).get('help');
render(help === null ? <Popup /> : <HelpRequest message={help} />, document.body);
