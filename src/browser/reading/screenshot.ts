import type { Protocol } from 'devtools-protocol';
import type { Box, Point } from '../../protocol/page.js';
import type { TabCall } from '../tab-call.js';

export interface Shot {
  /** The viewport, the whole page, or a box given in viewport pixels. */
  area: 'viewport' | 'page' | Box;
  format?: 'png' | 'jpeg' | undefined;
  quality?: number | undefined;
  /** Without it, the viewport is taken just as it is drawn. */
  scale?: number | undefined;
}

/** A picture for a model, and how its pixels map to the points that input takes. */
export interface Preview {
  /** The length in CSS pixels at which an area that is too large was cut. */
  cutAt: number | undefined;
  data: Buffer;
  mimeType: 'image/png' | 'image/jpeg';
  /** Its top left corner in the viewport. */
  origin: Point;
  /** Its pixels to one of the viewport's. */
  zoom: number;
  /** Its size as a share of the full picture's. */
  scale: number;
}

/** The tallest picture that Chromium draws in one piece. */
const MAX_PIXELS = 16_384;
/** The longest side that models accept when a conversation holds many images. */
export const MODEL_PIXELS = 2000;
/** Some clients refuse a reply of over 1 MB, and base64 adds a third. */
const MODEL_BYTES = 700_000;
const JPEG_QUALITIES = [80, 50];
const SHRINK = 0.7;

export async function capture(turn: TabCall, { area, format = 'png', quality, scale }: Shot): Promise<Buffer> {
  const options = { format, quality, optimizeForSpeed: true };
  const take = async (extra: object): Promise<Buffer> =>
    Buffer.from((await turn.send('Page.captureScreenshot', { ...options, ...extra })).data, 'base64');
  if (area === 'viewport' && scale === undefined) return take({});
  const { box, view } = await measure(turn, area);
  const fits =
    box.x >= 0 && box.y >= 0 && box.x + box.width <= view.clientWidth && box.y + box.height <= view.clientHeight;
  // A clip is measured before the browser's own zoom.
  const { zoom = 1 } = view;
  const clip = {
    x: Math.round(box.x + view.pageX) * zoom,
    y: Math.round(box.y + view.pageY) * zoom,
    width: box.width * zoom,
    height: box.height * zoom,
    scale: scale ?? 1,
  };
  return take({ clip, captureBeyondViewport: !fits });
}

/**
 * The picture of a shot that a reply carries: one pixel to each point of the viewport, unless that is too large.
 * @param whole the shot at its full size, which serves if it is that already
 */
export async function preview(turn: TabCall, shot: Shot, whole: Buffer): Promise<Preview> {
  const { box, isCut, ratio, zoom: wholeZoom } = await placeOf(turn, shot.area);
  let zoom = Math.min(1, (MODEL_PIXELS - 1) / Math.max(box.width, box.height));
  let { format = 'png', quality } = shot;
  const take = (): Promise<Buffer> => capture(turn, { area: shot.area, format, quality, scale: zoom / ratio });
  let data = zoom === wholeZoom ? whole : await take();
  for (let attempt = 0; data.length > MODEL_BYTES; attempt++) {
    format = 'jpeg';
    quality = JPEG_QUALITIES[attempt] ?? quality;
    if (attempt >= JPEG_QUALITIES.length) zoom *= SHRINK;
    data = await take();
  }
  const origin = { x: Math.round(box.x) || 0, y: Math.round(box.y) || 0 };
  return {
    data,
    mimeType: `image/${format}`,
    origin,
    zoom,
    scale: zoom / wholeZoom,
    cutAt: isCut ? MAX_PIXELS : undefined,
  };
}

interface Measures {
  /** What a shot is asked to show, in viewport pixels. */
  asked: Box;
  /** As much of that as a picture holds. */
  box: Box;
  isCut: boolean;
}

/** `zoom` is the full picture's pixels to one of the viewport's, and `ratio` the screen's. */
export async function placeOf(turn: TabCall, area: Shot['area']): Promise<Measures & { ratio: number; zoom: number }> {
  const [{ view, ...measures }, ratio] = await Promise.all([
    measure(turn, area),
    turn.call(turn.tab.frames.main, 'pixelRatio'),
  ]);
  // Only a picture of the viewport shows a phone's zoom.
  return { ...measures, ratio, zoom: area === 'viewport' ? ratio * view.scale : ratio };
}

async function measure(turn: TabCall, area: Shot['area']): Promise<Measures & { view: Protocol.Page.VisualViewport }> {
  const { cssVisualViewport: view, cssContentSize: content } = await turn.send('Page.getLayoutMetrics');
  const viewport = { x: 0, y: 0, width: view.clientWidth, height: view.clientHeight };
  const page = { ...content, x: -view.pageX, y: -view.pageY };
  const { x, y, width, height } = area === 'viewport' ? viewport : area === 'page' ? page : area;
  const drawable = (side: number): number => Math.min(Math.max(1, Math.round(side)), MAX_PIXELS);
  return {
    asked: { x, y, width, height },
    box: { x, y, width: drawable(width), height: drawable(height) },
    view,
    isCut: Math.max(width, height) > MAX_PIXELS,
  };
}

export function pngSize(png: Buffer): { width: number; height: number } {
  return { width: png.readUInt32BE(16), height: png.readUInt32BE(20) };
}
