/** The entry of the script that words a document's input as the engine's actions. It has an isolated world of its own. */

import {
  RECORDER_BINDING,
  RECORDER_EVENTS,
  type RecordedInput,
  type RecorderMessage,
} from '../protocol/capsule/input-recorder.js';
import { selectorOf } from '../protocol/locator.js';
import { takesText } from './aim/fields.js';
import { Finder } from './aim/finder.js';
import { Dom, isTextControl } from './dom.js';
import { locate } from './locators/locate.js';
import { Snapshotter } from './see/snapshotter.js';

const BUTTONS = ['left', 'middle', 'right'];
const MODIFIERS = ['Alt', 'Control', 'Meta', 'Shift'];
/** A driver sets these from a script, so their events are not trusted. */
const SET_BY_SCRIPT =
  'select, input:is([type^=date], [type=time], [type=month], [type=week], [type=color], [type=range], [type=file])';
const MOST_CLICKS = 3;
const DRAG_PIXELS = 5;
const CENTRE_PIXELS = 2;

class InputRecorder {
  readonly #dom = new Dom();
  readonly #sight = new Snapshotter(this.#dom);
  readonly #finder = new Finder(this.#dom, this.#sight);
  #last: { recorded: RecordedInput; element: Element } | undefined;
  /** The element is named as the press begins, since the press may change it. */
  #press: { event: PointerEvent; element: Element; selector: string | undefined; count: number } | undefined;
  /** Whether a key that has been told of is down. It accounts for the edit that follows. */
  #isKeyDown = false;
  #time: number | undefined;

