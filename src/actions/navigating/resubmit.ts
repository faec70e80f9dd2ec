import * as z from 'zod';
import type { HistoryEntry } from '../../browser/navigation.js';
import { TabwrightError } from '../../errors.js';

/** The refusal names it, so it need cost no tokens until then. */
export const resubmit = z.boolean().optional().meta({ unlisted: true });

/** A person's browser asks before it sends a form again, since that may pay or order twice. */
export function refuseIfPosted(entry: HistoryEntry | undefined): void {
  if (!entry?.isPosted) return;
  throw new TabwrightError(
    'BAD_INPUT',
    'That page is the answer to a form, and loading it may send the form again.',
    'Nothing was sent. Give resubmit: true to go ahead, or navigate to a URL.',
  );
}
