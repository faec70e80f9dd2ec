/** What the worker and a document's guard say to each other, over a port. */
export interface GuardAnswers {
  /** Whether the document shows a password or card field. */
  fields: boolean;
  /** Empties other extensions' frames, and gives those extensions' ids. */
  park: string[];
  unpark: null;
}

export interface GuardRequest {
  id: number;
  ask: keyof GuardAnswers;
}

/** `input`: the mouse or keyboard was used while frames were parked. */
export type GuardMessage = { id: number; answer: GuardAnswers[keyof GuardAnswers] } | 'input';
