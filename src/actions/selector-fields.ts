import type { Action } from './action.js';

/** @param place where the selector stands in the input, such as `selector` or `masks.2` */
type Rewrite = (selector: string, place: string) => string;

function rewritten(value: unknown, path: string[], place: string[], rewrite: Rewrite): unknown {
  if (Array.isArray(value)) return value.map((item, index) => rewritten(item, path, [...place, `${index}`], rewrite));
  const [field, ...rest] = path;
  if (field === undefined) return typeof value === 'string' ? rewrite(value, place.join('.')) : value;
  if (typeof value !== 'object' || !value || !Object.hasOwn(value, field)) return value;
  return { ...value, [field]: rewritten(Reflect.get(value, field), rest, [...place, field], rewrite) };
}

/** A copy of a call's input in which each selector that its action declares has been rewritten. */
export function mapSelectors<Input extends object>({ selectors }: Action, input: Input, rewrite: Rewrite): Input {
  return selectors.reduce((whole, path) => rewritten(whole, path.split('.'), [], rewrite) as Input, input);
}

/** Each selector in a call's input, by its place. */
export function selectorsIn(action: Action, input: object): Map<string, string> {
  const found = new Map<string, string>();
  mapSelectors(action, input, (selector, place) => {
    found.set(place, selector);
    return selector;
  });
  return found;
}
