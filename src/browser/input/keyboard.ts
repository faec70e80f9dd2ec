import type { Protocol } from 'devtools-protocol';
import { TabwrightError } from '../../errors.js';
import type { PersonInput } from '../../protocol/viewer-shapes.js';
import type { TabCall } from '../tab-call.js';
import { macCommands } from './mac-commands.js';

export const MODIFIERS = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
export type Modifier = keyof typeof MODIFIERS | 'ControlOrMeta';
/** `ControlOrMeta` has a bit of its own until the keys are sent, when the browser's system decides. */
const CONTROL_OR_META = 16;
const HELD_BITS: Record<string, number> = { ...MODIFIERS, ControlOrMeta: CONTROL_OR_META };

interface Key {
  key: string;
  code: string;
  keyCode: number;
  text?: string;
  shifted?: boolean;
}

const NAMED: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Pause: 19,
  CapsLock: 20,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ControlOrMeta: 17,
  ContextMenu: 93,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};

const ALIASES = new Map(
  Object.entries({
    ctrl: 'Control',
    cmd: 'Meta',
    command: 'Meta',
    option: 'Alt',
    esc: 'Escape',
    return: 'Enter',
    del: 'Delete',
    up: 'ArrowUp',
    down: 'ArrowDown',
    left: 'ArrowLeft',
    right: 'ArrowRight',
    space: ' ',
    numpadenter: 'Enter',
  }),
);

/** The rest of a US keyboard: each key's plain and shifted character, code and key code. */
const PUNCTUATION: [string, string, number][] = [
  ['  ', 'Space', 32],
  [';:', 'Semicolon', 186],
  ['=+', 'Equal', 187],
  [',<', 'Comma', 188],
  ['-_', 'Minus', 189],
  ['.>', 'Period', 190],
  ['/?', 'Slash', 191],
  ['`~', 'Backquote', 192],
  ['[{', 'BracketLeft', 219],
  ['\\|', 'Backslash', 220],
  [']}', 'BracketRight', 221],
  ['\'"', 'Quote', 222],
  ...[...')!@#$%^&*('].map((sign, digit): [string, string, number] => [`${digit}${sign}`, `Digit${digit}`, 48 + digit]),
];

function characterKey(char: string): Key {
  const upper = char.toUpperCase();
  if (/^[a-z]$/i.test(char))
    return { key: char, text: char, code: `Key${upper}`, keyCode: upper.charCodeAt(0), shifted: char === upper };
  const [chars = '', code = '', keyCode = 0] = PUNCTUATION.find(([each]) => each.includes(char)) ?? [];
  return { key: char, text: char, code, keyCode, shifted: chars.indexOf(char) === 1 };
}

function keyNamed(given: string): Key {
  const byCode =
    /^Key([A-Z])$/.exec(given)?.[1]?.toLowerCase() ?? PUNCTUATION.find(([, code]) => code === given)?.[0][0];
  const name = ALIASES.get(given.toLowerCase()) ?? byCode ?? given;
  if ([...name].length === 1) return characterKey(name);
  const [key, keyCode] = Object.entries(NAMED).find(([each]) => each.toLowerCase() === name.toLowerCase()) ?? [];
  if (key && keyCode)
    return { key, keyCode, code: key in MODIFIERS ? `${key}Left` : key, text: key === 'Enter' ? '\r' : undefined };
  throw new TabwrightError(
    'BAD_INPUT',
    `${JSON.stringify(given)} is not a key.`,
    'Give one like Enter, ArrowDown, a or Control+a.',
  );
}

type KeyEvent = Protocol.Input.DispatchKeyEventRequest;

function stroke({ key, code, keyCode, text, shifted }: Key, held: number): [down: KeyEvent, up: KeyEvent] {
  const modifiers = held | (shifted && !held ? MODIFIERS.Shift : 0);
  const typed = modifiers & ~MODIFIERS.Shift ? undefined : text;
  const event = { key, code, windowsVirtualKeyCode: keyCode, modifiers };
  return [
    { ...event, type: typed ? 'keyDown' : 'rawKeyDown', text: typed },
    { ...event, type: 'keyUp' },
  ];
}

function keysOf(source: string): Key[] {
  return source.split(/(?<=[^+])\+/).map((name) => keyNamed(name.trim() || name));
}

/** A chord in the standard names of its keys, which other tools know too. */
export function standardChord(source: string): string {
  return keysOf(source)
    .map(({ key }) => key)
    .join('+');
}

