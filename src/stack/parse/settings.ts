import * as z from 'zod';
import { type Env, readVariables, whole } from '../../config.js';
import type { ServersOptions } from '../servers.js';
import type { DashboardConfig } from './checkout.js';

export const Variables = z.object({
  MONGO_PORT: whole(1, 65_535).optional().describe("MongoDB's port (default: 27017 if free, else any)"),
  MONGO_VERSION: z.string().default('8.0.4').describe('The MongoDB to download'),
  PARSE_SERVER_PORT: whole(1, 65_535).optional().describe("Parse Server's port (default: 1337 if free, else any)"),
  PARSE_SERVER_APP_ID: z.string().optional().describe("The app's id (default: the config file's, or testAppId)"),
  PARSE_SERVER_MASTER_KEY: z
    .string()
    .optional()
    .describe("Its master key (default: the config file's, or testMasterKey)"),
  PARSE_SERVER_DATABASE_URI: z.string().optional().describe('With it, no MongoDB is started'),
});

/** A port that is undefined is the usual one if that is free, else any. */
export interface ParseSettings {
  mongoPort: number | undefined;
  mongoVersion: string;
  databaseURI: string | undefined;
  serverPort: number | undefined;
  mountPath: string;
  appId: string;
  masterKey: string;
  dashboardPort: number | undefined;
  mount: string;
  appName: string;
  dashboardConfig: DashboardConfig;
}

const rooted = (path: string): string => `/${path.replace(/^\/+/, '')}`;

export function parseSettings(env: Env, options: ServersOptions, dashboardConfig: DashboardConfig): ParseSettings {
  const { parseServerOptions: server = {}, dashboardOptions: dashboard = {} } = options;
  const variables = readVariables(Variables, env);
  const [app] = dashboardConfig.apps;
  const appId = server.appId ?? variables.PARSE_SERVER_APP_ID ?? (app?.appId || 'testAppId');
  return {
    mongoPort: variables.MONGO_PORT,
    mongoVersion: variables.MONGO_VERSION,
    databaseURI: server.databaseURI ?? variables.PARSE_SERVER_DATABASE_URI,
    serverPort: server.port ?? variables.PARSE_SERVER_PORT,
    mountPath: rooted(server.mountPath ?? '/parse').replace(/\/+$/, ''),
    appId,
    masterKey: server.masterKey ?? variables.PARSE_SERVER_MASTER_KEY ?? (app?.masterKey || 'testMasterKey'),
    dashboardPort: dashboard.port,
    mount: rooted(dashboard.mount ?? '/'),
    appName: dashboard.appName ?? (app ? app.appName || appId : 'Browser Control Test App'),
    dashboardConfig,
  };
}
