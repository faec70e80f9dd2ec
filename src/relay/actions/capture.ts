import * as z from 'zod';
import type { ActionContext } from '../../actions/action.js';
import { pdf as printPdf } from '../../actions/extras/pdf.js';
import { capture, preview } from '../../browser/reading/screenshot.js';
import { retryOnNavigation } from '../../browser/reading/snapshots.js';
import { readTitle, relayAction } from './dialect.js';

const JPEG_QUALITY = 80;
const PDF_CHARS_AS_TEXT = 1_000_000;

/** The data URL holds the picture at full size; the attached image is one that models accept. */
async function picture(
  context: ActionContext,
  area: 'viewport' | 'page',
  format: 'png' | 'jpeg',
): Promise<{ screenshot: string }> {
  const turn = await context.turn();
  const shot = { area, format, quality: format === 'jpeg' ? JPEG_QUALITY : undefined };
  const whole = await retryOnNavigation(turn, () => capture(turn, shot));
  const { data, mimeType } = await retryOnNavigation(turn, () => preview(turn, shot, whole));
  context.attach({ data, mimeType });
  return { screenshot: `data:image/${format};base64,${whole.toString('base64')}` };
}

export const screenshot = relayAction({
  name: 'screenshot',
  description: 'Picture of the viewport.',
  manual: { about: 'Gives `screenshot`, a JPEG data URL.' },
  input: z.object({}),
  effect: 'read',
  run: (context) => picture(context, 'viewport', 'jpeg'),
});

export const fullScreenshot = relayAction({
  name: 'fullscreenshot',
  description: 'Picture of the whole page.',
  manual: { about: "Gives `screenshot`, a data URL of the page's first 16,384 pixels.", format: "The picture's" },
  input: z.object({ format: z.enum(['png', 'jpeg']).default('jpeg') }),
  effect: 'read',
  run: (context, { format }) => picture(context, 'page', format),
});

export const pdf = relayAction({
  name: 'pdf',
  description: 'The page as a PDF, in base64.',
  manual: { about: 'Gives `pdf`.' },
  input: z.object({}),
  effect: 'read',
  async run(context) {
    const { data } = await context.run(printPdf, { inline: true });
    await readTitle(context);
    return { pdf: data.pdf };
  },
  render: ({ pdf, ...page }) =>
    String(pdf).length > PDF_CHARS_AS_TEXT
      ? `${JSON.stringify(page)}\nThe PDF is too large for a text reply. Ask for it with POST /command.`
      : JSON.stringify({ ...page, pdf }),
});
