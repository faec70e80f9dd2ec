import { makeFolder, putFile } from '../support/folders.js';

/** As password managers do, it shows its menu in a closed shadow root while a field has the focus. */
const CONTENT = `
  const show = () => {
    const host = document.createElement('div');
    const frame = document.createElement('iframe');
    frame.style.cssText = 'position: fixed; right: 0; bottom: 0';
    if (!('steered' in document.body.dataset)) frame.src = chrome.runtime.getURL('menu.html');
    host.attachShadow({ mode: 'closed' }).append(frame);
    document.documentElement.append(host);
    if (!frame.src) frame.contentWindow.location = chrome.runtime.getURL('menu.html');
    return host;
  };
  let menu;
  addEventListener('focusin', ({ target }) => { if (target.type === 'email') menu = show(); });
  addEventListener('focusout', () => menu?.remove());
  document.addEventListener('show-menu', show);
  addEventListener('message', ({ data }) => { if (data === 'menu is up') document.body.dataset.menus += '+'; });
  document.body.dataset.menus = '';
  if ('always' in document.body.dataset) show();`;

/** The folder of a second extension, which adds frames to pages. A page's `data-menus` grows as each one loads. */
export function passwordManager(): string {
  const folder = makeFolder();
  const matches = ['http://*/*'];
  const manifest = {
    manifest_version: 3,
    name: 'Password manager',
    version: '1',
    content_scripts: [{ matches, js: ['content.js'], all_frames: true, run_at: 'document_end' }],
    web_accessible_resources: [{ matches, resources: ['menu.html'] }],
  };
  putFile(folder, 'manifest.json', JSON.stringify(manifest));
  putFile(folder, 'content.js', CONTENT);
  putFile(folder, 'menu.html', '<p>Saved logins</p><script src="menu.js"></script>');
  putFile(folder, 'menu.js', "parent.postMessage('menu is up', '*');");
  return folder;
}
