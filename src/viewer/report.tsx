import { type JSX, render } from 'preact';
import { REPORT_DATA_ID, type ReportData } from '../protocol/saved-work/report.js';
import { Capsule } from './capsule.js';
import { Shell } from './shell.js';
import { Suite } from './suite.js';

function Report({ data }: { data: ReportData }): JSX.Element {
  switch (data.kind) {
    case 'suite':
      return (
        <Shell section="Test report">
          <Suite report={data} />
        </Shell>
      );
    case 'capsule':
      return (
        <Shell section={data.replayMs === undefined ? 'Capsule' : 'Replay report'}>
          <Capsule report={data} />
        </Shell>
      );
  }
}

const data: ReportData = JSON.parse(document.getElementById(REPORT_DATA_ID)?.textContent ?? '');
document.title = `${data.title} · Tabwright`;
render(<Report data={data} />, document.body.appendChild(document.createElement('div')));
