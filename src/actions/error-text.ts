import type { TabwrightError } from '../errors.js';
import { shorten } from '../protocol/text.js';

/** An error as agents read it. */
export function errorText(actionName: string, { code, message }: TabwrightError): string {
  const words = shorten(actionName, 80)
    .replace(/^browser_/, '')
    .replaceAll('_', ' ');
  const operation = `${words.charAt(0).toUpperCase()}${words.slice(1)} failed`;
  return `${code === 'BLOCKED' ? 'Blocked' : code === 'RATE_LIMITED' ? 'Rate limited' : operation}: ${message} [${code}]`;
}
