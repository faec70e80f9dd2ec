/** What the layers above may know of a browser's connection: they carry its messages without reading them. */
import { TabwrightError } from '../errors.js';
import type { CdpMessage } from '../protocol/relay.js';
import type { StopReason } from '../protocol/spaces.js';

/** Hides whether messages go by a pipe, a socket or the extension. */
export interface Transport {
  send(message: CdpMessage): void;
  close(): void;
  onmessage?: (message: CdpMessage) => void;
  onclose?: () => void;
}

/** The extension declined a command by a rule of its own. */
export class Declined extends TabwrightError {
  /** Which cause of `SPACE_STOPPED` it was. */
  readonly stopReason: StopReason | undefined;

  constructor(message: string, { code, hint, reason }: NonNullable<NonNullable<CdpMessage['error']>['refusal']>) {
    super(code, message, hint);
    this.stopReason = reason;
  }
}
