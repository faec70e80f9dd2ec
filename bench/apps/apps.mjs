// Starts each app with the launcher of its tests, and says how a job's browser signs in to it.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serveDokuWiki } from '../../tests/apps/dokuwiki.ts';
import { serveGitea } from '../../tests/apps/gitea.ts';
import { serveJupyterLab } from '../../tests/apps/jupyterlab.ts';
import { serveNodeRed } from '../../tests/apps/node-red.ts';
import { serveDjango } from './django.mjs';
import { serveTiddlyWiki } from './tiddlywiki.mjs';

const PASSWORD = 'pw-5b1e90aa';

const signIn = (url, user, password) => [
  ['open', url],
  ['fill', user, 'ada'],
  ['fill', password, PASSWORD],
  ['press', 'Enter'],
];

export const APPS = {
  async gitea(folder) {
    const app = await serveGitea(folder, PASSWORD);
    const steps = signIn(`${app.origin}/user/login`, '#user_name', '#password');
    return { ...app, signIn: [...steps, ['wait', 'Repositories']] };
  },

  async dokuwiki(folder) {
    const app = await serveDokuWiki(folder, PASSWORD);
    appendFileSync(join(folder, 'conf/local.php'), "$conf['superuser'] = 'ada';\n");
    const stored = (path) => readFileSync(join(folder, path), 'utf8');
    const settings = ['conf/local.php', 'conf/users.auth.php'].map((path) => [join(folder, path), stored(path)]);
    function reset() {
      app.reset();
      for (const [path, text] of settings) writeFileSync(path, text);
    }
    const addUser = (line) => appendFileSync(join(folder, 'conf/users.auth.php'), `${line}\n`);
    const steps = signIn(`${app.url}?do=login`, 'input[name=u]', 'input[name=p]');
    return { ...app, stored, reset, addUser, signIn: [...steps, ['wait', 'Logged in as']] };
  },

  async jupyterlab(folder) {
    const app = await serveJupyterLab(folder, PASSWORD);
    const signIn = [['open', `${app.url}?token=${PASSWORD}`]];
    return { ...app, url: `${app.url}?reset`, drawsLate: true, signIn };
  },

  async 'node-red'(folder) {
    const app = await serveNodeRed(folder);
    return { ...app, drawsLate: true, signIn: [['open', app.url]] };
  },

  async django(folder) {
    const app = await serveDjango(folder, PASSWORD);
    return { ...app, signIn: [...signIn(app.url, '#id_username', '#id_password'), ['wait', 'Recent actions']] };
  },

  async tiddlywiki(folder) {
    const app = await serveTiddlyWiki(folder);
    return { ...app, signIn: [['open', app.url]] };
  },
};
