import * as z from 'zod';
import { readVariables, whole } from '../../config.js';
import { messageOf, TabwrightError } from '../../errors.js';
import { MAX_SHARDS, type Shard } from '../../testing/suite/shards.js';

export interface TestOptions {
  baseUrl?: string;
  workers?: string;
  retries?: string;
  shard?: string;
  grep?: string;
  dev?: boolean;
  config?: string;
  firstMatch?: boolean;
  capsule?: boolean;
  headed?: boolean;
  updateBaselines?: boolean;
  reportDir?: string;
}

interface Flags {
  workers: number;
  retries: number;
  baseUrl: string | undefined;
  shard: Shard | undefined;
  grep: RegExp | undefined;
}

const ShardFlag = z
  .string()
  .transform((text): Shard => {
    const [, index = 0, total = 0] = /^(\d+)\s*\/\s*(\d+)$/.exec(text)?.map(Number) ?? [];
    return { index, total };
  })
  .refine(
    ({ index, total }) => index >= 1 && index <= total && total <= MAX_SHARDS,
    `expected a share such as 1/3, counted from 1, of ${MAX_SHARDS} at most`,
  );

const Pattern = z.string().transform((source, context) => {
  try {
    return new RegExp(source, 'i');
  } catch (error) {
    context.addIssue(messageOf(error));
    return z.NEVER;
  }
});

const Given = z.object({
  '--workers': whole(1, 64).default(1),
  '--retries': whole(0, 10).default(0),
  '--base-url': z.url({ protocol: /^https?$/, error: 'expected an http or https URL' }).optional(),
  '--shard': ShardFlag.optional(),
  '--grep': Pattern.optional(),
});

export function readFlags({ workers, retries, baseUrl, shard, grep, dev, config }: TestOptions): Flags {
  if (config !== undefined && !dev)
    throw new TabwrightError('BAD_CONFIG', '--config names the processes that --dev starts.', 'Give --dev too.');
  const flags = readVariables(Given, {
    '--workers': workers,
    '--retries': retries,
    '--base-url': baseUrl,
    '--shard': shard,
    '--grep': grep,
  });
  return {
    workers: flags['--workers'],
    retries: flags['--retries'],
    baseUrl: flags['--base-url'],
    shard: flags['--shard'],
    grep: flags['--grep'],
  };
}
