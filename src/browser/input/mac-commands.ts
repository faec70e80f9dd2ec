/** On macOS the system turns shortcuts into editing commands. Synthetic keys do not pass it, so they carry their own. */

/** With Shift, each of these extends the selection. */
const MOVES = new Map(
  Object.entries({
    'Meta+arrowleft': 'moveToBeginningOfLine',
    'Meta+arrowright': 'moveToEndOfLine',
    'Meta+arrowup': 'moveToBeginningOfDocument',
    'Meta+arrowdown': 'moveToEndOfDocument',
    'Alt+arrowleft': 'moveWordLeft',
    'Alt+arrowright': 'moveWordRight',
    'Alt+arrowup': 'moveToBeginningOfParagraph',
    'Alt+arrowdown': 'moveToEndOfParagraph',
    'Control+a': 'moveToBeginningOfParagraph',
    'Control+e': 'moveToEndOfParagraph',
    'Control+b': 'moveBackward',
    'Control+f': 'moveForward',
    'Control+p': 'moveUp',
    'Control+n': 'moveDown',
  }),
);

const EDITS = new Map(
  Object.entries({
    'Meta+a': 'selectAll',
    'Meta+c': 'copy',
    'Meta+v': 'paste',
    'Meta+x': 'cut',
    'Meta+z': 'undo',
    'Meta+Shift+z': 'redo',
    'Meta+backspace': 'deleteToBeginningOfLine',
    'Alt+backspace': 'deleteWordBackward',
    'Alt+delete': 'deleteWordForward',
    'Control+d': 'deleteForward',
    'Control+h': 'deleteBackward',
    'Control+k': 'deleteToEndOfParagraph',
  }),
);

/** @param modifiers the names of those that are held, in alphabetical order */
export function macCommands(modifiers: string[], key: string): string[] | undefined {
  const shortcut = [...modifiers, key.toLowerCase()].join('+');
  const move = MOVES.get(shortcut.replace('Shift+', ''));
  const command = move && modifiers.includes('Shift') ? `${move}AndModifySelection` : (move ?? EDITS.get(shortcut));
  return command ? [command] : undefined;
}
