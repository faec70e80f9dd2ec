import { once } from 'node:events';
import { mkdir, mkdtemp, rmdir } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { findBrowser } from '../browser/sources/executable.js';
import { version } from '../package.js';
import { Runtime } from '../runtime.js';

type Finding = { ok: true; detail: string } | { ok: false; detail: string; remedy?: string };

const PAGE_TITLE = 'Tabwright doctor';

/** Checks that Tabwright can work here, and says how to mend what cannot. Returns the exit code. */
export async function doctor(): Promise<number> {
  console.log(`Tabwright ${version} on ${process.platform} ${process.arch}\n`);
  const results = [report('Node', checkNode()), await checkRuntime()];
  const healthy = results.every(Boolean);
  console.log(healthy ? '\nTabwright is ready.' : '\nMend the faults above, then run `tabwright doctor` again.');
  return healthy ? 0 : 1;
}

async function checkRuntime(): Promise<boolean> {
  let runtime: Runtime;
  try {
    runtime = new Runtime();
  } catch (error) {
    return report('Settings', fault(error));
  }
  try {
    report('Settings', { ok: true, detail: runtime.config.headless ? 'valid, headless' : 'valid, with a window' });
    const hasBrowser = report('Browser', await checkBrowser(runtime));
    const hasData = report('Data', await checkDataDirectory(runtime.config.dataDir));
    return hasBrowser && report('Launch', await checkLaunch(runtime)) && hasData;
  } finally {
    await runtime.close();
  }
}

function checkNode(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major > 20 || (major === 20 && minor >= 19)) return { ok: true, detail: process.version };
  return fault(`${process.version} is too old.`, 'Install Node 20.19 or later.');
}

async function checkBrowser({ config }: Runtime): Promise<Finding> {
  try {
    const executable = await findBrowser(config);
    if (executable) return { ok: true, detail: executable };
    return fault(
      'No Chrome, Chromium or Edge was found.',
      'Run `tabwright install-browser`, or set BROWSER_EXECUTABLE.',
    );
  } catch (error) {
    return fault(error);
  }
}

async function checkDataDirectory(directory: string): Promise<Finding> {
  try {
    await mkdir(directory, { recursive: true });
    await rmdir(await mkdtemp(join(directory, 'doctor-')));
    return { ok: true, detail: directory };
  } catch (error) {
    return fault(error, 'Set BROWSER_SESSIONS_DIR to a directory you can write to.');
  }
}

async function checkLaunch(runtime: Runtime): Promise<Finding> {
  const server = createServer((_request, response) => {
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<title>${PAGE_TITLE}</title><h1>${PAGE_TITLE}</h1>`);
  });
  try {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    const started = performance.now();
    const { text } = await runtime.run(runtime.openSession(), 'browser_navigate', { url });
    if (!text.includes(PAGE_TITLE)) {
      return fault(`Another page answered at ${url}`, 'Exempt 127.0.0.1 from your proxy, for example with NO_PROXY.');
    }
    return { ok: true, detail: `opened a loopback page in ${Math.round(performance.now() - started)} ms` };
  } catch (error) {
    return fault(error);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

/** A TabwrightError needs no remedy: its message ends with the next thing to try. */
function fault(cause: unknown, remedy?: string): Finding {
  return { ok: false, detail: cause instanceof Error ? cause.message : String(cause), remedy };
}

function report(subject: string, finding: Finding): boolean {
  const label = `${finding.ok ? 'ok  ' : 'FAIL'}  ${subject.padEnd(10)}`;
  const lines = finding.detail.split('\n');
  if (!finding.ok && finding.remedy) lines.push(`Fix: ${finding.remedy}`);
  console.log(label + lines.join(`\n${' '.repeat(label.length)}`));
  return finding.ok;
}
