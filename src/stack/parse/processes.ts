/** Both programs are set up through the environment, since any user of the machine can read a command line. */
import { join } from 'node:path';
import { LOOPBACK } from '../probes.js';
import type { ProcessSpec } from '../process-spec.js';
import type { ParseSettings } from './settings.js';

interface Placement {
  /** The package's folder. */
  folder: string;
  cwd: string;
  port: number;
  serverURL: string;
}

export function serverProcess(
  settings: ParseSettings,
  at: Placement & { databaseURI: string; logsFolder: string },
): ProcessSpec {
  const readOnlyKey = settings.dashboardConfig.apps[0]?.readOnlyMasterKey;
  return {
    name: 'parse-server',
    command: [process.execPath, join(at.folder, 'bin', 'parse-server')],
    cwd: at.cwd,
    env: {
      PORT: String(at.port),
      PARSE_SERVER_HOST: LOOPBACK,
      PARSE_SERVER_URL: at.serverURL,
      PARSE_SERVER_MOUNT_PATH: settings.mountPath || '/',
      PARSE_SERVER_APPLICATION_ID: settings.appId,
      PARSE_SERVER_MASTER_KEY: settings.masterKey,
      ...(readOnlyKey && { PARSE_SERVER_READ_ONLY_MASTER_KEY: readOnlyKey }),
      PARSE_SERVER_DATABASE_URI: at.databaseURI,
      PARSE_SERVER_LOGS_FOLDER: at.logsFolder,
    },
    ready: { url: `${at.serverURL}/health` },
    timeoutMs: 60_000,
    portSetting: 'PARSE_SERVER_PORT',
    quiet: true,
  };
}

export function dashboardProcess(settings: ParseSettings, { folder, cwd, port, serverURL }: Placement): ProcessSpec {
  const { appId, masterKey, appName, mount, dashboardConfig } = settings;
  const [first = { appNameForURL: 'testApp' }, ...others] = dashboardConfig.apps;
  return {
    name: 'parse-dashboard',
    command: [process.execPath, join(folder, 'Parse-Dashboard', 'index.js')],
    cwd,
    env: {
      HOST: LOOPBACK,
      PORT: String(port),
      MOUNT_PATH: mount,
      PARSE_DASHBOARD_CONFIG: JSON.stringify({
        ...dashboardConfig,
        apps: [{ ...first, serverURL, appId, masterKey, appName }, ...others],
        // Its service worker would go on serving the bundles from before an edit.
        enableResourceCache: false,
        // Left on, here or by the variable, the dashboard would start a second stack of its own.
        browserControl: false,
      }),
      PARSE_DASHBOARD_BROWSER_CONTROL: undefined,
      // Its update check has no switch, but asks whichever registry is set. This one is itself.
      npm_config_registry: `http://${LOOPBACK}:${port}/no-update-check/`,
    },
    after: ['parse-server'],
    ready: { port },
    quiet: true,
  };
}
