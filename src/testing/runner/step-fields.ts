/** The fields of scenarios and steps that do nothing. Any other unknown field is a mistake. */
import type { Action } from '../../actions/action.js';
import { assert } from '../assert.js';

type Fields = Record<string, unknown>;

export const DESCRIPTIVE =
  /^(\$?comments?|description|notes?|remarks?|summary|title|id|tags|author|owner|priority|category|meta(data)?|(_|\/\/|x-).*)$/;

/** Glance has one schema for all its steps, so each may carry the fields of any other. */
const GLANCE_STEPS = new Set([
  ...['navigate', 'click', 'type', 'select', 'hover', 'scroll', 'press', 'assert', 'screenshot', 'evaluate', 'sleep'],
  ...['waitForSelector', 'waitForText', 'waitForNavigation', 'waitForNetworkIdle'],
]);
const GLANCE_FIELDS = new Set([
  ...['selector', 'value', 'url', 'key', 'pixels', 'type'],
  ...['expected', 'attribute', 'script', 'ms', 'screenshotName'],
]);
const ABOUT_THE_PAGE = new Set<unknown>(['urlContains', 'urlEquals', 'consoleNoErrors']);

export function without(fields: Fields, names: string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));
}

/** @param shape the fields that have a meaning here */
export function descriptiveFields(fields: Fields, shape: object): string[] {
  return Object.keys(fields).filter((name) => DESCRIPTIVE.test(name) && !Object.hasOwn(shape, name));
}

/** @param written the step's `action` */
export function unusedFields(written: string, action: Action, fields: Fields): string[] {
  if (!GLANCE_STEPS.has(written)) return [];
  const isUnused = (name: string): boolean => {
    if (!Object.hasOwn(action.input.shape, name)) return true;
    if (name === 'selector' && action === assert && ABOUT_THE_PAGE.has(fields.type)) return true;
    if (name === 'expected' && fields.type === 'consoleNoErrors') return String(fields.expected) === '0';
    return (name === 'selector' || name === 'attribute') && fields[name] === '';
  };
  return Object.keys(fields).filter((name) => GLANCE_FIELDS.has(name) && isUnused(name));
}
