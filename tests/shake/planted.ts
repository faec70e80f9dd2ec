import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { loadPageScripts } from '../../src/browser/page-scripts.js';
import { saveCapsule } from '../../src/capsule/file/archive.js';
import { loadConfig } from '../../src/config.js';
import { Policy } from '../../src/policy/policy.js';
import { shakeFiles } from '../../src/shake/shake-files.js';
import { useRoundTrips } from '../capsule/round-trip.js';
import { testFolder } from '../support/folders.js';
import { serverEnv } from '../support/mcp.js';
import type { Site } from '../support/site.js';

const JSON_TYPE = { 'content-type': 'application/json' };
const click = (selector: string) => ({ action: 'browser_click', selector });
const type = (value: string) => ({ action: 'browser_type', selector: 'input', value });
const FLOWS = { race: [click('#go'), click('#other')], 'race/typing': [type('apples'), type('pears')] };

export function servePlain(site: Site, isMended = false) {
  const source = readFileSync(new URL('plain-app.js', import.meta.url), 'utf8');
  const script = isMended ? source.replace("query.has('mended')", 'true') : source;
  site.file(script, { 'content-type': 'text/javascript; charset=utf-8' }, '/shop.js');
  return site.page('<div id="app"></div><script type="module" src="/shop.js"></script>', '/');
}

function serveApi(site: Site) {
  const orders = ['Coffee'];
  site.route((request, response) => {
    const name = new URL(String(request.url), site.origin).searchParams.get('q');
    response.writeHead(200, JSON_TYPE).end(JSON.stringify({ items: [`Red ${name}`, `Green ${name}`] }));
  }, '/api/items');
  site.route(async (request, response) => {
    const body = await text(request);
    if (body) orders.push(JSON.parse(body).text);
    response.writeHead(200, JSON_TYPE).end(JSON.stringify(body ? { id: orders.length } : { items: orders }));
  }, '/api/orders');
  for (const path of ['/api/name', '/api/e']) site.file('{}', JSON_TYPE, path);
}

/** Returns what captures the good run of one screen, and gives the capsule's path. */
export function useShopCapsules(site: Site) {
  const { capture } = useRoundTrips();
  return async (page: string, screen: string, isMended: boolean) => {
    serveApi(site);
    const url = `${page}?screen=${screen}${isMended ? '&mended' : ''}`;
    const path = join(testFolder(), 'shop.capsule');
    await saveCapsule(path, await capture(FLOWS[screen] ?? [type('Tea'), click('#go')], { url }));
    return path;
  };
}

export function shake(path: string, options = {}) {
  const config = loadConfig(serverEnv(), testFolder());
  const host = { config, policy: new Policy(config), scripts: loadPageScripts() };
  return shakeFiles(host, [path], { budgetSeconds: 600, signal: new AbortController().signal, ...options });
}
