/** Words for places in an app's code. */
import type { SlowCode } from '../../browser/debug/slow-code.js';
import type { Place } from '../../browser/debug/sources.js';

export function placeText({ name, at }: Place): string {
  return name ? `${name} (${at})` : at;
}

export function slowCodeText({ place, isThroughFramework }: SlowCode): string {
  if (!place) return 'a script that the browser does not name';
  return placeText(place) + (isThroughFramework ? ' or the render after it' : '');
}
