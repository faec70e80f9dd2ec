/** What `page/video.ts` offers. */
export const VIDEO_GLOBAL = '__tabwrightVideo';

export interface EncodedFrame {
  isKey: boolean;
  /** VP8, in base64. */
  data: string;
}

export interface VideoApi {
  /** The first picture, a JPEG in base64, sets the size. Later ones are fitted into it. */
  encode(jpeg: string, atMs: number, isKey: boolean): Promise<EncodedFrame & { width: number; height: number }>;
}
