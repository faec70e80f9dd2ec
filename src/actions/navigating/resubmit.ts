import type { Protocol } from 'devtools-protocol';
import * as z from 'zod';
import type { TabCall } from '../../browser/tab-call.js';
import { TabwrightError } from '../../errors.js';

/** The refusal names it, so it need cost no tokens until then. */
export const resubmit = z.boolean().optional().meta({ unlisted: true });

/** The tab's history, once it is known which of its entries answer a form. */
export async function historyOf(turn: TabCall): Promise<Protocol.Page.GetNavigationHistoryResponse> {
  await turn.guard(turn.tab.posted.noted);
  return turn.send('Page.getNavigationHistory');
}

/** A person's browser asks before it sends a form again, since that may pay or order twice. */
export function refuseIfPosted(turn: TabCall, entry: Protocol.Page.NavigationEntry | undefined): void {
  if (!entry || !turn.tab.posted.isPosted(entry)) return;
  throw new TabwrightError(
    'BAD_INPUT',
    'That page is the answer to a form, and loading it may send the form again.',
    'Nothing was sent. Give resubmit: true to go ahead, or navigate to a URL.',
  );
}
