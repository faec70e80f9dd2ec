import * as z from 'zod';
import type { Action } from '../../actions/action.js';
import { perform, relayAction } from './dialect.js';
import { Indexed, selectorOf } from './indexes.js';

const SCROLL_PIXELS = 600;

/** An action that needs nothing but its element. */
function onElement(name: string, description: string, action: string, fixed: object = {}): Action {
  return relayAction({
    name,
    description,
    input: Indexed,
    run: (context, input) => perform(context, action, { selector: selectorOf(context.session, input), ...fixed }),
  });
}

export const click = onElement('click', 'Click an element.', 'browser_click');
export const hover = onElement('hover', 'Hover over an element.', 'browser_hover');
export const clear = onElement('clear', 'Empty a field.', 'browser_type', { text: '' });
export const scrollTo = onElement('scrollto', 'Scroll an element into view.', 'browser_scroll');

export const type = relayAction({
  name: 'type',
  description: "Replace a field's text.",
  manual: { about: 'The text is then read back.', text: 'The text' },
  input: Indexed.extend({ text: z.string() }),
  async run(context, { text, ...target }) {
    // Only the inner action learns whether the field is a password.
    context.journalAs({ ...target, text: '••••' });
    return perform(context, 'browser_type', { selector: selectorOf(context.session, target), text });
  },
});

export const select = relayAction({
  name: 'select',
  description: "Choose a dropdown's option by value or label.",
  manual: { value: "The option's value or label" },
  input: Indexed.extend({ value: z.string() }),
  run: (context, { value, ...target }) =>
    perform(context, 'browser_select_option', { selector: selectorOf(context.session, target), value }),
});

export const upload = relayAction({
  name: 'upload',
  description: 'Give a file to a file input or its button.',
  manual: {
    about: 'The extension refuses it from a remote relay.',
    filePath: 'A file within the [file roots](../operating/security.md#file-roots)',
  },
  input: Indexed.extend({ filePath: z.string().min(1) }),
  run: (context, { filePath, ...target }) =>
    perform(context, 'browser_upload', { selector: selectorOf(context.session, target), paths: [filePath] }),
});

export const scroll = relayAction({
  name: 'scroll',
  description: `Scroll the page by ${SCROLL_PIXELS} pixels.`,
  manual: { direction: 'Which way' },
  input: z.object({ direction: z.enum(['up', 'down']).default('down') }),
  run: (context, { direction }) => perform(context, 'browser_scroll', { direction, pixels: SCROLL_PIXELS }),
});

export const keypress = relayAction({
  name: 'keypress',
  description: 'Press a key, such as Enter, with any modifiers.',
  manual: { key: 'The key', modifiers: 'Keys to hold' },
  input: z.object({ key: z.string().min(1), modifiers: z.array(z.enum(['alt', 'ctrl', 'meta', 'shift'])).optional() }),
  run(context, { key, modifiers = [] }) {
    // Only the inner action learns whether the key is part of a password.
    context.journalAs({ key: '••••' });
    return perform(context, 'browser_press_key', { key: [...new Set(modifiers), key].join('+') });
  },
});

export const dialog = relayAction({
  name: 'dialog',
  description: 'Answer an open alert, confirm or prompt.',
  manual: { about: 'It fails if there is none.', dialogAction: 'The answer', dialogText: "A prompt's text" },
  input: z.object({
    dialogAction: z.enum(['accept', 'dismiss']).default('accept'),
    dialogText: z.string().optional(),
  }),
  immediate: true,
  run: (context, { dialogAction, dialogText }) =>
    perform(context, 'browser_dialog', { accept: dialogAction === 'accept', text: dialogText }),
});
