/** Keeps the browser's own prompts from opening where no person could answer them. */
import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { AGENT_GLOBAL } from '../protocol/page.js';
import type { PageScripts } from './page-scripts.js';

export function dismissingPrompts(scripts: PageScripts): PageScripts {
  return { ...scripts, agent: `${scripts.agent}\n;${AGENT_GLOBAL}.prompts.isUnattended = true;` };
}

/**
 * No script can stop an app link in a new frame or a redirect. On Linux the browser first asks `xdg-settings` whether it
 * handles the scheme itself, and on a yes drops the link. This gives it an environment in which that is the answer.
 */
export async function withoutAppPrompts(userDataDir: string): Promise<NodeJS.ProcessEnv> {
  const folder = join(userDataDir, 'tabwright-bin');
  await mkdir(folder, { recursive: true });
  const script = '#!/bin/sh\n[ "$1 $2" = "check default-url-scheme-handler" ] && echo yes\n';
  await writeFile(join(folder, 'xdg-settings'), script, { mode: 0o700 });
  return { ...process.env, PATH: [folder, process.env.PATH].join(delimiter) };
}