  listen(): void {
    performance.addEventListener(RECORDER_EVENTS.time, (event) => {
      this.#time = (event as CustomEvent<number>).detail;
    });
    performance.addEventListener(RECORDER_EVENTS.traversal, () => send({ kind: 'traversal' }));
    on('pointermove', (event, element) => this.#moved(event, element));
    on('pointerdown', (event, element) => {
      this.#press = { event, element, selector: this.#selector(element), count: 1 };
    });
    on('pointerup', (event, element) => this.#released(event, element));
    on('drop', (_, element) => this.#dropped(element));
    on('mousedown', ({ detail }) => {
      if (this.#press) this.#press.count = Math.min(detail, MOST_CLICKS) || 1;
    });
    on('wheel', (event, element) => this.#wheeled(event, element));
    on('keydown', (event, element) => this.#keyed(event, element));
    const lift = (): void => {
      this.#isKeyDown = false;
    };
    on('keyup', lift);
    // A key that moves the focus to another frame comes up there.
    addEventListener('blur', lift);
    on('input', (_, element) => this.#edited(element));
  }

  #tell(element: Element, recorded: RecordedInput): void {
    this.#last = { recorded, element };
    performance.dispatchEvent(new Event(RECORDER_EVENTS.askTime));
    send({ kind: 'input', at: this.#time, ...recorded });
  }

  #follows(action: RecordedInput['action'], element: Element): boolean {
    return this.#last?.recorded.action === action && this.#last.element === element;
  }

  #selector(element: Element): string | undefined {
    const [locator] = locate(this.#dom, this.#finder, element, { selector: '', use: 'click' });
    return locator && selectorOf(locator.steps);
  }

  #moved({ buttons }: PointerEvent, element: Element): void {
    if (buttons || this.#last?.element === element || element.matches('html, body')) return;
    this.#tell(element, { action: 'browser_hover', input: { selector: this.#selector(element) } });
  }

  #released(event: PointerEvent, target: Element): void {
    if (!this.#press) return;
    const { event: down, element, selector, count } = this.#press;
    const { clientX: x, clientY: y } = down;
    if (Math.hypot(event.clientX - x, event.clientY - y) > DRAG_PIXELS) return this.#dropped(target);
    this.#press = undefined;
    // The engine clicks an element's centre. A point elsewhere is kept where no scrolling can have shifted it.
    const isAtCentre = (each: Element): boolean => {
      const { left, top, width, height } = each.getBoundingClientRect();
      return Math.hypot(left + width / 2 - x, top + height / 2 - y) <= CENTRE_PIXELS;
    };
    const lineage = this.#dom.lineage(element);
    const isPoint =
      window === top &&
      element.isConnected &&
      !lineage.some((each) => isAtCentre(each) || each.scrollTop || each.scrollLeft);
    const input = {
      ...(isPoint ? { x, y } : { selector }),
      button: BUTTONS[down.button],
      count,
      modifiers: heldIn(down),
    };
    const replaces = this.#follows(count > 1 ? 'browser_click' : 'browser_hover', element);
    this.#tell(element, { action: 'browser_click', input, replaces });
  }

  #dropped(target: Element): void {
    if (!this.#press) return;
    const { element, selector } = this.#press;
    this.#press = undefined;
    if (element === target) return send({ kind: 'unsupported', what: 'A drag within one element' });
    const input = { sourceSelector: selector, targetSelector: this.#selector(target) };
    this.#tell(target, { action: 'browser_drag', input, replaces: this.#follows('browser_hover', element) });
  }

  #wheeled({ deltaX, deltaY }: WheelEvent, element: Element): void {
    const turn = (delta: number, direction: string): void =>
      this.#tell(element, { action: 'browser_scroll', input: { direction, pixels: Math.abs(delta) } });
    if (deltaX) turn(deltaX, deltaX < 0 ? 'left' : 'right');
    if (deltaY) turn(deltaY, deltaY < 0 ? 'up' : 'down');
  }

  #keyed(event: KeyboardEvent, element: Element): void {
    const { key } = event;
    if (MODIFIERS.includes(key)) return;
    // A password's keys would spell it out, and a driver clears a field by selecting its text from a script.
    const isPassword = takesText(element) && this.#sight.values.isSecret(element);
    const isClearing = key === 'Delete' && takesText(element) && this.#isAllSelected(element);
    this.#isKeyDown = !isClearing && !(isPassword && !/^(Enter|Tab|Escape)$/.test(key));
    if (!this.#isKeyDown) return;
    const selector = element.matches('html, body') ? undefined : this.#selector(element);
    this.#tell(element, { action: 'browser_press_key', input: { key: [...heldIn(event), key].join('+'), selector } });
  }

  #isAllSelected(field: Element): boolean {
    const selected = String(getSelection()).trim().length;
    return selected > 0 && selected >= (isTextControl(field) ? field.value : (field.textContent ?? '')).trim().length;
  }

  #edited(element: Element): void {
    if (element.matches('[type=file]')) return send({ kind: 'unsupported', what: 'An upload' });
    if (this.#isKeyDown) return;
    if (element instanceof HTMLSelectElement) {
      if (element.selectedOptions.length !== 1)
        return send({ kind: 'unsupported', what: 'A choice of several options, or of none,' });
      const input = { selector: this.#selector(element), value: element.value };
      this.#tell(element, { action: 'browser_select_option', input });
    } else if (takesText(element)) {
      const { values } = this.#sight;
      const isSecret = values.isSecret(element);
      const input = { selector: this.#selector(element), value: values.raw(element), paste: true };
      const replaces = isSecret && this.#follows('browser_type', element);
      this.#tell(element, { action: 'browser_type', input, isSecret, replaces });
    }
  }
}

function send(message: RecorderMessage): void {
  Reflect.get(globalThis, RECORDER_BINDING)?.(JSON.stringify(message));
}

function heldIn(event: KeyboardEvent | MouseEvent): string[] {
  return MODIFIERS.filter((name) => event.getModifierState(name));
}

/** Hears an event before the page does, unless the page made it up. */
function on<Type extends keyof WindowEventMap>(
  type: Type,
  listener: (event: WindowEventMap[Type], element: Element) => void,
): void {
  const hear = (event: WindowEventMap[Type]): void => {
    const [element] = event.composedPath();
    if (!(element instanceof Element)) return;
    const isDriven = type === 'input' && element.matches(SET_BY_SCRIPT) && event.composed;
    if (event.isTrusted || isDriven) listener(event, element);
  };
  addEventListener(type, hear, { capture: true, passive: true });
}

new InputRecorder().listen();
