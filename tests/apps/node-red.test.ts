import { expect, onTestFinished, test } from 'vitest';
import { testFolder } from '../support/folders.js';
import { captured, refsOf } from '../support/mcp.js';
import { serveNodeRed } from './node-red.js';
import { PROOF, proveExports } from './proof.js';
import { Reader } from './reader.js';

const CODE = 'msg.payload = 6 * 7;\nreturn msg;';

const hinted = (reply: string, hint: string) => captured(reply, new RegExp(`${hint}\\] \\[ref=(e\\d+)`));

test('Node-RED: wire two nodes, write a function and deploy', PROOF, async () => {
  const app = await serveNodeRed(testFolder());
  onTestFinished(async () => void (await app.stop()));
  await proveExports(app, async (agent, opened) => {
    const reader = new Reader(agent, opened);
    const view = await reader.until('link "Flow 1"');
    const canvas = hinted(view, 'workspace-chart');
    const drop = (sourceSelector: unknown) => reader.call('browser_drag', { sourceSelector, targetSelector: canvas });

    // The first of that name is the heading of its group.
    const func = await drop(refsOf(view, 'clickable', 'function')[1]);
    const node = reader.ref('clickable', 'function 1');
    await reader.call('browser_drag', {
      sourceSelector: node,
      path: [
        [60, 15],
        [260, 135],
      ],
    });
    const inject = await drop(reader.ref('clickable', 'inject'));
    await reader.call('browser_drag', {
      sourceSelector: hinted(inject, 'port-output'),
      targetSelector: hinted(func, 'port-input'),
    });

    await reader.call('browser_click', { selector: node, count: 2 });
    await reader.until('textbox "Editor content"');
    await reader.type('textbox', 'Editor content', CODE);
    await reader.click('button', 'Done');
    await reader.click('link', 'Deploy');
    await reader.until('Successfully deployed');
    await reader.sees('Successfully deployed');

    const nodes = await app.api('/flows');
    const ofType = (wanted: string) => nodes.find(({ type }) => type === wanted);
    expect(ofType('function').func).toBe(CODE);
    expect(ofType('inject').wires).toEqual([[ofType('function').id]]);
  });
});
