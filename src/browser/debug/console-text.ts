/** The arguments of a console call as text. Nothing here runs the page's getters or proxy traps. */
import type { Protocol } from 'devtools-protocol';
import { shorten } from '../../protocol/text.js';
import { type CdpSession, ignoreGone } from '../cdp.js';

type Remote = Protocol.Runtime.RemoteObject;

const DEPTH = 4;
const PROPERTIES_SHOWN = 20;
const OBJECTS_READ = 40;

/** Applies `%s` and its kin. The browser has already converted the values of `%d` and `%f`. */
export function formatted(args: Remote[], texts: string[]): string {
  if (args[0]?.type !== 'string' || texts.length < 2) return texts.join(' ');
  const [pattern = '', ...rest] = texts;
  const filled = pattern.replace(/%[sdifoOc%]/g, (mark) => {
    if (mark === '%%') return '%';
    const text = rest.shift();
    return text === undefined ? mark : mark === '%c' ? '' : text;
  });
  return [filled, ...rest].join(' ');
}

function isPlain({ type, subtype }: { type: string; subtype?: string }): boolean {
  return type === 'object' && (!subtype || subtype === 'array' || subtype === 'proxy');
}

function listed(isArray: boolean, parts: string[], hasMore: boolean): string {
  const inside = [...parts, ...(hasMore ? ['…'] : [])].join(', ');
  return isArray ? `[${inside}]` : `{${inside}}`;
}

function previewText(preview: Protocol.Runtime.ObjectPreview): string {
  const { subtype, description = '', properties, entries, overflow } = preview;
  if (entries) {
    const parts = entries.map(({ key, value }) => (key ? `${previewText(key)} => ` : '') + previewText(value));
    return `${description} ${listed(false, parts, overflow)}`;
  }
  if (!isPlain(preview)) return description;
  const isArray = subtype === 'array';
  const parts = properties.map(({ name, value = '(getter)' }) => (isArray ? value : `${name}: ${value}`));
  return listed(isArray, parts, overflow);
}

export function textOf(object: Remote): string {
  const { type, value, description, preview } = object;
  if (preview && (isPlain(object) || preview.entries)) return previewText(preview);
  return description ?? (type === 'undefined' ? type : String(value));
}

/** Whether the preview, which is one level deep and a few properties long, leaves something out. */
export function hidesValues(object: Remote): boolean {
  return isPlain(object) && Boolean(object.preview?.overflow || object.preview?.properties.some(isPlain));
}

/** Undefined if an object has gone with its document. */
export async function expandedText(cdp: CdpSession, args: Remote[]): Promise<string | undefined> {
  let reads = 0;
  const expand = async (object: Remote, depth: number): Promise<string> => {
    const { objectId, type, preview } = object;
    if (type === 'function') return 'function';
    if (!objectId || !isPlain(object) || depth >= DEPTH || ++reads > OBJECTS_READ)
      return shorten(textOf(object).split('\n')[0] ?? '', 200);
    const { result, internalProperties } = await cdp.send('Runtime.getProperties', { objectId, ownProperties: true });
    const target = internalProperties?.find(({ name }) => name === '[[Target]]')?.value;
    if (target) return expand(target, depth);
    const isArray = object.subtype === 'array';
    const own = result.filter(({ enumerable }) => enumerable);
    const parts = own.slice(0, PROPERTIES_SHOWN).map(async ({ name, value }) => {
      const logged = preview?.properties.find((each) => each.name === name && !/object|function/.test(each.type));
      const text = logged?.value ?? (value ? await expand(value, depth + 1) : '(getter)');
      return isArray ? text : `${name}: ${text}`;
    });
    return listed(isArray, await Promise.all(parts), own.length > PROPERTIES_SHOWN);
  };
  const texts = await Promise.all(args.map((arg) => (hidesValues(arg) ? expand(arg, 0) : textOf(arg)))).catch(
    ignoreGone,
  );
  return texts && formatted(args, texts);
}
