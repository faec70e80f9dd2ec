import type { AuditCheck, Audited } from '../../protocol/debug.js';
import { loadPageScript } from '../page-scripts.js';
import type { TabCall } from '../tab-call.js';

/** Audits the tab's top document. axe-core goes into the isolated world, and only once it is needed. */
export async function auditPage(turn: TabCall, check: AuditCheck): Promise<Audited> {
  const frame = turn.tab.frames.main;
  if (check === 'accessibility' && !(await turn.call(frame, 'hasAxe')))
    await turn.send('Runtime.evaluate', { expression: loadPageScript('axe'), contextId: frame.world?.id });
  return turn.call(frame, 'audit', check);
}