/** The events of a key or a chord such as `Control+Shift+a`. */
export function chord(source: string): KeyEvent[] {
  const downs: KeyEvent[] = [];
  const ups: KeyEvent[] = [];
  let held = 0;
  for (const key of keysOf(source)) {
    const before = held;
    held |= HELD_BITS[key.key] ?? 0;
    const isShiftedLetter = held & MODIFIERS.Shift && key.code.startsWith('Key');
    const [down, up] = stroke(isShiftedLetter ? characterKey(key.key.toUpperCase()) : key, held);
    downs.push(down);
    ups.unshift(held === before ? up : { ...up, modifiers: before });
  }
  return [...downs, ...ups];
}

/** The event for a key as a person's own browser reported it, whatever their layout. */
export function keyEvent({ action, key, code, keyCode, modifiers = 0 }: PersonInput & { type: 'key' }): KeyEvent {
  const isCharacter = [...key].length === 1;
  const known = isCharacter || Object.hasOwn(NAMED, key) ? keyNamed(key) : { key, code: '', keyCode: 0 };
  // AltGr and Option are reported as Alt, with or without Control, and make characters rather than shortcuts.
  const isComposed = isCharacter && modifiers & MODIFIERS.Alt && !/[a-z\d]/i.test(key);
  const pressed = { ...known, code: code ?? known.code, keyCode: keyCode || known.keyCode, shifted: false };
  const [down, up] = stroke(pressed, isComposed ? modifiers & MODIFIERS.Shift : modifiers);
  return action === 'down' ? forSystem(down, false) : up;
}

/** Any character of any script can be a key's text, so all of them travel in one ordered queue. */
export function keystrokes(text: string): KeyEvent[] {
  return [...text].flatMap((char) => stroke(characterKey(char), 0));
}

/** Editors that draw only part of their text need the command, since a DOM selection would miss the rest. */
export function selectAll(): KeyEvent[] {
  const [down, up] = stroke(characterKey('a'), CONTROL_OR_META);
  return [{ ...down, commands: ['selectAll'] }, up];
}

/** Such editors must also be told to go to their end, or they would not draw it. */
export async function goToEnd(turn: TabCall): Promise<KeyEvent[]> {
  const [down, up] = stroke(keyNamed((await isOnMac(turn)) ? 'ArrowDown' : 'End'), CONTROL_OR_META);
  return [{ ...down, commands: ['moveToEndOfDocument'] }, up];
}

/** The browser may run on another system than this process, and pages bind their shortcuts by what it reports. */
async function isOnMac(turn: TabCall): Promise<boolean> {
  const { platform } = await turn.call(turn.tab.frames.main, 'surroundings');
  return /^(Mac|iP)/.test(platform);
}

/** The bits of the keys that are held during a click. */
export async function modifierBits(turn: TabCall, names: Modifier[]): Promise<number> {
  const primary = names.includes('ControlOrMeta') && (await isOnMac(turn)) ? 'Meta' : 'Control';
  return names.reduce((bits, name) => bits | MODIFIERS[name === 'ControlOrMeta' ? primary : name], 0);
}

function forSystem(given: KeyEvent, isMac: boolean): KeyEvent {
  const primary = isMac ? 'Meta' : 'Control';
  const event = { ...given };
  const held = given.modifiers ?? 0;
  const modifiers = held & CONTROL_OR_META ? (held & ~CONTROL_OR_META) | MODIFIERS[primary] : held;
  event.modifiers = modifiers;
  if (given.key === 'ControlOrMeta')
    Object.assign(event, { key: primary, code: `${primary}Left`, windowsVirtualKeyCode: NAMED[primary] });
  // Other systems give Meta no meaning in a field, so there it may as well do what it does on a Mac.
  if (event.type !== 'keyUp' && (isMac || modifiers & MODIFIERS.Meta)) {
    const names = Object.entries(MODIFIERS).flatMap(([name, bit]) => (modifiers & bit ? name : []));
    event.commands ??= macCommands(names, event.key ?? '');
  }
  return event;
}

/** Sends the events without waiting in between; the browser keeps their order. */
export async function sendKeys(turn: TabCall, events: KeyEvent[]): Promise<void> {
  const hasShortcut = events.some(({ modifiers = 0 }) => modifiers & ~MODIFIERS.Shift);
  const isMac = hasShortcut && (await isOnMac(turn));
  await Promise.all(events.map((event) => turn.send('Input.dispatchKeyEvent', forSystem(event, isMac))));
}

/** Enters text at the caret in one piece, with no key events. */
export async function insertText(turn: TabCall, text: string): Promise<void> {
  await turn.send('Input.insertText', { text });
}
