/** A React and a Vue app on Vite's dev server, with ten bugs of different kinds between them. */
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { putFile } from '../support/folders.js';
import { unusedPort } from '../support/own-chrome.js';
import { runIn, whenServing } from './server-process.js';

const MODULES = fileURLToPath(new URL('node_modules', import.meta.url));

const API = `export async function post(path, body) {
  const response = await fetch(path, { method: 'POST', body: JSON.stringify(body) }); // BUG request
  return response.ok ? response.json() : undefined;
}`;

/** A comment `BUG name` marks the line that a reply has to name. */
const FILES: Record<string, Record<string, string>> = {
  react: {
    'src/api.js': API,
    'src/main.js': `import { createElement } from 'react'; import { createRoot } from 'react-dom/client';
import App from './App.tsx';
createRoot(document.getElementById('root')).render(createElement(App));`,
    'src/cart.ts': `export interface Cart {
  owner: { name: string } | null;
}

export function ownerOf(cart: Cart): string {
  return cart.owner!.name; // BUG null
}`,
    'src/app.css': `.pay { position: relative }

.veil {
  position: absolute;
  inset: 0;
  z-index: 9; /* BUG cover */
}`,
    'src/App.tsx': `import { useState } from 'react';
import './app.css';
import { post } from './api.js';
import { ownerOf } from './cart.ts';

function Tags({ tags }) {
  return <p>{tags.map(String)}</p>; // BUG render
}

export default function App() {
  const [tags, setTags] = useState([]);
  function sortRows() { // BUG slow
    for (const end = performance.now() + 400; performance.now() < end; );
  }
  return (
    <main>
      <button onClick={() => ownerOf({ owner: null })}>Greet</button>
      <button onClick={() => post('/api/tasks', { title: 'Sow' })}>Save</button>
      <button onClick={sortRows}>Sort</button>
      <button onClick={() => setTags('red')}>Tag</button>
      <div className="pay"><button id="pay">Pay</button><div className="veil" /></div>
      <Tags tags={tags} />
    </main>
  );
}`,
  },
  vue: {
    'src/api.js': API,
    'src/main.js': `import { createApp } from 'vue'; import App from './App.vue'; import './theme.css';
createApp(App).mount('#root');`,
    'src/theme.css': `main { margin: 8px }

main p {
  color: gray !important; /* BUG override */
}`,
    'src/App.vue': `<template>
  <main>
    <button @click="load">Load</button>
    <button @click="search">Search</button>
    <button id="add" @dblclick="add">Add</button>
    <p id="price" class="price">{{ count }} pots</p>
    <div class="hints"><span id="hint">Water daily</span></div>
  </main>
</template>

<script setup>
import { ref } from 'vue';
import { post } from './api.js';

const count = ref(0);
async function load() {
  await Promise.resolve();
  count.value = JSON.parse('{pots: 3}').pots; // BUG rejection
}
const search = () => post('/graphql', { query: '{ pots { colour } }' });
function add() { // BUG event
  count.value++;
}
</script>

<style scoped>
.price { color: red }


.hints {
  display: none; /* BUG hidden */
}
</style>`,
  },
};

export interface Bug {
  kind: string;
  app: string;
  /** The button whose click meets the bug. The others are met by looking at the page. */
  click?: string;
  inspect?: { selector: string; styles?: string[] };
  cause: RegExp;
}

export const BUGS: Bug[] = [
  { kind: 'null', app: 'react', click: 'Greet', cause: /reading 'name'/ },
  { kind: 'request', app: 'react', click: 'Save', cause: /no such column/ },
  { kind: 'slow', app: 'react', click: 'Sort', cause: /sortRows/ },
  { kind: 'render', app: 'react', click: 'Tag', cause: /tags\.map is not a function/ },
  {
    kind: 'cover',
    app: 'react',
    inspect: { selector: '#pay' },
    cause: /Covered by div\.veil.*React component: App \(src\/App\.tsx:21\)/s,
  },
  { kind: 'rejection', app: 'vue', click: 'Load', cause: /SyntaxError/ },
  { kind: 'request of GraphQL', app: 'vue', click: 'Search', cause: /Cannot query field/ },
  {
    kind: 'event',
    app: 'vue',
    inspect: { selector: '#add' },
    cause: /dblclick: add.*Vue component: App \(src\/App\.vue\)/s,
  },
  { kind: 'override', app: 'vue', inspect: { selector: '#price', styles: ['color'] }, cause: /gray !important/ },
  { kind: 'hidden', app: 'vue', inspect: { selector: '#hint' }, cause: /display: none on div\.hints/ },
];

export function placeOf({ app, kind }: Bug): string {
  const places = Object.entries(FILES[app] ?? {}).flatMap(([file, source]) =>
    source
      .split('\n')
      .flatMap((line, index) => (line.includes(`BUG ${kind.split(' ')[0]}`) ? `${file}:${index + 1}` : [])),
  );
  return places.join(' or ');
}

const configOf = (app: string) => `import framework from '@vitejs/plugin-${app}';
const answer = (status, json) => (_, response) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(json));
function configureServer({ middlewares }) {
  middlewares.use('/api/tasks', answer(500, { error: 'no such column: titel' }));
  middlewares.use('/graphql', answer(200, { errors: [{ message: 'Cannot query field colour' }] }));
}
export default { plugins: [framework(), { name: 'api', configureServer }], cacheDir: '.vite' };`;

export async function serveBugs(app: string, folder: string): Promise<{ url: string; stop(): Promise<void> }> {
  for (const [name, source] of Object.entries(FILES[app] ?? {})) putFile(folder, name, source);
  putFile(
    folder,
    'index.html',
    '<!doctype html><div id="root"></div><script type="module" src="/src/main.js"></script>',
  );
  putFile(folder, 'vite.config.mjs', configOf(app));
  symlinkSync(MODULES, join(folder, 'node_modules'));
  const port = await unusedPort();
  const args = [join(MODULES, 'vite/bin/vite.js'), '--configLoader=native', '--host=127.0.0.1', `--port=${port}`];
  const url = `http://127.0.0.1:${port}/`;
  return { url, stop: await whenServing(runIn(folder, process.execPath, args), url) };
}
