import type { Session } from '../../browser/session.js';
import { TabwrightError } from '../../errors.js';

/** For what the extension does not let through. */
export function refuseInPersonsBrowser({ source }: Session, what: string): void {
  if (!source.isPersonal) return;
  throw new TabwrightError(
    'BLOCKED',
    `The extension does not let an agent ${what} in a person's own browser.`,
    'Use a browser that Tabwright starts.',
  );
}
