// How long `tabwright shake` takes for every change to ten steps with ten requests, each to an endpoint of its own.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { median, table } from './figures.mjs';
import { tabwright } from './products.mjs';
import { Scope } from './scope.mjs';

const THINGS = ['orders', 'berths', 'crews', 'invoices', 'notes'];
/** The page's two bugs, whose confirmation is part of the time. */
const PLANTED = ['stuck GET /api/crews', 'double-submit POST /api/notes'];

const PAGE = `<!doctype html><title>Harbour</title><h1>Harbour</h1><script type="module">
for (const thing of ${JSON.stringify(THINGS)}) {
  const section = document.body.appendChild(document.createElement('section'));
  section.id = thing;
  section.innerHTML = '<h2>' + thing + '</h2><button name="list">Show</button><button name="add">Add</button><p></p><p></p>';
  const [, list, add, listed, added] = section.children;
  const call = async (init) => {
    const response = await fetch('/api/' + thing, init);
    if (!response.ok) throw new Error('The server refused');
    return response.json();
  };
  list.onclick = async () => {
    listed.textContent = 'Loading…';
    const onFailure = (error) => (thing === 'crews' ? 'Loading…' : error.message);
    listed.textContent = await call().then((items) => items.join(', '), onFailure);
  };
  add.onclick = async () => {
    add.disabled = thing !== 'notes';
    added.textContent = await call({ method: 'POST', body: '{}' }).then(({ id }) => 'Added ' + id, String);
    add.disabled = false;
  };
}
</script>`;

function answer({ method, url }, response) {
  if (!url.startsWith('/api/'))
    return response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(PAGE);
  const body = method === 'POST' ? { id: url } : [`First of ${url}`, `Second of ${url}`];
  response.writeHead(method === 'POST' ? 201 : 200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

export async function shakeCost(browser, rounds) {
  const scope = new Scope();
  const { args, env } = tabwright.launch(browser);
  const options = { cwd: scope.folder, env: { ...process.env, ...env } };
  // Findings make the exit code 1.
  const run = (...words) =>
    new Promise((resolve, reject) =>
      execFile(process.execPath, [args[0], ...words], options, (error, out) =>
        error?.code > 1 ? reject(error) : resolve(out),
      ),
    );
  try {
    const baseUrl = `http://127.0.0.1:${await scope.listen(createServer(answer))}`;
    const clicks = THINGS.flatMap((id) =>
      ['list', 'add'].map((name) => ({ action: 'click', selector: `#${id} [name=${name}]` })),
    );
    const scenario = { name: 'Harbour', baseUrl, steps: [{ action: 'navigate', url: '/' }, ...clicks] };
    writeFileSync(join(scope.folder, 'flow.json'), JSON.stringify(scenario));
    await run('capture', '--scenario', 'flow.json', '-o', 'flow.capsule');
    const seconds = [];
    let tried = 0;
    for (let round = 0; round < rounds; round++) {
      console.error(`Shake, round ${round + 1} of ${rounds}`);
      const startedAt = performance.now();
      const result = JSON.parse(await run('shake', 'flow.capsule', '--budget', '600', '--json'));
      seconds.push((performance.now() - startedAt) / 1000);
      assert.deepEqual(result.skipped, []);
      assert.deepEqual(
        result.findings.map(({ kind, request }) => `${kind} ${request}`),
        PLANTED,
      );
      tried = result.tried;
    }
    return table([
      ['tabwright shake', 'Changes', 'Median, s'],
      ['10 steps with 10 requests', tried, median(seconds)],
    ]);
  } finally {
    await scope.close();
  }
}
