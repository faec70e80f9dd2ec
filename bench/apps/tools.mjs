// How each tool is set up, and the one shell call in which it does a stage and then shows the page.
import { chmodSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** A word of a step inside a batch. */
const word = (text) => (/[\s"']/.test(text) ? JSON.stringify(text) : text);
const line = (words) => words.map(word).join(' ');

const TABWRIGHT_STEPS = {
  fill: (target, text) => ['type', target, text],
  dblclick: (target) => ['click', target, '--count', '2'],
  wait: (text) => ['wait', text, '--timeout', '25000'],
};

export const TOOLS = {
  tabwright: {
    program: () => [process.execPath, path('../../dist/bin.js')],
    env: (browser) => ({ BROWSER_EXECUTABLE: browser, BROWSER_NO_SANDBOX: 'true', BROWSER_RATE_LIMIT: '0' }),
    // Its replies wait for the page and show it, text included.
    commands({ steps, words, isSlow }) {
      const all = isSlow ? [...steps, ['wait', words]] : steps;
      const own = all.map(([verb, ...rest]) => TABWRIGHT_STEPS[verb]?.(...rest) ?? [verb, ...rest]);
      return own.length === 1 ? own : [['batch', ...own.map(line)]];
    },
    close: ['stop'],
  },

  'playwright-cli': {
    program: () => [process.execPath, path('node_modules/@playwright/cli/playwright-cli.js')],
    env: (browser, folder) => ({
      // Sessions of one name share a browser, whatever their folders.
      PLAYWRIGHT_CLI_SESSION: basename(folder),
      PLAYWRIGHT_MCP_EXECUTABLE_PATH: browser,
      PLAYWRIGHT_MCP_SANDBOX: 'false',
      PLAYWRIGHT_MCP_VIEWPORT_SIZE: '1280x720',
      NO_UPDATE_NOTIFIER: '1',
    }),
    start: ['open'],
    // It has no batch, so its commands are chained in one shell call. Most replies link to a snapshot file.
    commands({ steps, words, isSlow }) {
      const wait = (text) => [
        'run-code',
        `page => page.getByText('${text}').filter({visible: true}).first().waitFor({timeout: 25000})`,
      ];
      const own = steps.map(([verb, ...rest]) =>
        verb === 'wait' ? wait(...rest) : [verb === 'open' ? 'goto' : verb, ...rest],
      );
      return isSlow ? [...own, wait(words), ['snapshot']] : own;
    },
    close: ['close'],
  },

  'agent-browser': {
    program() {
      const binary = path(`node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
      // Its install script, which is not run, would do this.
      chmodSync(binary, 0o755);
      return [binary];
    },
    env: (browser, folder) => ({
      AGENT_BROWSER_EXECUTABLE_PATH: browser,
      AGENT_BROWSER_SOCKET_DIR: folder,
      AGENT_BROWSER_NO_VERSION_CHECK: '1',
    }),
    start: ['set', 'viewport', '1280', '720'],
    // Its actions neither wait nor show the page, and its short snapshot has no text.
    commands({ steps, words, answerIn }) {
      const own = steps.map((step) => (step[0] === 'wait' ? ['wait', '--text', step[1]] : step));
      const look = answerIn ? ['get', 'text', answerIn] : ['snapshot', '-i'];
      const ending = words ? [['wait', '--text', words], look] : [];
      return [['batch', '--bail', ...[...own, ...ending].map(line)]];
    },
    close: ['close'],
  },
};
