import { retryOnNavigation } from '../reading/snapshots.js';
import type { TabCall } from '../tab-call.js';

/** In base64. */
export async function printPdf(turn: TabCall, landscape: boolean | undefined): Promise<string> {
  return (await retryOnNavigation(turn, () => turn.send('Page.printToPDF', { printBackground: true, landscape }))).data;
}
