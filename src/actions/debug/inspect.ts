import * as z from 'zod';
import { type ElementReport, explain } from '../../browser/debug/explain.js';
import type { StyleOrigin, StyleRule } from '../../browser/debug/style-rules.js';
import { pick } from '../../browser/input/aim.js';
import { printable, quote, shorten } from '../../protocol/text.js';
import { defineAction } from '../action.js';
import { selector } from '../input.js';
import { placeText } from './places.js';

const LISTENERS_SHOWN = 10;

export const inspect = defineAction({
  name: 'browser_inspect',
  description: "An element's CSS rules, listeners and source.",
  manual: {
    about: 'It gives the box, what hides, clips or covers the element, its listeners and its component.',
    selector: 'The element, which may be hidden',
    styles: 'CSS properties, each of which is traced to its rule, file and line',
  },
  input: z.strictObject({ selector, styles: z.array(z.string().max(1000)).max(30).optional() }),
  effect: 'read',
  verdict: 'none',
  selectors: ['selector'],
  replay: { as: 'nothing' },
  timing: 'waits',
  async run(context, { selector, styles = [] }) {
    const turn = await context.turn();
    const { frame } = await pick(turn, { selector, first: context.first }, context.waitMs);
    const names = styles.flatMap((each) => each.split(/[\s,]+/)).filter(Boolean);
    return explain(turn, frame, [...new Set(names)]);
  },
  render: (report) =>
    [
      report.element,
      `Box: ${report.box}`,
      ...report.obstacles.flatMap(({ text, origin }) => [text, ...originLines(origin)]),
      ...(report.obstacles.length ? [] : ['Nothing was found that hides, clips or covers it.']),
      ...report.styles.flatMap(styleLines),
      ...listenerLines(report),
      ...componentLines(report),
    ].join('\n'),
});

function originLines(origin: StyleOrigin | undefined): string[] {
  const line = (verb: string, { text, at }: StyleRule): string => `  ${verb} ${quote(text)} (${at})`;
  return [
    ...(origin?.setBy ?? []).map((rule) => line(origin?.isInherited ? 'inherited from' : 'set by', rule)),
    ...(origin?.overridden ?? []).map((rule) => line(rule.isInvalid ? 'ignores the invalid' : 'overrides', rule)),
  ];
}

function styleLines({ name, value, origin }: ElementReport['styles'][number]): string[] {
  if (value === undefined) return [`${quote(name, 60)} is not a CSS property.`];
  const unset = origin && !origin.setBy.length ? ' (no rule found for it)' : '';
  return [`${name}: ${printable(value) || '(empty)'}${unset}`, ...originLines(origin)];
}

function listenerLines({ listeners }: ElementReport): string[] {
  if (!listeners) return ['The extension does not pass on CSS rules or listeners.'];
  if (!listeners.length) return ["Listeners: none on it, and none of the app's for input around it"];
  const lines = listeners.map(({ type, on, place }) => {
    const holder = on ? ` on ${shorten(printable(on), 60)}` : '';
    return `Listener: ${shorten(printable(type), 40)}${holder}: ${placeText(place)}`;
  });
  const more = lines.length - LISTENERS_SHOWN;
  return more > 0 ? [...lines.slice(0, LISTENERS_SHOWN), `(and ${more} more)`] : lines;
}

function componentLines({ component }: ElementReport): string[] {
  if (!component) return [];
  const names = shorten(printable(component.names.slice(0, 4).join(' in ')), 160);
  const what = [names, component.at && `(${component.at})`].filter(Boolean).join(' ');
  return [`${component.framework} component: ${what || 'this build does not name it'}`];
}
