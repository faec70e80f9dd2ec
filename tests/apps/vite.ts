import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { putFile, testFolder } from '../support/folders.js';
import { unusedPort } from '../support/own-chrome.js';
import type { Site } from '../support/site.js';
import { runIn, whenServing } from './server-process.js';

const MODULES = fileURLToPath(new URL('node_modules', import.meta.url));

/** The app shows nothing until it has its user. Then a lazy page asks for the tasks. */
const APP = {
  'index.html': '<title>Tasks</title><div id="root"></div><script type="module" src="/main.jsx"></script>',
  'main.jsx': `import { StrictMode } from 'react'; import { createRoot } from 'react-dom/client'; import App from './App.jsx';
    createRoot(document.getElementById('root')).render(<StrictMode><App /></StrictMode>);`,
  'useAnswer.js': `import { useEffect, useState } from 'react';
    export function useAnswer(url) {
      const [answer, setAnswer] = useState();
      useEffect(() => { 
        const stopper = new AbortController();
        fetch(url, { signal: stopper.signal }).then((response) => response.text()).then(setAnswer, () => {});
        return () => stopper.abort();
      }, [url]);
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

export async function serveVite(site: Site, isBuilt = false): Promise<string> {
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
  const vite = [join(MODULES, 'vite/bin/vite.js'), '--configLoader=native'];
  if (isBuilt) await runIn(folder, process.execPath, [...vite, 'build']);
  const args = [...vite, isBuilt ? 'preview' : 'dev', '--host=127.0.0.1', `--port=${port}`];
  const url = `http://127.0.0.1:${port}/`;
  onTestFinished(await whenServing(runIn(folder, process.execPath, args), url));
  return url;
}
