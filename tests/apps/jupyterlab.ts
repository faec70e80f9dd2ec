import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { putFile } from '../support/folders.js';
import { unusedPort } from '../support/own-chrome.js';
import type { App } from './proof.js';
import { type JsonApi, jsonApi, runIn, whenServing } from './server-process.js';

const OFFLINE = [
  '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate',
  '--LabApp.extension_manager=readonly',
];
const NO_NEWS = { disabledExtensions: { '@jupyterlab/apputils-extension:announcements': true } };

export interface JupyterLab extends App {
  origin: string;
  /** The folder that it shows. Its terminals start in the one above. */
  files: string;
  /** Below `/api`. */
  api: JsonApi;
}

/** Serves a JupyterLab of its own from `folder`. `url` asks for the token as a password, unless `?token=` gives it. */
export async function serveJupyterLab(folder: string, token: string): Promise<JupyterLab> {
  const port = await unusedPort();
  const origin = `http://127.0.0.1:${port}`;
  const files = join(folder, 'files');
  const workspaces = join(folder, 'workspaces');
  const labConfig = join(folder, '.jupyter/labconfig');
  for (const each of [files, workspaces, labConfig]) mkdirSync(each, { recursive: true });
  putFile(labConfig, 'page_config.json', JSON.stringify(NO_NEWS));

  const address = ['--ip=127.0.0.1', `--port=${port}`, '--port-retries=0'];
  const args = ['--no-browser', '--allow-root', `--ServerApp.root_dir=${files}`, ...address, ...OFFLINE];
  const env = { JUPYTER_TOKEN: token, JUPYTERLAB_WORKSPACES_DIR: workspaces, SHELL: '/bin/sh' };
  const stop = await whenServing(runIn(folder, 'jupyter-lab', args, env), `${origin}/api`);

  const api = jsonApi(`${origin}/api`, { authorization: `token ${token}` });
  async function reset(): Promise<void> {
    for (const { id } of await api('/sessions')) await api(`/sessions/${id}`, undefined, 'DELETE');
    for (const { name } of await api('/terminals')) await api(`/terminals/${name}`, undefined, 'DELETE');
    for (const each of [files, workspaces])
      for (const name of readdirSync(each)) rmSync(join(each, name), { recursive: true });
  }
  return { url: `${origin}/lab`, origin, files, api, reset, stop };
}
