import type { TabwrightError } from '../../errors.js';
import { shorten } from '../../protocol/text.js';
import { shortName } from '../registry.js';

/** An error as agents read it. */
export function errorText(actionName: string, { code, message }: TabwrightError): string {
  const words = shorten(shortName(actionName), 80).replaceAll('_', ' ');
  const operation = `${words.charAt(0).toUpperCase()}${words.slice(1)} failed`;
  return `${code === 'BLOCKED' ? 'Blocked' : code === 'RATE_LIMITED' ? 'Rate limited' : operation}: ${message} [${code}]`;
}
