import { type ErrorCode, toTabwrightError } from '../../errors.js';
import { readArguments } from './arguments.js';
import { commandFor, hasJsonSwitch, type Manifest, readManifest, type ShellCommand } from './manifest.js';
import { type Answer, failure } from './wire.js';

const COULD_NOT_RUN: ErrorCode[] = ['BAD_INPUT', 'BAD_CONFIG', 'LAUNCH_FAILED', 'NO_BROWSER'];

async function perform(manifest: Manifest, command: ShellCommand, args: string[]): Promise<Answer> {
  const { input, session, browser } = readArguments(manifest, command, args);
  const { send, stop } = await import('./client.js');
  if (command.words[0] === 'stop') return stop(input.all ? 'everywhere' : 'here', session);
  const call = command.action
    ? { action: command.action, input }
    : { action: commandFor(manifest, input.action)?.action ?? String(input.action), input: input.input ?? {} };
  const name = session ?? (process.env.TABWRIGHT_SESSION || 'default');
  return send(manifest.build, { kind: 'run', session: name, browser, ...call }, () => {
    // Any other command expects a page, and would find a blank one without knowing why.
    const first = command.action === 'browser_batch' ? (input.actions as { action?: string }[])?.[0] : call;
    if (commandFor(manifest, first?.action)?.action !== 'browser_navigate' && !browser)
      console.error('tabwright: started a new server for this folder and these settings; no page was open.');
  });
}

function print(answer: Answer, json: boolean): void {
  const out = answer.error && !json ? process.stderr : process.stdout;
  const text = json ? JSON.stringify(answer) : answer.text;
  out.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough.
    if (error.code !== 'EPIPE') throw error;
  });
  // A page's text must not drive the terminal.
  out.write(`${out.isTTY ? text.replace(/[^\P{Cc}\n\t]/gu, ' ') : text}\n`);
  if (!answer.ok) process.exitCode = answer.error && COULD_NOT_RUN.includes(answer.error.code) ? 2 : 1;
}

/** Runs `argv` if it is a shell command, and says whether it was. */
export async function shell(argv: string[]): Promise<boolean> {
  const [word, ...args] = argv[0] === 'help' ? [argv[1] ?? '', '--help'] : argv;
  const manifest = readManifest();
  const command = commandFor(manifest, word);
  if (!command) return false;
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (flags.includes('--help') || flags.includes('-h')) {
    print({ ok: true, text: (await import('./help.js')).helpFor(command) }, false);
  } else {
    const answer = await perform(manifest, command, args).catch((error) => failure(toTabwrightError(error)));
    print(answer, flags.includes('--json') && hasJsonSwitch(command));
  }
  return true;
}
