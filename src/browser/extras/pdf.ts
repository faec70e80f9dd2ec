import { steadily } from '../see.js';
import type { Turn } from '../turn.js';

/** In base64. */
export async function printPdf(turn: Turn, landscape: boolean | undefined): Promise<string> {
  return (await steadily(turn, () => turn.send('Page.printToPDF', { printBackground: true, landscape }))).data;
}
