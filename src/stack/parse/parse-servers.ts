import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { SerialQueue } from '../../async/queue.js';
import { messageOf, TabwrightError } from '../../errors.js';
import { webpackProcess } from '../bundlers/webpack-process.js';
import { Edits } from '../edits.js';
import { freePort, usualOrFreePort } from '../probes.js';
import type { Readiness } from '../readiness.js';
import type { Servers, ServersOptions, ServersStatus, StartedServers } from '../servers.js';
import { Supervisor } from '../supervisor.js';
import { type Checkout, configFileOf, findCheckout, readDashboardConfig, startupFiles } from './checkout.js';
import { startMongo } from './mongo.js';
import { type Project, packageFolder } from './packages.js';
import { dashboardProcess, serverProcess } from './processes.js';
import { type ParseSettings, parseSettings } from './settings.js';

export interface ParseServersOptions extends Project {
  readiness: Readiness;
  /** The port of a proxy that shows the dashboard. With one, the stack is the app: it is not ready while stopped. */
  frontPort?: (() => number) | undefined;
  /** A process failed after the stack was up. */
  onFailure?: ((error: TabwrightError) => void) | undefined;
}

const PART = 'parse';

/** Says whether edits will show, which nothing in the dashboard's page tells. */
function describeDashboard(folder: string, checkout: Checkout | undefined): string {
  if (!checkout) {
    const { version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    return `Serving the published parse-dashboard ${version} from ${folder}. This is no dashboard checkout, so no edit will show.`;
  }
  const builds = checkout.webpackConfig
    ? `rebuilt by ${checkout.webpackConfig}`
    : 'which is not rebuilt, as it has no webpack/build.config.js';
  return `Serving the checkout ${folder}, ${builds}. Config file: ${configFileOf(checkout) ?? 'none'}.`;
}

export class ParseServers implements Servers {
  /** Apart from the servers, so that its data outlasts a start with other options. */
  #database: { supervisor: Supervisor; uri: Promise<string> } | undefined;
  #supervisor: Supervisor | undefined;
  #running: { settings: ParseSettings; servers: StartedServers; privatePort: number } | undefined;
  readonly #queue = new SerialQueue();
  #stops = 0;

  /** In a checkout: what to start again with, once a file that is read only at a start has been edited. */
  #watched: { edits: Edits; options: ServersOptions } | undefined;

  constructor(private readonly options: ParseServersOptions) {
    options.readiness.probeWith(() => this.#restartIfEdited());
  }

  /** Where the dashboard itself listens. */
  get dashboardPort(): number | undefined {
    return this.#running?.privatePort;
  }

  start(options: ServersOptions): Promise<StartedServers> {
    const stops = this.#stops;
    return this.#queue.run(() => this.#start(options, stops));
  }

  status(): ServersStatus {
    const servers = this.#running?.servers;
    if (!servers) return { parseServer: { running: false }, dashboard: { running: false } };
    return {
      parseServer: { running: true, ...servers.parseServer },
      dashboard: { running: true, ...servers.dashboard },
    };
  }

  async stop(): Promise<void> {
    this.#stops++;
    this.#watched = undefined;
    const released = this.#release();
    await this.#queue.run(async () => {
      await released;
      this.#markStopped('It was stopped.');
    });
  }

  async #restartIfEdited(): Promise<void> {
    const watched = this.#watched;
    if (!watched) return;
    const edits = await watched.edits.sinceLastAsked();
    if (watched !== this.#watched || !edits.some(({ path }) => /\.([cm]?js|json)$/.test(path))) return;
    const { readiness, log } = this.options;
    const stops = this.#stops;
    readiness.set(PART, { status: 'starting' });
    // Withdraws the last failure, which a wait would otherwise take for the outcome of this edit.
    if (!this.#supervisor?.isRunning) void this.#supervisor?.stop();
    // A failure is in the report, and the edit that mends it starts the servers again.
    this.#queue.run(() => this.#start(watched.options, stops, true)).catch((error: unknown) => log?.(messageOf(error)));
  }

  async #start(options: ServersOptions, stops: number, isRestart = false): Promise<StartedServers> {
    const { readiness, env, cwd } = this.options;
    const checkout = findCheckout(cwd);
    if (isRestart) readiness.set(PART, { status: 'starting' });
    try {
      const edits = new Edits(checkout && startupFiles(checkout));
      await edits.start();
      const settings = parseSettings(env, options, await readDashboardConfig(checkout));
      if (!isRestart && this.#running && isDeepStrictEqual(this.#running.settings, settings))
        return this.#running.servers;
      readiness.set(PART, { status: 'starting' });
      this.#running = undefined;
      await this.#supervisor?.stop();
      if (stops !== this.#stops) throw new TabwrightError('CANCELLED', 'The servers were stopped.');
      this.#watched = { edits, options };
      this.#supervisor = this.#newSupervisor();
      return await this.#launch(settings, checkout, this.#supervisor);
    } catch (error) {
      if (isRestart && stops === this.#stops) {
        // The database stays, so that a slip in an edit costs no data.
        readiness.set(PART, { status: 'failed', output: messageOf(error) });
      } else {
        this.#watched = undefined;
        this.#markStopped(messageOf(error));
        await this.#release();
      }
      throw error;
    }
  }

  async #launch(
    settings: ParseSettings,
    checkout: Checkout | undefined,
    supervisor: Supervisor,
  ): Promise<StartedServers> {
    const { cwd, frontPort, readiness, log } = this.options;
    const [databaseURI, serverFolder, dashboardFolder] = await Promise.all([
      settings.databaseURI ?? this.#databaseUri(settings),
      packageFolder('parse-server', this.options, supervisor),
      checkout?.root ?? packageFolder('parse-dashboard', this.options, supervisor),
    ]);
    const port = settings.serverPort ?? (await usualOrFreePort(1337));
    const shownPort = settings.dashboardPort ?? frontPort?.() ?? (await usualOrFreePort(4040));
    const privatePort = shownPort === frontPort?.() ? await freePort() : shownPort;
    const serverURL = `http://localhost:${port}${settings.mountPath}`;
    const description = describeDashboard(dashboardFolder, checkout);
    log?.(description);
    await supervisor.run([
      ...(checkout?.webpackConfig
        ? [webpackProcess(checkout.root, checkout.webpackConfig, [join(checkout.root, 'src')])]
        : []),
      serverProcess(settings, {
        folder: serverFolder,
        cwd,
        port,
        serverURL,
        databaseURI,
        logsFolder: supervisor.folder,
      }),
      dashboardProcess(settings, { folder: dashboardFolder, cwd, port: privatePort, serverURL }),
    ]);
    const servers = {
      parseServer: { port, serverURL, appId: settings.appId },
      dashboard: { port: shownPort, url: `http://localhost:${shownPort}${settings.mount}` },
    };
    this.#running = { settings, servers, privatePort };
    readiness.set(PART, { status: 'ready', output: description });
    return servers;
  }

  #databaseUri(settings: ParseSettings): Promise<string> {
    if (this.#database) return this.#database.uri;
    const supervisor = this.#newSupervisor();
    this.#database = { supervisor, uri: startMongo(settings, this.options, supervisor) };
    return this.#database.uri;
  }

  #newSupervisor(): Supervisor {
    const { readiness, env, log } = this.options;
    const onFailure = (error: TabwrightError): void => {
      // During a start, the start itself fails.
      if (!this.#running) return;
      readiness.set(PART, { status: 'failed', output: error.message });
      const released = this.#release();
      void this.#queue.run(() => released);
      this.options.onFailure?.(error);
    };
    return new Supervisor({ readiness, env, log, onFailure });
  }

  async #release(): Promise<void> {
    const supervisors = [this.#supervisor, this.#database?.supervisor];
    this.#running = undefined;
    this.#supervisor = undefined;
    this.#database = undefined;
    await Promise.all(supervisors.map((supervisor) => supervisor?.stop()));
  }

  #markStopped(why: string): void {
    const { readiness, frontPort } = this.options;
    if (frontPort) readiness.set(PART, { status: 'failed', output: `${why} A session with startServers starts it.` });
    else readiness.remove(PART);
  }
}

/** MongoDB, Parse Server and Parse Dashboard. Nothing is installed or started before the first `start`. */
export function parseServers(options: ParseServersOptions): ParseServers {
  return new ParseServers(options);
}
