import { fileURLToPath } from 'node:url';
import { putFile } from '../support/folders.js';
import { unusedPort } from '../support/own-chrome.js';
import type { App } from './proof.js';
import { type JsonApi, jsonApi, runIn, whenServing } from './server-process.js';

const PROGRAM = fileURLToPath(new URL('node_modules/node-red/red.js', import.meta.url));
const EMPTY_FLOW = [{ id: 'flow', type: 'tab', label: 'Flow 1' }];
const SETTINGS = {
  uiHost: '127.0.0.1',
  flowFile: 'flows.json',
  credentialSecret: false,
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { autoInstall: false, palette: { allowInstall: false }, modules: { allowInstall: false } },
  editorTheme: { tours: false, palette: { catalogues: [] } },
};

export interface NodeRed extends App {
  origin: string;
  /** Its admin API, in which `/flows` is what has been deployed. */
  api: JsonApi;
}

/** Serves a Node-RED of its own from `folder`, with one empty flow. */
export async function serveNodeRed(folder: string): Promise<NodeRed> {
  const port = await unusedPort();
  const origin = `http://127.0.0.1:${port}`;
  const settings = putFile(folder, 'settings.js', `module.exports = ${JSON.stringify(SETTINGS)};`);
  putFile(folder, SETTINGS.flowFile, JSON.stringify(EMPTY_FLOW));
  const args = [PROGRAM, '--settings', settings, '--userDir', folder, '--port', String(port)];
  const stop = await whenServing(runIn(folder, process.execPath, args), origin);
  const api = jsonApi(origin);
  return { url: `${origin}/`, origin, api, reset: () => api('/flows', EMPTY_FLOW), stop };
}
