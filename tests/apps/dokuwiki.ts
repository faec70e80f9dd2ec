import { createHash } from 'node:crypto';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { App } from './proof.js';

/** Where `npm run test:apps` unpacks Debian's package. */
const UNPACKED = fileURLToPath(new URL('../../node_modules/.cache/dokuwiki', import.meta.url));
/** Debian spreads the wiki over the system. This gathers it in the layout that its makers ship. */
const LAYOUT = { 'usr/share/dokuwiki': '.', 'var/lib/dokuwiki/lib': 'lib', 'etc/dokuwiki': 'conf' };
const DEBIAN_ONLY = /\/(preload\.php|\.htaccess|(acl|users)\.auth\.php|share\/dokuwiki\/lib\/(tpl|plugins))$/;
const SETTINGS = `<?php
$conf['title'] = 'Team wiki';
$conf['savedir'] = './data';
$conf['useacl'] = 1;
$conf['license'] = '';
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
// The wiki knows a revision by its second, and a replay can save two within one.
if (isset($_POST['do']['save'])) time_sleep_until(time() + 1.05);
`;

/** Serves a wiki of its own from `folder`. Anyone may read it, and the user `ada` may write. */
export async function serveDokuWiki(folder: string, password: string): Promise<App> {
  for (const [from, to] of Object.entries(LAYOUT))
    cpSync(join(UNPACKED, from), join(folder, to), { recursive: true, filter: (path) => !DEBIAN_ONLY.test(path) });
  const hash = createHash('sha1').update(password).digest('hex');
  writeFileSync(join(folder, 'conf/local.php'), SETTINGS);
  writeFileSync(join(folder, 'conf/acl.auth.php'), '*\t@ALL\t1\n*\t@user\t8\n');
  writeFileSync(join(folder, 'conf/users.auth.php'), `ada:${hash}:Ada:ada@example.com:user\n`);

  const php = execa('php', ['-d', `session.save_path=${folder}`, '-S', '127.0.0.1:0'], { cwd: folder, reject: false });
  const origin = await new Promise<string>((resolve, reject) => {
    php.stderr.on('data', (chunk) => {
      const [address] = /http:\/\/127\.0\.0\.1:\d+/.exec(chunk) ?? [];
      if (address) resolve(address);
    });
    php.then(reject);
  });
  return {
    url: `${origin}/doku.php`,
    reset() {
      rmSync(join(folder, 'data'), { recursive: true, force: true });
      cpSync(join(UNPACKED, 'var/lib/dokuwiki/data'), join(folder, 'data'), { recursive: true });
    },
    stop: () => php.kill() && php,
  };
}
