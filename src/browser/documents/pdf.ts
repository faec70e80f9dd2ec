/** The file and the text of a PDF that a frame shows. The browser's viewer gives out neither. */
import { once } from 'node:events';
import { messageOf } from '../../errors.js';
import { packageFile } from '../../package.js';
import { describeException } from '../console.js';
import type { Frame } from '../frames.js';
import { DocumentGone, type TabCall } from '../tab-call.js';
import type { PdfText } from './pdf-worker.js';

export interface Pdf {
  /** The file, until it is saved. */
  bytes?: Buffer | undefined;
  text: PdfText | { failure: string };
}

const MAX_MB = 30;
const FETCH_MS = 10_000;
const READ_MS = 10_000;
const READER_HEAP_MB = 512;

/** As the viewer's own Save button does, this takes the file from the cache, or else asks for it again. */
const FETCH_SCRIPT = `async () => {
  const response = await fetch(location.href, { cache: 'force-cache', signal: AbortSignal.timeout(${FETCH_MS}) });
  if (!response.ok) return { failure: 'asked for it again, the server answered ' + response.status };
  const blob = await response.blob();
  if (blob.size > ${MAX_MB}e6) return { failure: 'it is larger than ${MAX_MB} MB' };
  const reader = new FileReader();
  await new Promise((resolve) => Object.assign(reader, { onloadend: resolve }).readAsDataURL(blob));
  return { base64: reader.result.slice(reader.result.lastIndexOf(',') + 1) };
}`;

/** By each frame's world, which lasts as long as its document. */
const knownPdfs = (): WeakMap<object, Pdf> => new WeakMap();

/** Resolves to the file, or to why it cannot be had. */
async function fetchPdf(turn: TabCall, frame: Frame, uniqueContextId: string): Promise<Buffer | string> {
  if (frame.isPosted) return 'it is the answer to a form, which asking again would submit twice';
  const { result, exceptionDetails } = await turn.sendTo(frame.cdp, 'Runtime.callFunctionOn', {
    functionDeclaration: FETCH_SCRIPT,
    uniqueContextId,
    awaitPromise: true,
    returnByValue: true,
  });
  if (exceptionDetails) return `asking for it again failed (${describeException(exceptionDetails).split('\n')[0]})`;
  const { failure, base64 = '' } = result.value as { failure?: string; base64?: string };
  const bytes = Buffer.from(base64, 'base64');
  return failure ?? (bytes.subarray(0, 1024).includes('%PDF-') ? bytes : 'asked for it again, the server sent no PDF');
}

async function readText(bytes: Buffer): Promise<Pdf['text']> {
  const { Worker } = await import('node:worker_threads');
  const worker = new Worker(packageFile('dist', 'pdf-worker.js'), {
    workerData: new Uint8Array(bytes),
    execArgv: [],
    // Standard output may carry MCP.
    stdout: true,
    stderr: true,
    resourceLimits: { maxOldGenerationSizeMb: READER_HEAP_MB },
  });
  const signal = AbortSignal.timeout(READ_MS);
  try {
    return (await once(worker, 'message', { signal }))[0] as PdfText;
  } catch (error) {
    // PDF.js throws objects of its own, which arrive with only their fields.
    const cause = (error as { message?: string }).message ?? messageOf(error);
    return { failure: signal.aborted ? `it takes more than ${READ_MS / 1000} s` : cause.replace(/\.$/, '') };
  } finally {
    // A failure after the answer, or after the time limit, concerns nobody.
    void worker.on('error', () => undefined).terminate();
  }
}

export function knownPdfIn({ session }: TabCall, { world }: Frame): Pdf | undefined {
  return world && session.state(knownPdfs).get(world);
}

export async function pdfIn(turn: TabCall, frame: Frame): Promise<Pdf> {
  const { world } = frame;
  if (!world) throw new DocumentGone();
  const earlier = knownPdfIn(turn, frame);
  if (earlier) return earlier;
  const file = await fetchPdf(turn, frame, world.uniqueId);
  const pdf: Pdf =
    typeof file === 'string' ? { text: { failure: file } } : { bytes: file, text: await turn.guard(readText(file)) };
  turn.session.state(knownPdfs).set(world, pdf);
  return pdf;
}
