import { join } from 'node:path';
import { putFile } from '../support/folders.js';
import { unusedPort } from '../support/own-chrome.js';
import type { App } from './proof.js';
import { type JsonApi, jsonApi, runIn, whenServing } from './server-process.js';

export const SEEDED_FILE = 'export const port = 3000;\nexport const retries = 2;\n';
const LABELS = { bug: '#ee0701', enhancement: '#84b6eb', question: '#cc317c' };

const settings = (folder: string, port: number) => `
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[picture]
DISABLE_GRAVATAR = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
`;

export interface Gitea extends App {
  origin: string;
  /** Below `/api/v1`, as `ada`. */
  api: JsonApi;
}

/**
 * Serves a Gitea of its own from `folder`. The user `ada` owns the public repository `ada/shop`, which is at `url` and
 * has the file `config.js`, three labels and issue 1.
 */
export async function serveGitea(folder: string, password: string): Promise<Gitea> {
  const port = await unusedPort();
  const origin = `http://127.0.0.1:${port}`;
  putFile(folder, 'app.ini', settings(folder, port));
  const gitea = (...args: string[]) => runIn(folder, 'gitea', ['--config', join(folder, 'app.ini'), ...args]);
  await gitea('migrate');
  const user = ['--username=ada', `--password=${password}`, '--email=ada@example.com', '--must-change-password=false'];
  await gitea('admin', 'user', 'create', ...user);
  const stop = await whenServing(gitea('web'), origin);

  const api = jsonApi(`${origin}/api/v1`, { authorization: `Basic ${btoa(`ada:${password}`)}` });
  async function reset(): Promise<void> {
    for (const repository of await api('/user/repos')) await api(`/repos/${repository.full_name}`, undefined, 'DELETE');
    await api('/user/repos', { name: 'shop', auto_init: true, readme: 'Default', default_branch: 'main' });
    await api('/repos/ada/shop/contents/config.js', { content: btoa(SEEDED_FILE), message: 'Add the settings' });
    for (const [name, color] of Object.entries(LABELS)) await api('/repos/ada/shop/labels', { name, color });
    await api('/repos/ada/shop/issues', { title: 'Checkout times out', body: 'It gives up after two tries.' });
  }
  await reset().catch(async (error) => {
    await stop();
    throw error;
  });
  return { url: `${origin}/ada/shop`, origin, api, reset, stop };
}
