import type { RefObject } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import {
  type Chooser,
  KEY_PROTOCOL_PREFIX,
  SCREEN_PROTOCOL,
  type ScreenDialog,
  type ScreenMessage,
} from '../../protocol/viewer.js';
import type { ViewerMessage } from '../../protocol/viewer-shapes.js';
import { storedKey } from './api.js';
import { useRepeat } from './repeat.js';

const RETRY_MS = 1000;

/** A tab's viewport, in its CSS pixels. */
export interface Size {
  width: number;
  height: number;
}

export interface Screencast {
  canvas: RefObject<HTMLCanvasElement | null>;
  /** Of the frame on the canvas, if there is one. */
  size: Size | undefined;
  dialog: ScreenDialog | null;
  /** `key` differs for each that opens. */
  chooser: (Chooser & { key: number }) | null;
  copied: { text: string } | undefined;
  /** Why the server refused the last input. */
  refusal: string;
  send(message: ViewerMessage): void;
}

function connect(id: string): WebSocket {
  const url = new URL(`/v1/sessions/${id}/screen`, location.origin.replace(/^http/, 'ws'));
  const key = btoa(storedKey() ?? '')
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
  return new WebSocket(url, key ? [SCREEN_PROTOCOL, KEY_PROTOCOL_PREFIX + key] : [SCREEN_PROTOCOL]);
}

async function paint(canvas: HTMLCanvasElement | null, jpeg: Blob): Promise<void> {
  const bitmap = await createImageBitmap(jpeg);
  if (canvas) Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas?.getContext('2d')?.drawImage(bitmap, 0, 0);
  bitmap.close();
}

export function useScreencast(id: string, live: boolean, token: string | null): Screencast {
  const canvas = useRef<HTMLCanvasElement>(null);
  const current = useRef<WebSocket | null>(null);
  const [size, setSize] = useState<Size | undefined>(undefined);
  const [dialog, setDialog] = useState<ScreenDialog | null>(null);
  const [chooser, setChooser] = useState<Screencast['chooser']>(null);
  const [copied, setCopied] = useState<Screencast['copied']>(undefined);
  const [connections, setConnections] = useState(0);
  const [refusal, setRefusal] = useState('');

  const send = (message: ViewerMessage): void => {
    const isPassive =
      message.type === 'ack' || message.type === 'mouse' || (message.type === 'key' && message.action === 'up');
    if (!isPassive) setRefusal('');
    if (current.current?.readyState === WebSocket.OPEN) current.current.send(JSON.stringify(message));
  };

  const watch = async (signal: AbortSignal): Promise<void> => {
    const socket = connect(id);
    current.current = socket;
    socket.onopen = () => setConnections((count) => count + 1);
    let announced: Size | undefined;
    const show = async (jpeg: Blob): Promise<void> => {
      await paint(canvas.current, jpeg).finally(() => send({ type: 'ack' }));
      setSize((last) => (last?.width === announced?.width && last?.height === announced?.height ? last : announced));
    };
    const hear = (message: ScreenMessage): void => {
      if (message.type === 'frame') announced = message;
      else if (message.type === 'dialog') setDialog(message.dialog);
      else if (message.type === 'chooser')
        setChooser(message.chooser && { ...message.chooser, key: performance.now() });
      else if (message.type === 'copied') setCopied(message);
      else if (message.type === 'error') setRefusal(message.message);
      else {
        announced = undefined;
        setSize(undefined);
      }
    };
    socket.onmessage = ({ data }: MessageEvent<string | Blob>) =>
      typeof data === 'string' ? hear(JSON.parse(data)) : show(data);
    const close = (): void => socket.close();
    signal.addEventListener('abort', close);
    await new Promise((resolve) => socket.addEventListener('close', resolve));
    signal.removeEventListener('abort', close);
    if (current.current === socket) setDialog(null);
  };
  useRepeat(live && watch, RETRY_MS, [id]);
  useEffect(() => {
    setChooser(null);
    setCopied(undefined);
    if (token) send({ type: 'hold', token });
  }, [token, connections]);
  return { canvas, size, dialog, chooser, copied, refusal, send };
}
