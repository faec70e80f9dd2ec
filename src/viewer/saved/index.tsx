import type { JSX } from 'preact';
import { SAVED_KINDS, type SavedItem } from '../../protocol/saved-work/saved.js';
import { Answer } from './answer.js';
import { Item } from './item.js';
import { KINDS } from './kinds.js';
import { KindList, Overview } from './lists.js';

/** `path` is what follows `#/saved` in the address, still percent-encoded. */
export function Saved({ path }: { path: string }): JSX.Element {
  const [, name, id, offset = 0] = /^\/(\w+)(?:\/([^/?\\]+)|\?offset=(\d+))?/.exec(path) ?? [];
  const kind = SAVED_KINDS.find((each) => each === name);
  if (!kind && !(name === 'files' && id)) return <Overview />;
  const route = `/v1/saved/${name}/${id}`;
  return (
    <div key={path}>
      <nav class="saved-trail" aria-label="Breadcrumb">
        <a href="#/saved">Saved work</a>
        {id && kind && <a href={`#/saved/${kind}`}>{KINDS[kind].name}</a>}
      </nav>
      {id || !kind ? (
        <Answer<SavedItem> path={route}>{(item) => <Item item={item} path={route} />}</Answer>
      ) : (
        <KindList kind={kind} offset={Number(offset)} />
      )}
    </div>
  );
}
