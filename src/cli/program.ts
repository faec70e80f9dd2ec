import { Argument, Command, Option } from 'commander';
import { messageOf } from '../errors.js';
import { version } from '../package.js';
import { overview } from './shell/help.js';

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const exitWith = (code: number): void => {
  process.exitCode = code;
};

/** Each command loads its code only when it runs. */
export function createProgram(): Command {
  const program = new Command('tabwright').description('A real browser for AI agents.').version(version);
  // Commander exits with 1 on a mistyped word or flag, which here would mean that an action or a test failed.
  program.exitOverride(({ exitCode }) => process.exit(exitCode && 2));

  const mcp = program
    .command('mcp')
    .description('serve MCP on stdio')
    .option(
      '--tools <sets>',
      'any of browser, testing, capsules, extras, relay and spaces, with commas',
      'browser,testing',
    )
    .option('--cdp <url>', 'use a running browser: its CDP URL, its profile folder, or auto')
    .option('--profile <dir>', 'keep sign-ins in this profile folder')
    .option('--extension', "use the person's own Chrome, through the extension")
    .option('--browserbase', 'use a browser hosted by Browserbase')
    .option('--viewer', 'serve the viewer for this session on a free port, printed on stderr')
    .action(async (options) => {
      // Each client has a server that is mostly idle, and would keep the 5 MB by which loading grows V8's young heap.
      process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1');
      await (await import('./mcp.js')).serveMcp(options);
    });
  program
    .command('serve')
    .description('serve /v1, /mcp and the extension relay over HTTP')
    .option('--port <port>', '0 picks a free one (default: 29981)')
    .option('--host <address>', 'the bind address; any but loopback needs TABWRIGHT_API_KEY (default: 127.0.0.1)')
    .option('--allow-launch', 'launch browsers even when others can reach the server')
    .option('--cdp <url>', 'use a running browser: its CDP URL, its profile folder, or auto')
    .option('--profile <dir>', 'keep sign-ins in this profile folder')
    .option('--config <file>', 'a JSON file; "browserControl": true also serves /browser-control')
    .addOption(new Option('--while-held').hideHelp())
    .action(async (options) => (await import('./serve.js')).serve(options));
  program
    .command('export [recording]')
    .description('write a recording (id, name or file; default: the newest) as a test')
    .addOption(
      new Option('--format <format>', 'the kind of test (default: by the output name)').choices([
        'scenario',
        'playwright',
      ]),
    )
    .option('-o, --output <file>', 'the file to write (default: standard output)')
    .option('--force', 'replace the output if it exists')
    .action(async (recording, options) => (await import('./export.js')).exportCommand(recording, options));
  program
    .command('extension')
    .description("print the Chrome extension's folder and how to load it, or make a build of it")
    .option('--config <file>', 'a JSON file with the relay URL, token cookie, name and icon of the build')
    .option('--port <port>', "the build's local relay port (default: 29981)")
    .option('--out <dir>', 'where the build goes')
    .action(async (options) => (await import('./extension.js')).extensionCommand(options));
  program
    .command('setup')
    .description("add the MCP server to this project's settings for claude, cursor, vscode, codex or gemini")
    .addArgument(new Argument('<client>', 'the MCP client').choices(['claude', 'cursor', 'vscode', 'codex', 'gemini']))
    .argument('[flags...]', 'after --, flags for `tabwright mcp`')
    .action(async (client, flags) => {
      const { operands, unknown } = mcp.parseOptions(flags);
      const [stray] = [...operands, ...unknown];
      if (stray !== undefined) throw new Error(`\`tabwright mcp\` does not take ${stray}.`);
      exitWith(await (await import('./setup.js')).setUpClient(client, flags));
    });
  program
    .command('skills')
    .description('install the browser-testing agent and skills')
    .option('--dir <dir>', 'the folder that holds agents/ and skills/', '.claude')
    .option('--force', 'replace files that have been changed')
    .action(async (options) => exitWith(await (await import('./skills.js')).installSkills(options)));
  program
    .command('test [paths...]')
    .description('run scenario files, or folders of them')
    .option('--base-url <url>', "use this in place of each scenario's baseUrl")
    .option('--workers <count>', 'how many scenarios run at once, up to 64', '1')
    .option('--grep <pattern>', 'run only those whose name, file or @tag matches this regular expression')
    .option('--retries <count>', 'run a failed scenario again, up to 10 times; a pass is then flaky', '0')
    .option('--shard <i/n>', 'run one share of the scenarios, such as 1/3')
    .option('--dev', "start the app's processes first, and stop them after")
    .option('--config <file>', 'with --dev: the processes (default: tabwright.dev.json)')
    .option('--first-match', 'act on the first element when a selector matches several')
    .option('--no-capsule', 'do not run a failed scenario again to capture it')
    .option('--headed', 'show the browser')
    .option('--update-baselines', 'save visual baselines instead of comparing with them')
    .option('--report-dir <dir>', 'where the HTML, JSON and JUnit reports go (default: .browser-sessions/reports)')
    .action(async (paths, options) => exitWith(await (await import('./test/command.js')).test(paths, options)));
  program
    .command('merge-reports [paths...]')
    .description("join the shards of a suite, given as files or folders (default: the reports' folder)")
    .option('--report-dir <dir>', 'where the HTML, JSON and JUnit reports go (default: .browser-sessions/reports)')
    .action(async (paths, options) =>
      exitWith(await (await import('./test/merge-reports.js')).mergeReports(paths, options)),
    );
  program
    .command('validate <file>')
    .description('check a capsule, and list what in it is sensitive')
    .action(async (file) => exitWith(await (await import('./validate.js')).validate(file)));
  program
    .command('capture')
    .description('record a page or a scenario as a capsule that replays offline')
    .option('--url <url>', 'the page to record')
    .option('--steps <count>', 'with --url: how many steps in a row, up to 1,000 (default: 1)')
    .option('--scenario <file>', 'run this scenario, with a capsule step for each of its steps')
    .option('--base-url <url>', "use this in place of the scenario's baseUrl")
    .option('-o, --output <file>', 'the file to write or replace (default: capsules/<timestamp>.capsule)')
    .option('--browserbase', 'record in a Browserbase cloud browser')
    .action(async (options) => exitWith(await (await import('./capture.js')).capture(options)));
  program
    .command('replay <path>')
    .description('replay a capsule or a folder of them, offline or on a new build, and tell what differs')
    .option('--against <origin>', "take the front end from this origin, and the back end's answers from the capsule")
    .option('--accept', 'with --against: rewrite a capsule that differs, for an intended change')
    .option('--workers <count>', "how many of a folder's capsules run at once (default: the cores, up to 8)")
    .option('--json', 'print the result as JSON')
    .option('--live <pattern>', 'fetch this URL prefix or glob from the running app; repeatable', repeated)
    .option('--report <file>', 'write the HTML report here (default: on a divergence, under .browser-sessions/reports)')
    .action(async (file, options) => exitWith(await (await import('./replay.js')).replay(file, options)));
  program
    .command('shake <path>')
    .description('find bugs by replaying a capsule, or a folder of them, with late, failed and repeated requests')
    .option('--against <origin>', "take the front end from this origin, and the back end's answers from the capsule")
    .option('--budget <seconds>', 'start no change after this long on one capsule (default: 60)')
    .option('--workers <count>', 'how many replays run at once (default: the cores, up to 8)')
    .option('--json', 'print the result as JSON')
    .action(async (path, options) => exitWith(await (await import('./shake.js')).shake(path, options)));
  program
    .command('show [path]')
    .description('open a data directory, or a file that Tabwright saved, in the viewer')
    .option('--no-open', 'only print the address')
    .action(async (file, options) => (await import('./show.js')).show(file, options));
  program
    .command('dev')
    .description("start your app's processes, and say when it can be tested")
    .option('--config <file>', 'the processes (default: tabwright.dev.json, if there is one)')
    .addOption(new Option('--preset <name>', 'start a ready-made stack as the app').choices(['parse']))
    .option('--port <port>', 'for /browser-control and the proxy (default: PORT, or 4040)')
    .option('--headed', 'show the browser')
    .action(async (options) => (await import('./dev.js')).dev(options));
  program
    .command('doctor')
    .description('check the set-up, and say how to mend it')
    .action(async () => exitWith(await (await import('./doctor.js')).doctor()));
  program
    .command('install-browser')
    .description("download Playwright's Chromium")
    .action(async () => exitWith(await (await import('./install-browser.js')).installBrowser()));
  program
    .command('shell-server', { hidden: true })
    .action(async () => (await import('./shell/server.js')).serveShell());
  return program.addHelpText('after', overview);
}

export async function main(argv: string[]): Promise<void> {
  try {
    await createProgram().parseAsync(argv, { from: 'user' });
  } catch (error) {
    console.error(`tabwright: ${messageOf(error)}`);
    exitWith(2);
  }
}
