import * as z from 'zod';
import { beginTracking, settle } from '../browser/settling/settle.js';
import type { TabCall } from '../browser/tab-call.js';
import { TabwrightError } from '../errors.js';
import { SECRET_PLACEHOLDER } from '../policy/redactor.js';
import { glob } from '../policy/url-pattern.js';
import { quote } from '../protocol/text.js';
import { defineAction } from './action.js';
import { expectedWithSecrets } from './fields/secrets.js';
import { selector } from './input.js';
import { type Condition, waitFor } from './page-conditions.js';
import { args, literal, type PlaywrightCode } from './playwright.js';
import { outcomeLines, type Report, renderEffect } from './wording/report.js';

/** A token in a recorded pattern has become a placeholder, and is another in each run. */
function withoutSecrets(pattern: string): string {
  const loose = pattern.replace(SECRET_PLACEHOLDER, '*');
  return loose === pattern || pattern.includes('*') ? loose : `*${loose}*`;
}

export function urlMatches(url: string, given: string): boolean {
  const pattern = withoutSecrets(given);
  return pattern.includes('*') ? glob(pattern).test(url) : url.includes(pattern);
}

/** `urlMatches` as a regular expression in a Playwright test. */
export function urlPatternCode(given: string): string {
  const pattern = withoutSecrets(given);
  const pieces = (pattern.includes('*') ? pattern : `*${pattern}*`).replace(/[.+?^${}()|[\]\\/]/g, '\\$&');
  return `new RegExp(${literal(`^${pieces.replace(/\*+/g, '.*')}$`)}${pattern.includes('*') ? ', "i"' : ''})`;
}

function waitCode(count: string, gone: boolean | undefined, code: PlaywrightCode): string {
  return `await expect.poll(${args(`() => ${count}`, code.options())}).${gone ? 'toBe' : 'toBeGreaterThan'}(0);`;
}

async function whatCameInstead(turn: TabCall): Promise<string> {
  if (turn.tab.frames.main.navigation) return ' A page is still loading.';
  beginTracking(turn);
  const lines = outcomeLines(await settle(turn));
  return lines.length ? `\nMeanwhile:\n${lines.join('\n')}` : ' Nothing in view changed meanwhile.';
}

export const wait = defineAction({
  name: 'browser_wait',
  description: 'Wait for text, a selector or a URL to come, or be gone.',
  manual: {
    about: 'Give one of the three.',
    text: 'Text in the page',
    selector: 'An element',
    url: 'A substring of the URL, or a glob if it has a `*`',
    gone: 'Wait for it to go',
    timeout: 'In milliseconds',
  },
  input: z
    .strictObject({
      text: z.string().regex(/\S/, 'expected some text').optional(),
      selector: selector.optional(),
      url: z.string().min(1).optional(),
      gone: z.boolean().optional(),
      timeout: z.number().optional().describe('ms'),
    })
    .refine(
      ({ text, selector, url }) => [text, selector, url].filter(Boolean).length === 1,
      'Give one of text, selector and url',
    ),
  effect: 'read',
  verdict: 'none',
  selectors: ['selector'],
  replay: {
    as: 'wait',
    checks: ({ gone }) => (gone ? 'matches' : undefined),
    title: ({ text, selector, url = '', gone }) => `Wait for ${quote(text ?? selector ?? url)}${gone ? ' to go' : ''}`,
    playwright({ text, url, gone }, code) {
      if (url)
        return `await expect(page)${gone ? '.not' : ''}.toHaveURL(${args(urlPatternCode(url), code.options())});`;
      return waitCode(text ? code.countText(text) : code.count('selector', 'visible'), gone, code);
    },
  },
  timing: 'waits',
  async run(context, { text, selector, url = '', gone = false }): Promise<Report> {
    const turn = await context.turn();
    let condition: Condition = { url: (now) => urlMatches(now, url) };
    if (text) condition = { text: expectedWithSecrets(turn.session, text) };
    if (selector) condition = { visible: selector };
    const subject = `${text ? 'text' : selector ? 'selector' : 'URL'} ${quote(text ?? selector ?? url)}`;
    const found = await waitFor(turn, condition, context.waitMs, gone);
    if (!found.met) {
      const outcome = gone ? `${found.count ? 'was' : 'may be'} still there after` : 'did not appear within';
      const reason = `The ${subject} ${outcome} ${context.waitMs} ms${found.gap && !found.count ? `: ${found.gap}` : ''}.`;
      const news = await whatCameInstead(turn);
      throw new TabwrightError('TIMEOUT', reason + news, url ? `The URL is ${turn.tab.url}.` : undefined);
    }
    beginTracking(turn);
    return { ...(await settle(turn)), summary: `The ${subject} is ${gone ? 'gone' : 'there'}` };
  },
  render: renderEffect,
});
