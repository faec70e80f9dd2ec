import * as z from 'zod';
import { printPdf } from '../../browser/extras/pdf.js';
import { savedLines } from '../../files/data-directory.js';
import { defineAction, NOT_REPLAYED } from '../action.js';
import { saveOutput, savePath } from './output.js';

export const pdf = defineAction({
  name: 'browser_pdf',
  description: 'Save the page as a PDF.',
  manual: { landscape: 'Turn the paper', inline: 'Give it to a program as `pdf`, in base64, and save nothing' },
  input: z.strictObject({
    savePath,
    landscape: z.boolean().optional(),
    inline: z.boolean().optional().meta({ unlisted: true }),
  }),
  effect: 'save',
  ...NOT_REPLAYED,
  async run(context, input) {
    const printed = await printPdf(await context.turn(), input.landscape);
    const data = Buffer.from(printed, 'base64');
    if (input.inline) return { bytes: data.length, pdf: printed };
    const file = await saveOutput(context.session, input.savePath, { label: 'page', extension: '.pdf' }, data);
    return { bytes: data.length, file };
  },
  render: ({ bytes, file }) => [`Printed a PDF of ${bytes} bytes`, ...(file ? savedLines(file) : [])].join('\n'),
});
