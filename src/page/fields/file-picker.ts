/** Runs in the page's own world. During an upload it answers `showOpenFilePicker`, whose dialog CDP can only cancel. */
import { FILE_PICKER_EVENTS } from '../../protocol/fields.js';
import { wrapMethod } from '../settle/patch.js';

const NativeCustomEvent = CustomEvent;
const dispatch = performance.dispatchEvent.bind(performance);

/** It can be read, and never written to. */
function handleOf(file: File): object {
  const permission = async ({ mode = 'read' } = {}): Promise<string> => (mode === 'read' ? 'granted' : 'denied');
  return {
    kind: 'file',
    name: file.name,
    getFile: async () => file,
    queryPermission: permission,
    requestPermission: permission,
    createWritable: () => Promise.reject(new DOMException('The file is read-only.', 'NotAllowedError')),
  };
}

export function followFilePicker(): void {
  wrapMethod(window, 'showOpenFilePicker', (call, [options]) => {
    const detail = Boolean((options as { multiple?: unknown } | undefined)?.multiple);
    if (dispatch(new NativeCustomEvent(FILE_PICKER_EVENTS.opened, { detail, cancelable: true }))) return call();
    return new Promise((resolve, reject) => {
      const answer = (event: Event): void => {
        const files = [...((event as DragEvent).dataTransfer?.files ?? [])];
        if (files.length) resolve(files.map(handleOf));
        else reject(new DOMException('The user aborted a request.', 'AbortError'));
      };
      performance.addEventListener(FILE_PICKER_EVENTS.answered, answer, { once: true });
    });
  });
}
