/** Ordinary flows with writes, in apps that others wrote. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Act } from '../capsule/round-trip.js';
import { putFile } from '../support/folders.js';
import type { Site } from '../support/site.js';
import { type Book, serveBooks } from './books-api.js';
import { serveBundled } from './bundled.js';
import { serveDokuWiki } from './dokuwiki.js';
import { serveGitea } from './gitea.js';
import { serveJupyterLab } from './jupyterlab.js';
import { serveNodeRed } from './node-red.js';
import type { App } from './proof.js';

export interface Flow {
  app: App;
  /** Done before the capture begins. */
  signIn?: Act[];
  /** Each is a step. */
  acts: Act[];
}

const PASSWORD = 'pw-5b1e90aa';

const open = (url: string): Act => ({ action: 'browser_navigate', url });
const click = (selector: string, count = 1): Act => ({ action: 'browser_click', selector, count });
const type = (selector: string, value: string, submit = false): Act => ({
  action: 'browser_type',
  selector,
  value,
  submit,
});
const button = (name: string) => `role=button[name="${name}"]`;

export const FLOWS: Record<string, (folder: string, site: Site) => Promise<Flow>> = {
  async Gitea(folder) {
    const app = await serveGitea(folder, PASSWORD);
    const signIn = [open(`${app.origin}/user/login`), type('#user_name', 'ada'), type('#password', PASSWORD, true)];
    const acts = [
      open(`${app.url}/issues/1`),
      click('.select-reaction'),
      click('.select-reaction .item[data-reaction-content="heart"]'),
      click(button('Unsubscribe')),
      type('#comment-form textarea[name=content]', 'Seen on Friday too'),
      click('#comment-form [data-tab-for="markdown-previewer"]'),
      click('#comment-button'),
      click('#issue-title-edit-show'),
      type('#issue-title-editor input', 'Checkout fails'),
      click('#issue-title-editor .primary.button'),
      click('.issue-sidebar-combo[data-update-url*=labels] .dropdown'),
      click('role=link[name="bug"]'),
      click('#comment-form textarea[name=content]'),
      open(app.origin),
      type('.repos-search input', 'sho'),
      type('.repos-search input', 'none'),
    ];
    return { app, signIn, acts };
  },

  async 'Node-RED'(folder) {
    const app = await serveNodeRed(folder);
    const acts = [
      open(app.url),
      {
        action: 'browser_drag',
        sourceSelector: '[data-palette-type=inject]',
        targetSelector: '#red-ui-workspace-chart',
      },
      click('#red-ui-header-button-deploy'),
      click('.red-ui-flow-node-button-button'),
      click('#red-ui-header-button-sidemenu'),
      click('#menu-item-export'),
      click('#red-ui-clipboard-dialog-export-tabs li:nth-child(2) a'),
      click('#red-ui-clipboard-dialog-export'),
    ];
    return { app, acts };
  },

  async JupyterLab(folder) {
    const app = await serveJupyterLab(folder, PASSWORD);
    async function reset(): Promise<void> {
      await app.reset?.();
      mkdirSync(join(app.files, 'trips'));
      putFile(app.files, 'trips/notes.txt', 'Pack the tent.');
    }
    const acts = [
      open(app.url),
      { action: 'browser_wait', text: 'trips', timeout: 60_000 },
      click('.jp-DirListing-item[data-isdir=true]', 2),
      click('.jp-DirListing-item[data-file-type=text]', 2),
      type('.cm-content', 'Pack the stove.'),
      { action: 'browser_press_key', key: 'Control+s' },
      click('[data-command="filebrowser:create-new-directory"]'),
      { action: 'browser_press_key', key: 'Enter' },
    ];
    return { app: { ...app, reset }, signIn: [open(`${app.origin}/api/status?token=${PASSWORD}`)], acts };
  },

  async DokuWiki(folder) {
    const app = await serveDokuWiki(folder, PASSWORD);
    const signIn = [open(`${app.url}?do=login`), type('[name=u]', 'ada'), type('[name=p]', PASSWORD, true)];
    const acts = [
      open(`${app.url}?do=index`),
      click('.idx_dir[title=wiki]'),
      type('#qsearch__in', 'syntax'),
      type('#qsearch__in', 'welcome'),
      open(`${app.url}?do=media`),
      click('#media__tree a.idx_dir[href*="ns=wiki"]'),
      click('role=link[name="Upload"]'),
      {
        action: 'browser_upload',
        selector: '.qq-upload-button input',
        paths: [putFile(folder, 'route.pdf', 'North, then east.')],
      },
      click('#mediamanager__upload_button'),
    ];
    return { app, signIn, acts };
  },

  async 'Swagger UI'(_, site) {
    const books: Book[] = [];
    serveBooks(site, 'open', books);
    const url = await serveBundled(site, 'swagger.js');
    const acts = [
      open(url),
      click(button('Authorize')),
      type('#auth-bearer-value', 'open', true),
      click('.btn-done'),
      click('.opblock-post .opblock-summary-control'),
      click('.opblock-post .try-out__btn'),
      click('.opblock-post .execute'),
    ];
    return { app: { url, reset: () => books.splice(0), stop() {} }, acts };
  },
};
