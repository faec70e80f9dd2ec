import { diffPngs, type PngDiff } from '../../testing/visual/pixels.js';

/** `width×height`, from a PNG's header. */
export function sizeText(png: Buffer): string {
  return png.length < 24 ? 'no picture' : `${png.readUInt32BE(16)}×${png.readUInt32BE(20)}`;
}

/** Every pixel counts. Pictures of two sizes are not decoded, since a capsule can claim any size. */
export function pictureDifference(expected: Buffer, actual: Buffer): PngDiff | undefined {
  return actual.length && sizeText(expected) === sizeText(actual)
    ? diffPngs(expected, actual, { exact: true })
    : undefined;
}
