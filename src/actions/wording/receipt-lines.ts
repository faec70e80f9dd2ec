/** Words for the effects of an action that a view does not show. */
import { isFailedRequest } from '../../protocol/journal.js';
import type { Named, PageReceipt, Receipt, SentReceipt } from '../../protocol/receipts.js';
import { quote, shorten } from '../../protocol/text.js';

const OF_EACH_KIND = 3;
const KINDS = ['restyled', 'moved', 'redrawn', 'selected', 'copied'] as const;

export function receiptLines(receipts: Receipt[], pageUrl: string): string[] {
  const sent = receipts.filter((receipt) => receipt.kind === 'sent');
  const others = receipts.filter((receipt) => receipt.kind !== 'sent');
  const byKind = KINDS.map((kind) => others.filter((receipt) => receipt.kind === kind).map(lineFor));
  return [sentLines(sent, URL.parse(pageUrl)?.origin), ...byKind].flatMap(firstFew);
}

export function firstFew(lines: string[]): string[] {
  const more = lines.length - OF_EACH_KIND;
  return more > 0 ? [...lines.slice(0, OF_EACH_KIND), `(and ${more} more)`] : lines;
}

/** An address without the origin of the page that asked for it. */
export function localUrl(url: string, origin: string | undefined): string {
  return shorten(origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url, 120);
}

/** A request that failed has a line of its own among the notes. */
function sentLines(sent: SentReceipt[], origin: string | undefined): string[] {
  const ids = new Map<string, string[]>();
  for (const { id, method, url, status, failure, isMocked } of sent.filter((each) => !isFailedRequest(each))) {
    const words = [method, localUrl(url, origin), status ?? (failure && '(cancelled)'), isMocked && '(mocked)']
      .filter(Boolean)
      .join(' ');
    ids.set(words, [...(ids.get(words) ?? []), id]);
  }
  return [...ids].map(([words, all]) => {
    const named = all.length > OF_EACH_KIND ? `${all[0]}, …, ${all.at(-1)}` : all.join(', ');
    return `Sent: ${words}${all.length > 1 ? ` ×${all.length}` : ''} [${named}]`;
  });
}

function lineFor(receipt: PageReceipt): string {
  switch (receipt.kind) {
    case 'restyled':
      return `Restyled: ${nameOf(receipt)} ${receipt.change.replace(/\s+/g, ' ')}`;
    case 'moved':
      return `Moved: ${nameOf(receipt)} by ${receipt.x},${receipt.y}`;
    case 'redrawn':
      return `Redrawn: ${nameOf(receipt)}`;
    case 'selected':
      return `Selected text: ${receipt.text ? quote(receipt.text) : 'none'}`;
    case 'copied':
      return `Copied: ${quote(receipt.text, 1000)}`;
  }
}

function nameOf({ element, ref }: Named): string {
  return ref ? `${element} [ref=${ref}]` : element;
}
