/** What the page threw or logged as an error in a replay. It is often why a step differs. */
import type { JournalEntry } from '../../protocol/journal.js';
import { shorten } from '../../protocol/text.js';

export interface PageError {
  step: number;
  message: string;
}

const KEPT_PER_STEP = 200;
const TOLD_PER_STEP = 5;
const CHARS = 300;

/** The message, and the place that threw. */
function brief(message: string, stack: string): string {
  const place = /\n\s+(at .*)/.exec(stack)?.[1];
  return [message.split('\n')[0] ?? '', ...(place ? [place] : [])].map((part) => shorten(part, CHARS)).join(' ');
}

function errorIn(event: JournalEntry): string | undefined {
  if (event.kind === 'exception') return brief(event.message, event.stack);
  return event.kind === 'console' && event.level === 'error' ? brief(event.text, event.text) : undefined;
}

/** Keeps the different errors of each step. */
export function notePageError(errors: PageError[], step: number, event: JournalEntry): void {
  const message = errorIn(event);
  if (!message) return;
  const noted = errors.slice(-KEPT_PER_STEP).filter((each) => each.step === step);
  if (noted.length < KEPT_PER_STEP && !noted.some((each) => each.message === message)) errors.push({ step, message });
}

/** Those that may explain a step: its own, or else those of the last step before it that had any. */
export function errorsLeadingTo(errors: PageError[], step: number): PageError[] {
  const latest = errors.findLast((each) => each.step <= step)?.step;
  return errors.filter((each) => each.step === latest).slice(0, TOLD_PER_STEP);
}

export function firstOfEachStep(errors: PageError[]): PageError[] {
  return errors.filter(({ step }, index) => errors[index - TOLD_PER_STEP]?.step !== step);
}

/** Those that the recorded code does not have. Where an error is thrown moves with every build. */
export function newErrors(errors: PageError[], recorded: PageError[]): PageError[] {
  const gist = ({ message }: PageError): string =>
    message.replace(/ at (\S+ )*\(?\w+:\/\/.*$/, '').replace(/\w+:\/\/\S+/g, '');
  const known = new Set(recorded.map(gist));
  return firstOfEachStep(errors.filter((error) => !known.has(gist(error))));
}
