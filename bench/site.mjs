// The pages that are measured. The server keeps what it is sent, so that no figure rests on a tool's own word.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const ACCOUNT = { email: 'keeper@example.test', password: 'lamp-and-lens' };

const page = (title, body) =>
  `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><title>${title}</title><h1>${title}</h1>${body}`;
const repeat = (count, html) => Array.from({ length: count }, (_, index) => html(index + 1)).join('');
const field = (label, attributes = '') =>
  `<p><label>${label} <input name="${label.toLowerCase()}" ${attributes}></label></p>`;

const COUNT = 'onclick="count(this)"';
const COUNTER = `<script>window.clicks = 0; window.isShown = true;
  function count(button) { clicks++; if (isShown) button.nextElementSibling.textContent = clicks; }</script>`;

const form = () =>
  page(
    'Log a passage',
    `${COUNTER}${['Vessel', 'Master', 'Origin', 'Destination', 'Cargo'].map((label) => field(label)).join('')}
    <label><input type="checkbox"> Pilot aboard</label> <button ${COUNT}>Count</button> <span>0</span>`,
  );

const buoy = (n) =>
  `<tr><td><a href="/buoys/${n}">Buoy ${n}</a></td><td>${['North', 'East', 'South', 'West'][n % 4]} channel</td>
  <td>${(n * 7) % 90} m</td><td><button ${COUNT}>Ping ${n}</button> <span>0</span></td></tr>`;

const table = (rows) =>
  page(
    'Buoys',
    `${COUNTER}<table><thead><tr><th>Name</th><th>Place</th><th>Depth</th><th>Pings</th></tr></thead>
    <tbody>${repeat(rows, buoy)}</tbody></table>`,
  );

const signIn = () =>
  page(
    'Harbour office',
    `<form method="post">${field('Email')}${field('Password', 'type="password"')}<button>Sign in</button></form>`,
  );

const berths = () => page('Berths', `<ul>${repeat(12, (n) => `<li><a href="/berths/${n}">Berth ${n}</a></li>`)}</ul>`);

const berth = () =>
  page(
    'Edit berth',
    `<form>${field('Vessel', 'value="Vacant"')}<button>Save</button></form><p role="status"></p>
    <script>document.forms[0].onsubmit = async (event) => {
      event.preventDefault();
      const response = await fetch(location, { method: 'PUT', body: new URLSearchParams(new FormData(event.target)) });
      document.querySelector('[role=status]').textContent = await response.text();
    }</script>`,
  );

export async function startSite() {
  const edits = [];

  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
    const sent = new URLSearchParams(await text(request));
    if (pathname === '/form') return [200, form()];
    if (pathname === '/table') return [200, table(Number(searchParams.get('rows')))];
    if (pathname === '/sign-in') {
      if (request.method === 'GET') return [200, signIn(), { 'set-cookie': 'keeper=; Max-Age=0' }];
      if (sent.get('email') !== ACCOUNT.email || sent.get('password') !== ACCOUNT.password) return [401, signIn()];
      return [303, '', { location: '/berths', 'set-cookie': 'keeper=yes' }];
    }
    if (!request.headers.cookie?.includes('keeper=yes')) return [401, 'Sign in first'];
    if (pathname === '/berths') return [200, berths()];
    if (request.method === 'GET') return [200, berth()];
    edits.push({ path: pathname, vessel: sent.get('vessel') });
    return [200, 'Changes saved'];
  }

  const server = createServer(async (request, response) => {
    const [status, body, headers] = await answer(request);
    response.writeHead(status, { 'content-type': 'text/html', 'cache-control': 'no-store', ...headers }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    takeEdits: () => edits.splice(0),
    close: () => server.close().closeAllConnections(),
  };
}
