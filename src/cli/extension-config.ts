import { readFile, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { PNG } from 'pngjs';
import * as z from 'zod';
import { messageOf, TabwrightError } from '../errors.js';
import { readJsonc } from '../files/jsonc.js';
import { siteOf } from '../policy/sensitive.js';

const MAX_BYTES = 2 ** 20;
const MAX_SITES = 100;
const MAX_ICON_SIDE = 1024;

const text = (max: number): z.ZodString => z.string().trim().min(1).max(max);

/** A host or an address stands for its whole site, which is what the person is shown and grants. */
const site = text(2048).transform((given, context) => {
  const url = URL.parse(given.includes('://') ? given : `https://${given.replace(/^\*\./, '')}`);
  if (url && /^https?:$/.test(url.protocol) && /^\w[\w.-]*$|^\[/.test(url.hostname)) return siteOf(url);
  context.addIssue('Expected a site such as example.com');
  return z.NEVER;
});

/** There is no `token`: whoever has a build can read its files. */
const ConfigFile = z
  .strictObject({
    relayUrl: z
      .url({ protocol: /^(ws|http)s?$/, error: 'Expected a wss:// or ws:// URL' })
      .refine((url) => !/#|^[^/]*\/\/[^/?]*@/.test(url), 'Expected no user name, password or #fragment')
      .exactOptional(),
    tokenCookieUrl: z.url({ protocol: /^https?$/, error: 'Expected an https:// or http:// URL' }).exactOptional(),
    tokenCookieName: text(256).exactOptional(),
    userId: text(256).exactOptional(),
    sites: z
      .array(site)
      .max(MAX_SITES)
      .transform((sites) => [...new Set(sites)])
      .exactOptional(),
    // The limits of Chrome's manifest.
    name: text(75).exactOptional(),
    description: text(132).exactOptional(),
    icon: text(4096).exactOptional(),
  })
  .refine(
    (config) => !config.tokenCookieUrl === !config.tokenCookieName,
    'tokenCookieUrl and tokenCookieName go together',
  )
  .refine((config) => !config.sites || config.relayUrl, 'sites needs relayUrl: a local relay may use any site');

type ExtensionConfig = Omit<z.output<typeof ConfigFile>, 'icon'> & { icon?: Buffer };

/** Chrome refuses to load an extension whose icon it cannot decode. */
async function readIcon(path: string): Promise<Buffer> {
  try {
    const file = await stat(path);
    if (!file.isFile() || file.size > MAX_BYTES) throw new Error(`it must be a file of ${MAX_BYTES} bytes at most`);
    const bytes = await readFile(path);
    if (bytes.toString('latin1', 1, 4) !== 'PNG') throw new Error('it is not a PNG');
    if (Math.max(bytes.readUInt32BE(16), bytes.readUInt32BE(20)) > MAX_ICON_SIDE)
      throw new Error(`its sides may have ${MAX_ICON_SIDE} pixels at most`);
    PNG.sync.read(bytes);
    return bytes;
  } catch (error) {
    throw new TabwrightError('BAD_CONFIG', `The icon ${path} cannot be used: ${messageOf(error)}.`);
  }
}

export async function readExtensionConfig(path: string | undefined): Promise<ExtensionConfig> {
  if (path === undefined) return {};
  const parsed = ConfigFile.safeParse(await readJsonc(path, MAX_BYTES));
  if (!parsed.success) throw new TabwrightError('BAD_CONFIG', `${path} is not valid: ${z.prettifyError(parsed.error)}`);
  const { icon, ...config } = parsed.data;
  return icon ? { ...config, icon: await readIcon(resolve(dirname(path), icon)) } : config;
}
