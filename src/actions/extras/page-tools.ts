import * as z from 'zod';
import { callPageTool, listPageTools } from '../../browser/extras/page-tools.js';
import { beginTracking, settle } from '../../browser/settling/settle.js';
import { TabwrightError } from '../../errors.js';
import { quote, shorten } from '../../protocol/text.js';
import { defineAction } from '../action.js';
import { refuseInPersonsBrowser } from '../conditions/own-browser.js';
import { renderEffect } from '../wording/report.js';

const UNAVAILABLE = 'The browser gives this page no WebMCP, so its tools cannot be listed.';

export const pageTools = defineAction({
  name: 'browser_page_tools',
  description: "List the page's own WebMCP tools, or call one by name.",
  manual: { name: 'The tool to call', input: "What the tool's schema asks for" },
  input: z.strictObject({ name: z.string().optional(), input: z.record(z.string(), z.unknown()).optional() }),
  effect: 'act',
  verdict: 'none',
  selectors: [],
  replay: {
    as: 'input',
    capsule: { none: "browser_page_tools was called. A replay does not call a page's own tools." },
    playwright: ({ name }) => (name ? { none: "it cannot call a page's WebMCP tools" } : []),
  },
  async run(context, { name, input = {} }): Promise<{ text: string; tools?: object[]; output?: unknown }> {
    refuseInPersonsBrowser(context.session, "use a page's WebMCP tools");
    const turn = await context.turn();
    const found = await listPageTools(turn);
    if (!name) {
      const tools = found?.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
      const lines = tools?.map((tool) => `- ${shorten(JSON.stringify(tool), 1500)}`);
      return { tools, text: lines ? [`Page tools (${lines.length})`, ...lines].join('\n') : UNAVAILABLE };
    }
    const tool = found?.find((each) => each.name === name);
    if (!tool) throw new TabwrightError('NOT_FOUND', found ? `The page has no tool ${quote(name)}.` : UNAVAILABLE);
    await beginTracking(turn);
    const output = await callPageTool(turn, tool, input);
    const summary = `${quote(name)} returned ${shorten(JSON.stringify(output ?? null), 6000)}`;
    return { output, text: renderEffect({ ...(await settle(turn)), summary }) };
  },
  render: ({ text }) => text,
});
