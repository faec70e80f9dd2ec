/** Asks the tracker from the isolated world. It answers at once, or not at all in a page that loaded before it. */
import {
  type Origin,
  TRACKER_EVENTS,
  type TrackerQuestion,
  type TrackerStatus,
  type Write,
} from '../../protocol/tracker.js';

function answersTo(question: TrackerQuestion, type: string): string[] {
  const answers: string[] = [];
  const hear = (event: Event): void => {
    answers.push((event as CustomEvent<string>).detail);
  };
  performance.addEventListener(type, hear);
  performance.dispatchEvent(new CustomEvent(TRACKER_EVENTS.ask, { detail: question }));
  performance.removeEventListener(type, hear);
  return answers;
}

export function askStatus(question: TrackerQuestion = 'status'): TrackerStatus | undefined {
  const [answer] = answersTo(question, TRACKER_EVENTS.status);
  if (!answer) return undefined;
  const status = JSON.parse(answer);
  return { ...status, pending: status.pending.split('\n').filter(Boolean) };
}

export function askOrigin(): Origin {
  return (answersTo('origin', TRACKER_EVENTS.origin)[0] as Origin | undefined) ?? 'unknown';
}

/** Whether the code that is running is the action's, or is not known to be anything else. */
export function mayBeAction(): boolean {
  const origin = askOrigin();
  return origin === 'action' || origin === 'unknown';
}

/** Tells the tracker that settling is over. */
export function askWrites(): Write[] {
  return answersTo('rest', TRACKER_EVENTS.write).map((answer) => JSON.parse(answer));
}
