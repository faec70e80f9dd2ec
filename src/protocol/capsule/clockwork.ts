/** How Node drives the script that holds a page's time, randomness and sockets during a capture or a replay. */

/** The key, for `Symbol.for`, of the page's {@link Clockwork}. */
export const CLOCKWORK_KEY = 'tabwright.clockwork';
/** The binding by which the page sends each {@link Notice}, as JSON. The script takes it out of the page's sight. */
export const CLOCKWORK_BINDING = '__tabwrightClockwork';

export interface ClockworkStart {
  /** Epoch milliseconds. */
  at: number;
  seed: string;
  /** How many documents the tab has shown. */
  visit: number;
  /** Whether sockets connect. In a replay they only hear the log. */
  online: boolean;
  /** Whether each further press of a double click takes a millisecond. Format 1.0.0 gave it none. */
  spacesClicks: boolean;
  /** The real time since which the clock has run by itself. */
  freeSince?: number;
}

/** A piece of a streamed response. */
export interface StreamPart {
  bytes: number;
  end?: 'done' | 'error' | undefined;
}

/** What a WebSocket or an EventSource is told. */
export interface SocketEvent {
  type: string;
  /** Names the socket by its address, since another build may open its sockets in another order. */
  channel?: string | undefined;
  data?: string | undefined;
  /** Whether `data` is base64. */
  binary?: boolean | undefined;
  lastEventId?: string | undefined;
  protocol?: string | undefined;
  code?: number | undefined;
  reason?: string | undefined;
  wasClean?: boolean | undefined;
  readyState: number;
}

export type Notice =
  | { kind: 'heard'; socket: number; event: SocketEvent }
  | { kind: 'sent'; line: string }
  /** A synchronous request, whose response must not be held back. */
  | { kind: 'direct'; url: string }
  /** The page has a streamed response's headers. */
  | { kind: 'stream-open'; stream: number }
  /** `data` is base64. */
  | { kind: 'chunk'; stream: number; data: string; end: StreamPart['end'] }
  /** The window has asked to be closed. */
  | { kind: 'closing' }
  | { kind: 'cookie-read' }
  /** A document of the main frame begins. */
  | { kind: 'arrival'; origin: string; hasStorage: boolean }
  | { kind: 'unsupported'; what: string };

export interface Clockwork {
  /** Runs before the document's own scripts. */
  start(start: ClockworkStart): void;
  /** Runs what falls due until then, and says whether anything did. */
  advance(at: number): Promise<boolean>;
  reseed(seed: number): void;
  deliver(socket: number, event: SocketEvent): void;
  /** The next response from this address is a stream. */
  expectStream(url: string, stream: number): void;
  deliverChunk(stream: number, part: StreamPart): void;
  /**
   * Waits until nothing runs but for a timer or an arrival, and says whether anything has run since the last call.
   * With `draw`, that includes a drawn frame.
   */
  quiet(draw: boolean): Promise<boolean>;
  /** Lets the clock run by itself, from the real date or from its own. */
  release(date: 'real' | 'own'): void;
}
