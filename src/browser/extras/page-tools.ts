/** The tools that a page offers by WebMCP. */
import type { Protocol } from 'devtools-protocol';
import { TabwrightError } from '../../errors.js';
import { quote } from '../../protocol/text.js';
import { CdpError, ignoreGone } from '../cdp.js';
import type { TabCall } from '../tab-call.js';

export type PageTool = Protocol.WebMCP.Tool;

/** Undefined if the browser gives this page no WebMCP. */
export async function listPageTools(turn: TabCall): Promise<PageTool[] | undefined> {
  const expression = '"modelContext" in document || "modelContext" in navigator';
  if (!(await turn.send('Runtime.evaluate', { expression })).result.value) return undefined;
  const found: PageTool[] = [];
  const stop = turn.tab.cdp.on('WebMCP.toolsAdded', ({ tools }) => found.push(...tools));
  try {
    // Enabling announces all that there are.
    await turn.send('WebMCP.disable').catch(ignoreGone);
    await turn.send('WebMCP.enable');
    return found;
  } catch (error) {
    if (error instanceof CdpError) return undefined;
    throw error;
  } finally {
    stop();
  }
}

export async function callPageTool(turn: TabCall, { name, frameId }: PageTool, input: object): Promise<unknown> {
  const answers = new Map<string, Protocol.WebMCP.ToolRespondedEvent>();
  let wake = (): void => undefined;
  const stop = turn.tab.cdp.on('WebMCP.toolResponded', (answer) => {
    answers.set(answer.invocationId, answer);
    wake();
  });
  try {
    turn.acted = true;
    const { invocationId } = await turn.send('WebMCP.invokeTool', { frameId, toolName: name, input });
    while (!answers.has(invocationId))
      await turn.guard(
        new Promise<void>((resolve) => {
          wake = resolve;
        }),
      );
    const { status, output, errorText, exception } = answers.get(invocationId) ?? {};
    if (status === 'Completed') return output;
    const [cause = ''] = (exception?.description || errorText || String(status)).split('\n');
    throw new TabwrightError('SCRIPT_ERROR', `The page's tool ${quote(name)} failed: ${quote(cause, 500)}.`);
  } finally {
    stop();
  }
}
