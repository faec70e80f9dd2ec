import { basename, extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import type { Site } from '../support/site.js';

const TYPES = { '.js': 'text/javascript', '.css': 'text/css' };

/** Bundles a file of `pages/`, serves it from a page with an `#app` element, and returns that page's URL. */
export async function serveBundled(site: Site, entry: string, body = '<div id="app"></div>'): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(`pages/${entry}`, import.meta.url))],
    bundle: true,
    minify: true,
    write: false,
    format: 'esm',
    outdir: 'out',
    jsx: 'automatic',
    tsconfigRaw: {},
    loader: { '.ttf': 'dataurl', '.svg': 'dataurl', '.png': 'dataurl' },
  });
  const tags = outputFiles.map(({ path, text }) => {
    const name = `/${basename(path)}`;
    site.file(text, { 'content-type': `${TYPES[extname(path)]}; charset=utf-8` }, name);
    return name.endsWith('.css')
      ? `<link rel="stylesheet" href="${name}">`
      : `<script type="module" src="${name}"></script>`;
  });
  return site.page(`${tags.join('')}${body}`, '/');
}
