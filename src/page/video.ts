/** Encodes pictures as VP8 with the browser's own encoder. */
import { VIDEO_GLOBAL, type VideoApi } from '../protocol/video.js';

const BITS_A_SECOND = 2_000_000;
let canvas: OffscreenCanvas | undefined;
let waiting: { resolve(chunk: EncodedVideoChunk): void; reject(error: Error): void } | undefined;

const encoder = new VideoEncoder({
  output: (chunk) => waiting?.resolve(chunk),
  error: (error) => waiting?.reject(error),
});

function draw(picture: ImageBitmap): OffscreenCanvas {
  if (!canvas) {
    // The encoder takes even sides only.
    canvas = new OffscreenCanvas(picture.width & ~1, picture.height & ~1);
    encoder.configure({
      codec: 'vp8',
      width: canvas.width,
      height: canvas.height,
      bitrate: BITS_A_SECOND,
      framerate: 10,
    });
  }
  const scale = Math.min(1, canvas.width / picture.width, canvas.height / picture.height);
  const pen = canvas.getContext('2d');
  pen?.fillRect(0, 0, canvas.width, canvas.height);
  pen?.drawImage(picture, 0, 0, picture.width * scale, picture.height * scale);
  return canvas;
}

const api: VideoApi = {
  async encode(jpeg, atMs, keyFrame) {
    const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (char) => char.charCodeAt(0))]));
    const drawn = draw(picture);
    picture.close();
    const frame = new VideoFrame(drawn, { timestamp: atMs * 1000, alpha: 'discard' });
    const chunk = await new Promise<EncodedVideoChunk>((resolve, reject) => {
      waiting = { resolve, reject };
      encoder.encode(frame, { keyFrame });
    });
    frame.close();
    const bytes = new Uint8Array(chunk.byteLength);
    chunk.copyTo(bytes);
    const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
    return { data, isKey: chunk.type === 'key', width: drawn.width, height: drawn.height };
  },
};

Object.assign(globalThis, { [VIDEO_GLOBAL]: api });
