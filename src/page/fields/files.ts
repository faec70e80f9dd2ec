/** Gives a page files in whichever way it asks for them, and reads back what it got. */
import type { FileFacts, FileRequest, FilesApi } from '../../protocol/fields.js';
import { FILE_PICKER_EVENTS } from '../../protocol/fields.js';
import type { Dom } from '../dom.js';
import { nextFrame } from '../settle/waits.js';
import { announce } from './options.js';

const FILE_INPUT = 'input[type=file]';

export class Files implements FilesApi {
  /** The page's own input, or one of ours through which the browser reads files by their paths. */
  #input: HTMLInputElement | undefined;
  #pieces = new Map<number, { name: string; type: string; parts: Uint8Array<ArrayBuffer>[] }>();
  #given: File[] | undefined;
  #picker: FileRequest | undefined;
  #dragOver: Event | undefined;
  #listening = new AbortController();

  constructor(
    private readonly dom: Dom,
    private readonly target: () => Element,
  ) {}

  beginUpload(): FileRequest | undefined {
    this.endUpload();
    const target = this.target();
    const own = target.closest('label')?.control ?? target;
    const inner = own.matches(FILE_INPUT)
      ? [own]
      : this.dom.descendants(own).filter((each) => each.matches(FILE_INPUT));
    if (inner.length === 1) return this.takeFileInput(inner[0] as HTMLInputElement);
    const onPicker = (event: Event): void => {
      event.preventDefault();
      this.#picker = {
        by: 'picker',
        multiple: (event as CustomEvent).detail === true,
        directory: false,
        disabled: false,
      };
    };
    performance.addEventListener(FILE_PICKER_EVENTS.opened, onPicker, { signal: this.#listening.signal });
    return undefined;
  }

  takeFileInput(input: HTMLInputElement): FileRequest {
    this.#input = input;
    this.#given = undefined;
    // Many pages empty the input as soon as they have its files.
    const note = (): void => {
      this.#given ??= [...(input.files ?? [])];
    };
    input.addEventListener('input', note, { capture: true, signal: this.#listening.signal });
    return {
      by: 'input',
      multiple: input.multiple,
      directory: input.webkitdirectory,
      disabled: input.matches(':disabled'),
    };
  }

  openPicker(): FileRequest | undefined {
    return this.#picker;
  }

  fileInput(): Element {
    this.#input ??= Object.assign(document.createElement('input'), { type: 'file', multiple: true });
    return this.#input;
  }

  addFilePiece(index: number, name: string, type: string, base64: string): void {
    const file = this.#pieces.get(index) ?? { name, type, parts: [] };
    const bytes = atob(base64);
    const part = new Uint8Array(bytes.length);
    for (let at = 0; at < bytes.length; at++) part[at] = bytes.charCodeAt(at);
    file.parts.push(part);
    this.#pieces.set(index, file);
  }

  async giveFiles(by: FileRequest['by']): Promise<void> {
    const dataTransfer = new DataTransfer();
    const sent = [...this.#pieces.values()].map(({ name, type, parts }) => new File(parts, name, { type }));
    const files = sent.length ? sent : [...(this.#input?.files ?? [])];
    for (const file of files) dataTransfer.items.add(file);
    if (by === 'drop') return this.#drop(dataTransfer);
    this.#given = files;
    if (by === 'picker') performance.dispatchEvent(new DragEvent(FILE_PICKER_EVENTS.answered, { dataTransfer }));
    else if (this.#input) {
      this.#input.files = dataTransfer.files;
      announce(this.#input);
    }
    this.#picker = undefined;
  }

  watchDrop(): void {
    const { signal } = this.#listening;
    const noteOver = (event: Event): void => {
      this.#dragOver = event;
    };
    const noteDrop = ({ dataTransfer }: DragEvent): void => {
      this.#given = [...(dataTransfer?.files ?? [])];
    };
    addEventListener('dragover', noteOver, { capture: true, signal });
    addEventListener('drop', noteDrop, { capture: true, signal });
    // The browser would open a file that the page leaves alone.
    addEventListener('drop', (event) => event.preventDefault(), { signal });
  }

  acceptsDrop(): boolean {
    return this.#dragOver?.defaultPrevented ?? false;
  }

  gotFiles(): Promise<FileFacts[]> {
    const isPages = this.#input?.isConnected ?? false;
    const files = this.#given ?? (isPages ? [...(this.#input?.files ?? [])] : []);
    const facts = async (file: File): Promise<FileFacts> => {
      const isReadable = await file
        .slice(0, 1)
        .arrayBuffer()
        .then(
          () => true,
          () => false,
        );
      return { name: file.name, size: file.size, isReadable };
    };
    return Promise.all(files.map(facts));
  }

  endUpload(): void {
    // A page that waits for its picker hears that nothing was chosen.
    if (this.#picker) performance.dispatchEvent(new DragEvent(FILE_PICKER_EVENTS.answered));
    this.#listening.abort();
    this.#listening = new AbortController();
    this.#pieces.clear();
    this.#input = undefined;
    this.#given = undefined;
    this.#picker = undefined;
    this.#dragOver = undefined;
  }

  /** Many pages lay a drop zone over themselves only once a drag has entered. */
  async #drop(dataTransfer: DataTransfer): Promise<void> {
    const { left, top, width, height } = this.target().getBoundingClientRect();
    const clientX = (Math.max(left, 0) + Math.min(left + width, innerWidth)) / 2;
    const clientY = (Math.max(top, 0) + Math.min(top + height, innerHeight)) / 2;
    const send = (type: string): void => {
      const init = { dataTransfer, clientX, clientY, bubbles: true, cancelable: true, composed: true };
      (this.dom.elementAt(clientX, clientY) ?? this.target()).dispatchEvent(new DragEvent(type, init));
    };
    send('dragenter');
    await nextFrame();
    send('dragover');
    send(this.acceptsDrop() ? 'drop' : 'dragleave');
  }
}
