// Stands in the bundle for the MCP server's choice of platform. For Node it takes Ajv, which is slow to load, to check
// the forms that a server puts to its client. Ours puts none, so the server's own smaller validator will do.
export const { process } = globalThis;
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '@modelcontextprotocol/server/validators/cf-worker';
