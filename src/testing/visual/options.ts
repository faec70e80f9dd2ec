/** Which options a call takes from a baseline. */
import { TabwrightError } from '../../errors.js';
import { quote, refNumber } from '../../protocol/text.js';
import type { Capture, Sidecar } from './sidecar.js';

export function refsIn({ selector = '', masks = [] }: Capture): string[] {
  return [selector, ...masks].filter((each) => refNumber(each) !== undefined);
}

/** The baseline's options, with those that were given in their place. */
export function optionsFor(baseline: Sidecar, given: Capture, sessionId: string): Capture {
  const { selector, fullPage } = given.selector || given.fullPage !== undefined ? given : baseline.capture;
  const options = { selector, fullPage, masks: given.masks ?? baseline.capture.masks };
  const foreign = refsIn(options).find((ref) => baseline.session !== sessionId && !refsIn(given).includes(ref));
  if (!foreign) return options;
  const reason = `The baseline was taken with the ref ${quote(foreign)} of another session, which is stale.`;
  throw new TabwrightError('STALE_REF', reason, 'Give selector and masks again.');
}

/** Empty for the plain viewport. */
export function optionsText({ selector, fullPage, masks = [] }: Capture): string {
  const area = selector ? `selector ${quote(selector)}` : fullPage && 'fullPage';
  return [area, masks.length && `masks ${masks.map((mask) => quote(mask)).join(', ')}`].filter(Boolean).join('; ');
}

/** A baseline's picture is painted over at its masks, so a comparison cannot do without them. */
export function blindSpots(baseline: Sidecar, { masks = [] }: Capture): string[] {
  const dropped = baseline.maskBoxes.length ? baseline.capture.masks?.filter((mask) => !masks.includes(mask)) : [];
  return (dropped ?? []).map((mask) => `Not compared: where ${quote(mask)} was, since the baseline masks it.`);
}
