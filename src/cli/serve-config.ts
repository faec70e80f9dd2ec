import * as z from 'zod';
import { TabwrightError } from '../errors.js';
import { readJsonc } from '../files/jsonc.js';

const MAX_BYTES = 2 ** 20;

/** Other keys are left alone, so that an app's own config file can hold the opt-in. */
const ServeConfig = z.object({ browserControl: z.boolean().optional() });

export async function readServeConfig(path: string | undefined): Promise<z.output<typeof ServeConfig>> {
  const parsed = ServeConfig.safeParse(path === undefined ? {} : await readJsonc(path, MAX_BYTES));
  if (parsed.success) return parsed.data;
  throw new TabwrightError('BAD_CONFIG', `${path} is not valid: ${z.prettifyError(parsed.error)}`);
}
