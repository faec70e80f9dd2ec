/** Adds the MCP server to a client's configuration file in this project. The rest of the file stays as it is. */
import { existsSync } from 'node:fs';
import { chmod, readFile, realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import * as z from 'zod';
import { messageOf, TabwrightError } from '../errors.js';
import { parseJsonc } from '../files/jsonc.js';
import { writeAtomically } from '../files.js';
import { packageFile } from '../package.js';

interface Format {
  parse(text: string): unknown;
  add(text: string, key: string, server: object): string;
}

const JSONC: Format = {
  parse: (text) => (text.trim() ? parseJsonc(text) : {}),
  add(text, key, server) {
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: indent.startsWith(' '), tabSize: indent.length };
    // At the end, the entry would come between the last one and a comment that follows it.
    const edits = modify(text, [key, 'tabwright'], server, { formattingOptions, getInsertionIndex: () => 0 });
    return applyEdits(text, edits);
  },
};

const TOML: Format = {
  parse: (text) => parseToml(text, { integersAsBigInt: 'asNeeded' }),
  add(text, key, server) {
    const table = `${text ? '\n' : ''}${stringifyToml({ [key]: { tabwright: server } })}`;
    return text + (text.includes('\r\n') ? table.replaceAll('\n', '\r\n') : table);
  },
};

const CLIENTS = {
  claude: { file: '.mcp.json', key: 'mcpServers', format: JSONC },
  cursor: { file: '.cursor/mcp.json', key: 'mcpServers', format: JSONC },
  vscode: { file: '.vscode/mcp.json', key: 'servers', format: JSONC },
  codex: { file: '.codex/config.toml', key: 'mcp_servers', format: TOML },
  gemini: { file: '.gemini/settings.json', key: 'mcpServers', format: JSONC },
};

type Client = (typeof CLIENTS)[keyof typeof CLIENTS];

function entryIn(text: string, { key, format }: Client): Record<string, unknown> | undefined {
  const servers = z.object({ tabwright: z.looseObject({}).optional() });
  const file = z.object({ [key]: servers.optional() }).safeParse(format.parse(text));
  if (!file.success) throw new Error(`"${key}" must hold the servers by name`);
  return file.data[key]?.tabwright;
}

async function addServer(path: string, client: Client, args: string[]): Promise<number> {
  const existed = existsSync(path);
  const bytes = existed ? await readFile(path) : undefined;
  const saved = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  const byteOrderMark = saved.startsWith('\ufeff') ? '\ufeff' : '';
  const text = saved.slice(byteOrderMark.length);
  const server = { command: 'node', args };

  const present = entryIn(text, client);
  if (present?.command === server.command && isDeepStrictEqual(present.args, args)) {
    console.log(`Up to date: ${path}`);
    return 0;
  }
  if (present) {
    console.error(`Kept: ${path} has another "tabwright" entry. Remove it, or give it ${JSON.stringify(server)}.`);
    return 1;
  }

  const edited = client.format.add(text, client.key, client === CLIENTS.vscode ? { type: 'stdio', ...server } : server);
  // TOML forbids adding to a table that is written inline, and JSON may have the key twice.
  if (!entryIn(edited, client)) throw new Error(`it has "${client.key}" twice`);
  // The file may be a link into the person's dotfiles, and may be closed to others because it holds keys.
  const target = existed ? await realpath(path) : path;
  const mode = existed ? (await stat(target)).mode : undefined;
  await writeAtomically(target, byteOrderMark + edited);
  if (mode !== undefined) await chmod(target, mode);
  console.log(`Added Tabwright to ${path}. Restart the client, and approve the server if it asks.`);
  return 0;
}

/** Resolves to the exit code: 1 if another entry of our name was kept. */
export async function setUpClient(name: keyof typeof CLIENTS, flags: string[]): Promise<number> {
  const client = CLIENTS[name];
  const path = resolve(client.file);
  try {
    return await addServer(path, client, [packageFile('dist', 'bin.js'), 'mcp', ...flags]);
  } catch (error) {
    // Further lines quote the file, which may hold keys.
    const [cause] = messageOf(error).split('\n');
    throw new TabwrightError('BAD_INPUT', `${path} was not changed: ${cause}.`);
  }
}
