import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Variables as browserbase } from '../../src/browser/sources/browserbase.ts';
import { Ports as dev } from '../../src/cli/dev.ts';
import { Variables as replay } from '../../src/cli/replay.ts';
import { Variables as shell } from '../../src/cli/shell/server.ts';
import { unknownVariables } from '../../src/cli/variable-names.ts';
import { Variables as engine } from '../../src/config.ts';
import { Variables as controlLock } from '../../src/http/browser-control/locks.ts';
import { Variables as control } from '../../src/http/browser-control/mount.ts';
import { Variables as sessions } from '../../src/http/v1/sessions.ts';
import { Variables as address } from '../../src/policy/address.ts';
import { Variables as nats } from '../../src/relay/cluster/settings.ts';
import { Variables as relay } from '../../src/relay/settings.ts';
import { Variables as parse } from '../../src/stack/parse/settings.ts';
import { code, defaultAndMeaning, page, table } from './markdown.mjs';

/** For variables that no schema can read: their names are open, or their reader does not load zod. */
const byHand = (name, description) => z.object({ [name]: z.string().optional().describe(description) });

const SECTIONS = {
  'Browser and policy': [
    engine,
    byHand('BROWSER_SECRET_<NAME>', 'A [secret](../operating/security.md#secrets), typed as `{{secret:NAME}}`'),
    byHand('BROWSER_SECRET_<NAME>_ORIGINS', 'Where it may be typed, besides loopback pages'),
  ],
  Shell: [byHand('TABWRIGHT_SESSION', 'The session of a command without `--session` (default: default)'), shell],
  Server: [address, sessions],
  Relay: [relay],
  Cluster: [nats],
  'Browser Control': [controlLock, control],
  '`tabwright dev`': [dev, byHand('TABWRIGHT_TMP', 'Set for each process: a folder that is removed on exit')],
  'The Parse preset': [parse],
  'Tests and capsules': [byHand('TABWRIGHT_BASE_URL', 'Points an exported Playwright test at another origin'), replay],
  Browserbase: [browserbase],
};

const variablesOf = (schemas) =>
  schemas.flatMap(({ shape }) => Object.entries(shape)).filter(([name]) => !name.startsWith('--'));

/** Fails on a name in src/ that looks like a variable of ours and is in no section. */
function checkAllDeclared() {
  const declared = new Set(variablesOf(Object.values(SECTIONS).flat()).map(([name]) => name));
  const [unlisted] = unknownVariables(Object.fromEntries([...declared].map((name) => [name, ''])));
  if (unlisted) throw new Error(`${unlisted} Add it to src/cli/variable-names.ts.`);
  for (const file of readdirSync('src', { recursive: true }).filter((name) => /\.tsx?$/.test(name))) {
    const source = readFileSync(join('src', file), 'utf8');
    const names = source.match(/\b(BROWSER(HAND|BASE)?|TABWRIGHT|DBAR|PARSE|MONGO)_(?!SECRET_)\w*[A-Z\d]\b/g) ?? [];
    const isConstant = (name) => new RegExp(`(const|import \\{[^}]*) ${name}\\b`).test(source);
    // Where there is no schema, a key sets a child process's variable.
    const isSet = (name) => !source.includes("from 'zod'") && source.includes(` ${name}: `);
    const stray = names.find((name) => !declared.has(name) && !isConstant(name) && !isSet(name));
    if (stray) throw new Error(`src/${file} reads ${stray}, which no schema in scripts/reference/settings.mjs has.`);
  }
}

function row([name, schema]) {
  if (!schema.description) throw new Error(`Give ${name} a description, with .describe() in its schema.`);
  const [usual, meaning] = defaultAndMeaning(schema.description, schema.parse(undefined));
  const choices = z.toJSONSchema(schema, { io: 'input' }).enum;
  return [code(name), usual, choices ? `One of ${choices.map(code).join(', ')}. ${meaning}` : meaning];
}

export function settingsPage() {
  checkAllDeclared();
  return page('Settings', [
    'Settings are environment variables. A bad value stops the program with an error that names the variable, and a ' +
      'blank one counts as unset. An unknown `TABWRIGHT_` variable is named on stderr. A name that ends in `_MS` is a time in milliseconds.',
    ...Object.entries(SECTIONS).map(([title, schemas]) => [
      `## ${title}`,
      table(['Variable', 'Default', 'Meaning'], variablesOf(schemas).map(row)),
    ]),
  ]);
}
