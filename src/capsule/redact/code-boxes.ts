/** A code that is spread over one-character boxes is in no one text of a page, so no search finds it. */

import type { PageReading } from '../file/draft.js';
import { REDACTED } from '../file/format.js';

/** A box in the accessibility text, and the line of the text within it. */
const BOX = /^( *- (?:textbox|spinbutton)\b.*: ")(\w)"$(?:(\n *- text ")\2"$)?/gm;
const BOX_VALUE = /(<input\b(?=[^>]* maxlength="1")[^>]* value=")\w"/g;

/** The step with a wildcard in each box, or undefined if its boxes hold none of these secrets, nor the start of one. */
export function withoutBoxedCode<Step extends PageReading>(step: Step, secrets: string[]): Step | undefined {
  const boxed = [...step.accessibility.matchAll(BOX)].map(([, , char]) => char).join('');
  const isShown = (secret: string): boolean =>
    secret.length > 1 && (boxed.includes(secret) || secret.startsWith(boxed));
  if (!boxed || !secrets.some(isShown)) return undefined;
  return {
    ...step,
    accessibility: step.accessibility.replace(
      BOX,
      (_, box: string, __, inner?: string) => `${box}${REDACTED}"${inner ? `${inner}${REDACTED}"` : ''}`,
    ),
    dom: step.dom.replace(BOX_VALUE, `$1${REDACTED}"`),
  };
}
