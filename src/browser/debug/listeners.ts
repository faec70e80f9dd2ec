/** The code that hears an element's events. */
import type { Protocol } from 'devtools-protocol';
import { eventPath } from './frameworks.js';
import type { PageObjects } from './page-objects.js';
import type { Place, Sources } from './sources.js';

export interface Listener {
  type: string;
  /** The ancestor that it is on, if it is not on the element itself. */
  on: string | undefined;
  place: Place;
}

/** Of the listeners around an element, only those for its input are of interest. */
const INPUT_EVENT = /click|^(pointer|mouse|touch)(down|up|start|end)|^key|^(input|change|submit|drop|contextmenu)$/;
const LISTENERS_READ = 20;

/** Innermost first. Those of ancestors are listed only if they are the app's own. */
export async function listenersOf(objects: PageObjects, sources: Sources, element: string): Promise<Listener[]> {
  const { turn, frame } = objects;
  const { objectId: path } = await objects.call(element, eventPath);
  const entries = path ? (await objects.properties(path)).result : [];

  const handlerPlace = async (objectId: string): Promise<Place | undefined> => {
    const { result, internalProperties = [] } = await objects.properties(objectId);
    const internal = (name: string): Protocol.Runtime.RemoteObject | undefined =>
      internalProperties.find((each) => each.name === name)?.value;
    const bound = internal('[[TargetFunction]]')?.objectId;
    if (bound) return handlerPlace(bound);
    const name = result.find((each) => each.name === 'name')?.value?.value;
    const location = internal('[[FunctionLocation]]')?.value;
    return location && sources.placeOfFunction(frame.cdp, typeof name === 'string' ? name : '', location);
  };
  const handlersAt = async (depth: string, objectId: string): Promise<[string, string | undefined][]> => {
    const { listeners } = await turn.sendTo(frame.cdp, 'DOMDebugger.getEventListeners', { objectId });
    const given = entries.filter(({ name }) => name.startsWith(`${depth} `));
    return [
      ...given.map(({ name, value }): [string, string | undefined] => [name.split(' ')[1] ?? '', value?.objectId]),
      ...listeners.map(({ type, handler }): [string, string | undefined] => [type, handler?.objectId]),
    ];
  };
  const listenersAt = async ({ name: depth, value }: Protocol.Runtime.PropertyDescriptor): Promise<Listener[]> => {
    const on = depth === '0' ? undefined : value?.description;
    const handlers = await handlersAt(depth, value?.objectId ?? '');
    const wanted = handlers.filter(([type]) => !on || INPUT_EVENT.test(type)).slice(0, LISTENERS_READ);
    const placed = wanted.map(async ([type, handler]) => {
      const place = handler && (await handlerPlace(handler));
      return place ? [{ type, on, place }] : [];
    });
    const all = (await Promise.all(placed)).flat();
    const isStandIn = ({ type }: Listener): boolean => all.some((each) => each.type === type && each.place.isOwn);
    return all.filter((each) => each.place.isOwn || (!on && !isStandIn(each) && !each.place.name.startsWith('noop')));
  };
  return (await Promise.all(entries.filter(({ name }) => /^\d+$/.test(name)).map(listenersAt))).flat();
}
