/** A scenario has nobody to answer a dialog that its steps do not. */
import type { ActionContext } from '../../actions/action.js';
import { batch } from '../../actions/batch.js';
import { dialog } from '../../actions/dialog.js';
import { hasCode } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import type { StepCall } from '../scenario.js';
import { sleep } from '../steps.js';

/** A page may open dialogs without end. */
export const DIALOGS_A_STEP = 10;

/** Whether the first of these steps that needs the page answers a dialog. */
export function answersDialog({ actions }: ActionContext, upcoming: StepCall[]): boolean {
  const next = upcoming.find(({ action }) => action !== sleep && action.replay.as !== 'nothing');
  if (next?.action !== batch) return next?.action === dialog;
  const [first] = next.input.actions as { action: string }[];
  return actions.get(first?.action ?? '') === dialog;
}

/** Closes the open dialog and those that follow from it, and adds a note for each. */
export async function dismissDialogs(context: ActionContext, notes: string[]): Promise<void> {
  const { session } = context;
  for (let count = 0; count < DIALOGS_A_STEP; count++) {
    const open = [session.active, ...session.tabs].find((tab) => tab?.dialog)?.dialog;
    if (!open) return;
    // Dismissing "Leave this page?" would undo the step that raised it.
    const accept = open.type === 'beforeunload';
    const words = open.message ? `: ${quote(open.message)}` : '';
    notes.push(`${accept ? 'Accepted' : 'Dismissed'} a dialog (${open.type}) that no step answers${words}`);
    await context.run(dialog, { accept }).catch((error) => {
      // The dialog has gone either way, and the next step meets whatever else is wrong with its page.
      if (!hasCode(error, 'NO_DIALOG', 'NO_TAB', 'CRASHED', 'TIMEOUT')) throw error;
    });
  }
}
