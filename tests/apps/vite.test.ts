import { spawn } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { putFile, testFolder } from '../support/folders.js';
import { testAgent } from '../support/mcp.js';
import { unusedPort } from '../support/own-chrome.js';
import { useSite } from '../support/site.js';
import { PROOF } from './proof.js';
import { runIn, whenServing } from './server-process.js';

const MODULES = fileURLToPath(new URL('node_modules', import.meta.url));
const OPENINGS = 50;
const site = useSite();

/** The app shows nothing until it has its user. Then a lazy page asks for the tasks. */
const APP = {
  'index.html': '<title>Tasks</title><div id="root"></div><script type="module" src="/main.jsx"></script>',
  'main.jsx': `import { StrictMode } from 'react'; import { createRoot } from 'react-dom/client'; import App from './App.jsx';
    createRoot(document.getElementById('root')).render(<StrictMode><App /></StrictMode>);`,
  'useAnswer.js': `import { useEffect, useState } from 'react';
    export function useAnswer(url) {
      const [answer, setAnswer] = useState();
      useEffect(() => { fetch(url).then((response) => response.text()).then(setAnswer); }, [url]);
      return answer;
    }`,
  'App.jsx': `import { lazy, Suspense } from 'react'; import { useAnswer } from './useAnswer.js';
    const Tasks = lazy(() => import('./Tasks.jsx'));
    export default function App() {
      const user = useAnswer('/api/user');
      return user ? <Suspense><h1>Hello, {user}</h1><Tasks /></Suspense> : null;
    }`,
  'Tasks.jsx': `import './tasks.css'; import { useAnswer } from './useAnswer.js';
    export default function Tasks() { return <p>{useAnswer('/api/tasks') ?? 'Loading'}</p>; }`,
  'tasks.css': 'p { color: navy }',
};

async function serveVite(): Promise<string> {
  const folder = testFolder();
  site.route((_, response) => setTimeout(() => response.end('Ada'), 80), '/api/user');
  site.route((_, response) => setTimeout(() => response.end('Mend the nets'), 80), '/api/tasks');
  for (const [name, source] of Object.entries(APP)) putFile(folder, name, source);
  putFile(
    folder,
    'vite.config.mjs',
    `import react from '@vitejs/plugin-react';
     export default { plugins: [react()], cacheDir: '.cache', server: { proxy: { '/api': '${site.origin}' } } };`,
  );
  symlinkSync(MODULES, join(folder, 'node_modules'));
  const port = await unusedPort();
  const args = [join(MODULES, 'vite/bin/vite.js'), '--configLoader=native', '--host=127.0.0.1', `--port=${port}`];
  const url = `http://127.0.0.1:${port}/`;
  onTestFinished(await whenServing(runIn(folder, process.execPath, args), url));
  return url;
}

test.each([
  ['', 0],
  [' with every core busy', availableParallelism()],
])('a Vite and React dev server has drawn each time that it is opened%s', PROOF, async (_, burners) => {
  const url = await serveVite();
  for (let count = 0; count < burners; count++) {
    const burner = spawn(process.execPath, ['-e', 'for (const end = Date.now() + 600_000; Date.now() < end; );']);
    onTestFinished(() => void burner.kill());
  }
  const agent = await testAgent();
  const undrawn: string[] = [];
  for (let count = 0; count < OPENINGS; count++) {
    // A closed browser forgets its cache, so some openings are first ones.
    if (count % 10 === 9) await agent.call('browser_close');
    const reply = await agent.call('browser_navigate', { url });
    if (!/Hello, Ada.*Mend the nets/s.test(reply)) undrawn.push(reply);
  }
  expect(undrawn).toEqual([]);
});
