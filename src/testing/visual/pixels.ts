/** Pure work on PNG files. Import it with `await import()`, to keep the codecs out of start-up. */
import pixelmatch from 'pixelmatch';
import { PNG } from 'pngjs';
import type { Box } from '../../protocol/page.js';

export type Size = Pick<Box, 'width' | 'height'>;

export interface PngDiff {
  match: boolean;
  diffPixels: number;
  totalPixels: number;
  percent: number;
  baselineSize: Size;
  currentSize: Size;
  resized: boolean;
  /** Largest first. */
  regions: Box[];
  /** A PNG: the baseline faded, with what differs in red. */
  image: Buffer;
}

/** Changed pixels in touching cells of this size make one region. */
const CELL = 16;
/** Gradients, shadows and blending may round a colour differently, by this many of a channel's 255 levels. */
const ROUNDING_LEVELS = 3;
/** A curved edge that is drawn again may differ faintly in a few pixels. */
const SPECKS = { pixels: 20, levels: 24 };
const RED = Buffer.from([255, 0, 0, 255]);
const MASK = Buffer.from([255, 0, 255, 255]);

function fill({ data, width, height }: PNG, box: Box, colour: Buffer): void {
  const [left, right] = [Math.max(0, box.x), Math.min(width, box.x + box.width)];
  for (let y = Math.max(0, box.y); left < right && y < Math.min(height, box.y + box.height); y++)
    data.fill(colour, (y * width + left) * 4, (y * width + right) * 4);
}

function masked(png: Buffer, masks: Box[]): PNG {
  const picture = PNG.sync.read(png);
  for (const mask of masks) fill(picture, mask, MASK);
  return picture;
}

function framed(picture: PNG, { x, y, width, height }: Box): PNG {
  const frame = new PNG({ width, height });
  PNG.bitblt(picture, frame, x, y, Math.min(width, picture.width - x), Math.min(height, picture.height - y), 0, 0);
  return frame;
}

/** Trying every filter on every row takes several times as long, and gains little on flat pages. */
function encode(picture: PNG): Buffer {
  return PNG.sync.write(picture, { filterType: 2 });
}

export function paintMasks(png: Buffer, masks: Box[]): Buffer {
  return masks.length ? encode(masked(png, masks)) : png;
}

export function cropPng(png: Buffer, box: Box): Buffer {
  return encode(framed(PNG.sync.read(png), box));
}

/** Draws what differs beyond rendering noise, and counts those pixels. */
function drawChanges(before: Buffer, after: Buffer, diff: PNG): number {
  // A picture compared with itself is drawn faded.
  pixelmatch(before, before, diff.data, diff.width, diff.height);
  if (before.equals(after)) return 0;
  const changed = new Uint8Array(before.length / 4);
  let count = 0;
  let largest = 0;
  for (let byte = 0; byte < before.length; byte++) {
    const levels = Math.abs((before[byte] ?? 0) - (after[byte] ?? 0));
    if (levels <= ROUNDING_LEVELS) continue;
    largest = Math.max(largest, levels);
    if (!changed[byte >> 2]) count++;
    changed[byte >> 2] = 1;
  }
  if (count <= SPECKS.pixels && largest <= SPECKS.levels) return 0;
  for (let pixel = 0; pixel < changed.length; pixel++) if (changed[pixel]) diff.data.set(RED, pixel * 4);
  return count;
}

/**
 * Pictures match if they have one size and differ only by rendering noise. With `threshold`, they match if under that
 * percentage of their pixels differ to the eye, or none do. With `exact`, every difference counts.
 * Masks are in whole pixels, and are left out of both pictures.
 */
export function diffPngs(
  baseline: Buffer,
  current: Buffer,
  { threshold, masks = [], exact = false }: { threshold?: number | undefined; masks?: Box[]; exact?: boolean } = {},
): PngDiff {
  const [before, after] = [masked(baseline, masks), masked(current, masks)];
  const [width, height] = [Math.min(before.width, after.width), Math.min(before.height, after.height)];
  const shared = { x: 0, y: 0, width, height };
  const inner = new PNG({ width, height });
  const old = framed(before, shared).data;
  const now = framed(after, shared).data;
  const differing =
    exact || threshold !== undefined
      ? pixelmatch(old, now, inner.data, width, height, { threshold: exact ? 0 : 0.1, includeAA: exact })
      : drawChanges(old, now, inner);

  const diff = new PNG({ width: Math.max(before.width, after.width), height: Math.max(before.height, after.height) });
  for (const picture of [before, after]) fill(diff, { ...shared, ...sizeOf(picture) }, RED);
  PNG.bitblt(inner, diff, 0, 0, width, height, 0, 0);
  const totalPixels = area(before) + area(after) - area(shared);
  const diffPixels = differing + totalPixels - area(shared);
  const percent = (diffPixels / totalPixels) * 100;
  const resized = totalPixels !== area(shared);
  return {
    match: !resized && (diffPixels === 0 || percent < (threshold ?? 0)),
    diffPixels,
    totalPixels,
    percent,
    baselineSize: sizeOf(before),
    currentSize: sizeOf(after),
    resized,
    regions: diffPixels ? redRegions(diff) : [],
    image: encode(diff),
  };
}

function sizeOf({ width, height }: Size): Size {
  return { width, height };
}

function area({ width, height }: Size): number {
  return width * height;
}

function union(a: Box, b: Box): Box {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return {
    x,
    y,
    width: Math.max(a.x + a.width, b.x + b.width) - x,
    height: Math.max(a.y + a.height, b.y + b.height) - y,
  };
}

function redRegions({ data, width, height }: PNG): Box[] {
  // A spare column keeps the end of one row from touching the start of the next.
  const columns = Math.ceil(width / CELL) + 1;
  const cells = new Map<number, Box>();
  const red = RED.readUInt32LE();
  for (let pixel = 0; pixel < width * height; pixel++) {
    if (data.readUInt32LE(pixel * 4) !== red) continue;
    const dot = { x: pixel % width, y: Math.floor(pixel / width), width: 1, height: 1 };
    const cell = Math.floor(dot.y / CELL) * columns + Math.floor(dot.x / CELL);
    cells.set(cell, union(cells.get(cell) ?? dot, dot));
  }
  const steps = [-columns, 0, columns].flatMap((row) => [row - 1, row, row + 1]);
  const regions: Box[] = [];
  for (let [start, region] of cells) {
    const reached = [start];
    for (const cell of reached) {
      for (const step of steps) {
        const box = cells.get(cell + step);
        if (!box) continue;
        cells.delete(cell + step);
        reached.push(cell + step);
        region = union(region, box);
      }
    }
    regions.push(region);
  }
  return regions.sort((a, b) => area(b) - area(a));
}
